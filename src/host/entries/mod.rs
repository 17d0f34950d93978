//! The entries that start the bridge: writing them from subscriptions, and reading those back.

mod command;

pub use command::start as start_command;

use crate::claude::Settings;
use crate::compat::{Subscription, Subscriptions, ToolList};
use crate::json::Fields;
use crate::jsonc::{Document, Group, RawHook, Shape};
use crate::limits;
use crate::places::{CARRIED_BASH_ENV, CARRIED_CLAUDE_HOME, PROGRAM, Scope};
use crate::tables::{CLAUDE, Event, HostTable};
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;

const NATIVE_PREFIX: &str = "hookmigrate-native:";
const PERSONAL: &str = "Only personal hooks need: ";
/// Far above Claude's default, so that raising a hook's timeout rarely needs a new migration.
const LEAST_TIMEOUT_S: u64 = 3600;
pub const TIMEOUT_MARGIN_S: u64 = 10;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Bridge,
    Native,
}

/// `None` if the handler is not ours.
pub fn mode_of(handler: &Value) -> Option<Mode> {
    match handler.text("name") {
        PROGRAM => Some(Mode::Bridge),
        name if name.starts_with(NATIVE_PREFIX) => Some(Mode::Native),
        _ => None,
    }
}

pub fn native_name(label: &str) -> String {
    format!("{NATIVE_PREFIX}{label}")
}

/// What our entries in one file provide.
#[derive(Debug, Default)]
pub struct Installed {
    pub mode: Option<Mode>,
    pub needs: Subscriptions,
    pub personal: Subscriptions,
    /// The tools that had a guard at the last migration.
    pub guards: ToolList,
    /// Of the entry that has least.
    pub timeout: Option<Duration>,
}

impl Installed {
    /// Nothing, if the file is absent or unreadable.
    pub fn in_file(host: &HostTable, path: &Path) -> Self {
        Self::read(host, Document::read(path).ok().flatten().as_ref())
    }

    pub fn read(host: &HostTable, document: Option<&Document>) -> Self {
        let mut installed = Self::default();
        for entry in document.iter().flat_map(|document| &document.hooks) {
            let mode = mode_of(&entry.handler);
            if entry.shape != Shape::Sound || mode.is_none() {
                continue;
            }
            installed.mode = mode;
            if mode == Some(Mode::Bridge) && entry.command().contains(&command::start(host)) {
                installed.add(host, entry);
            }
        }
        installed
    }

    fn add(&mut self, host: &HostTable, entry: &RawHook) {
        let event = entry.event.as_str();
        let matched = ToolList::of_matcher(entry.matcher());
        self.needs
            .extend(matched.iter().map(|tool| Subscription::new(event, tool)));
        self.guards = self.guards.union(&command::guards_in(entry.command()));
        if let Some((_, list)) = entry.handler.text("description").split_once(PERSONAL) {
            let items = list.split(", ");
            self.personal
                .extend(items.filter_map(|text| Subscription::parse(event, text)));
        }
        let timeout = host.timeout_of(entry);
        self.timeout = Some(self.timeout.map_or(timeout, |least| least.min(timeout)));
    }

    /// The tools that the shared file guarded, or in the user's scope the user's file.
    pub fn shared_guards(&self) -> ToolList {
        self.guards.without(&self.personal.guarded_tools())
    }
}

/// The entries for every event that has a subscription. `longest` is the slowest hook's timeout.
pub fn bridge_entries(
    host: &HostTable,
    scope: Scope,
    shared: &Subscriptions,
    personal: &Subscriptions,
    longest: Duration,
) -> Vec<Group> {
    let all = shared.and(personal);
    let personal = personal.beyond(shared).reduced();
    // Reduced apart, so that a personal guard on every tool does not hide what the team guards.
    let guards = shared.guarded_tools().reduced();
    let guards = guards.union(&personal.guarded_tools());
    let seconds = longest.as_secs() + u64::from(longest.subsec_nanos() > 0);
    let seconds = seconds.clamp(LEAST_TIMEOUT_S, limits::TIMEOUT_S) + TIMEOUT_MARGIN_S;

    let mut groups = Vec::new();
    for event in host.own_events {
        if all.on(event).next().is_none() {
            continue;
        }
        let tools: ToolList = all.on(event).map(|need| need.tool.as_str()).collect();
        let mut only_personal: Vec<_> = personal.on(event).map(ToString::to_string).collect();
        for (matcher, command) in commands(host, scope, event, &tools.reduced(), &guards) {
            let timeout = seconds * host.timeout_units_per_s;
            let mut handler = json!({ "name": PROGRAM, "type": "command", "timeout": timeout });
            if !only_personal.is_empty() {
                handler["description"] = format!("{PERSONAL}{}", only_personal.join(", ")).into();
                only_personal.clear();
            }
            add_env(host, event, &mut handler);
            handler["command"] = command.into();
            groups.push(Group {
                event: (*event).to_owned(),
                matcher,
                handler,
            });
        }
    }
    groups
}

/// The matcher and the command of each entry of an event. No call meets two of them.
fn commands(
    host: &HostTable,
    scope: Scope,
    event: &str,
    tools: &ToolList,
    guards: &ToolList,
) -> Vec<(Option<String>, String)> {
    let is_before_tool = Some(event) == host.host_event(Event::PreToolUse);
    let ordinary = command::ordinary(host, scope, is_before_tool);
    if !is_before_tool || guards.is_empty() {
        let is_narrow = host.narrows_by_matcher && !tools.is_empty();
        return vec![(if is_narrow { tools.matcher() } else { None }, ordinary)];
    }
    if !host.narrows_by_matcher {
        return vec![(None, command::guarding(host, scope, guards))];
    }

    let mut commands = vec![(guards.matcher(), command::guarding(host, scope, guards))];
    let others = tools.without(guards);
    if guards.has_any_tool() || others.is_empty() {
        return commands;
    }
    if others.has_any_tool() {
        commands.push((Some(guards.matcher_for_the_rest()), ordinary));
    } else {
        commands.push((others.matcher(), ordinary));
    }
    commands
}

fn add_env(host: &HostTable, event: &str, handler: &mut Value) {
    for (name, value) in host.entry_env {
        handler["env"][name] = (*value).into();
    }
    // Hooks are read at the start, so only that entry carries what the host or we hide.
    let hides_variables = !host.variables.kept_in_actions.is_empty();
    if hides_variables && Some(event) == host.host_event(Event::SessionStart) {
        let claude_home = CLAUDE.files.home_variable;
        handler["env"][CARRIED_CLAUDE_HOME] = format!("${{{claude_home}:-}}").into();
        handler["env"][CARRIED_BASH_ENV] = "${BASH_ENV:-}".into();
    }
}

pub fn refusal(host: &HostTable, reason: &str) -> Value {
    json!({ "decision": host.deny_decision, "reason": reason })
}

pub fn warning(message: &str) -> Value {
    json!({ "systemMessage": message })
}

pub fn marker(host: &HostTable) -> Group {
    let marker = &host.marker;
    Group {
        event: marker.event.name().to_owned(),
        matcher: Some(marker.matcher.to_owned()),
        handler: json!({ "type": "command", "timeout": marker.timeout, "command": marker.command }),
    }
}

pub fn has_marker(host: &HostTable, settings: &Settings) -> bool {
    settings
        .layers()
        .any(|layer| marker_in(host, &layer.document).is_some())
}

pub fn marker_in<'a>(host: &HostTable, document: &'a Document) -> Option<&'a RawHook> {
    let mut hooks = document.hooks.iter();
    hooks.find(|hook| is_marker(host, hook.matcher()))
}

pub fn is_marker(host: &HostTable, matcher: &str) -> bool {
    host.loads_claude_files() && matcher == host.marker.matcher
}

/// Why an entry would not find the bridge, if so.
pub fn missing_program() -> Option<String> {
    let found: Vec<_> = which::which_all(PROGRAM).into_iter().flatten().collect();
    let state = if found.is_empty() {
        "is not on PATH"
    } else if found.iter().all(|path| is_from_package_runner(path)) {
        "is on PATH only while npx runs"
    } else {
        return None;
    };
    Some(format!(
        "{PROGRAM} {state}. The bridge needs a lasting install: until then no hook runs, and \
         guarded calls are refused."
    ))
}

fn is_from_package_runner(program: &Path) -> bool {
    program
        .parent()
        .is_some_and(|folder| folder.ends_with("node_modules/.bin"))
}
