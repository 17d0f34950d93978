//! The entries that start the bridge: writing them from needs, and reading the needs back.

use crate::claude::Settings;
use crate::json::{Document, Fields, Group, RawHook, Shape};
use crate::limits;
use crate::outcome::{ANY_TOOL, Subscription, Subscriptions};
use crate::places::{CARRIED_CLAUDE_HOME, PROGRAM, Scope};
use crate::tables::{CLAUDE, Event, HostTable};
use serde_json::{Value, json};
use std::collections::BTreeSet;
use std::time::Duration;

const NATIVE_PREFIX: &str = "hookmigrate-native:";
const PERSONAL: &str = "Only personal hooks need: ";
const GUARDS_FLAG: &str = " --guards '";
/// Far above Claude's default, so that raising a hook's timeout later rarely needs a new migration.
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
        name => name.starts_with(NATIVE_PREFIX).then_some(Mode::Native),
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
    /// Of the entry that has least.
    pub timeout: Option<Duration>,
}

impl Installed {
    pub fn read(host: &HostTable, document: Option<&Document>) -> Self {
        let mut installed = Self::default();
        for entry in document
            .iter()
            .flat_map(|document| &document.hooks)
            .filter(|entry| entry.shape == Shape::Sound)
        {
            let Some(mode) = mode_of(&entry.handler) else {
                continue;
            };
            installed.mode = Some(mode);
            if mode == Mode::Bridge
                && entry
                    .command()
                    .contains(&format!("{PROGRAM} run {}", host.id))
            {
                installed.add(host, entry);
            }
        }
        installed
    }

    fn add(&mut self, host: &HostTable, entry: &RawHook) {
        let event = entry.event.as_str();
        let listed = entry
            .matcher()
            .strip_prefix("^(")
            .and_then(|list| list.strip_suffix(")$"));
        let tools = listed.or(entry.matcher().is_empty().then_some(ANY_TOOL));
        self.needs.extend(
            tools
                .iter()
                .flat_map(|list| list.split('|'))
                .map(|tool| Subscription::new(event, tool)),
        );
        let personal = entry
            .handler
            .text("description")
            .split_once(PERSONAL)
            .map(|(_, list)| list);
        self.personal.extend(
            personal
                .iter()
                .flat_map(|list| list.split(", "))
                .filter_map(|text| Subscription::parse(event, text)),
        );
        self.timeout = self
            .timeout
            .into_iter()
            .chain([host.timeout_of(entry)])
            .min();
    }
}

/// One entry for each event. `longest` is the timeout of the slowest hook.
pub fn bridge_entries(
    host: &HostTable,
    scope: Scope,
    shared: &Subscriptions,
    personal: &Subscriptions,
    longest: Duration,
) -> Vec<Group> {
    let (all, personal) = (shared.and(personal), personal.beyond(shared).reduced());
    let seconds = (longest.as_secs_f64().ceil() as u64).clamp(LEAST_TIMEOUT_S, limits::TIMEOUT_S)
        + TIMEOUT_MARGIN_S;
    let entry = |event: &str| {
        let tools = |guards_only: bool| {
            let needs = all
                .on(event)
                .filter(|need| !need.tool.is_empty() && (need.is_guard || !guards_only));
            let tools: BTreeSet<_> = needs.map(|need| need.tool.as_str()).collect();
            if tools.contains(ANY_TOOL) {
                ANY_TOOL.to_owned()
            } else {
                Vec::from_iter(tools).join("|")
            }
        };
        let matched = Some(tools(false))
            .filter(|tools| host.narrows_by_matcher && !tools.is_empty() && tools != ANY_TOOL);
        let guards = (Some(event) == host.host_event(Event::PreToolUse)).then(|| tools(true));
        let only_personal: Vec<_> = personal.on(event).map(Subscription::to_string).collect();
        let mut handler = json!({ "name": PROGRAM, "type": "command", "timeout": seconds * host.timeout_units_per_s });
        if !only_personal.is_empty() {
            handler["description"] = format!("{PERSONAL}{}", only_personal.join(", ")).into();
        }
        // Hooks are read at the start, so only that entry needs to find them.
        if !host.variables.kept_in_actions.is_empty()
            && Some(event) == host.host_event(Event::SessionStart)
        {
            handler["env"] =
                json!({ CARRIED_CLAUDE_HOME: format!("${{{}:-}}", CLAUDE.files.home_variable) });
        }
        handler["command"] = command(host, scope, guards.as_deref()).into();
        Group {
            event: event.to_owned(),
            matcher: matched.map(|tools| format!("^({tools})$")),
            handler,
        }
    };
    host.own_events
        .iter()
        .filter(|event| all.on(event).next().is_some())
        .map(|event| entry(event))
        .collect()
}

/// The shell becomes the bridge, so that it costs no extra process and the host's signals reach it.
/// Without the bridge, the rest of the line refuses guarded calls and lets everything else go on.
fn command(host: &HostTable, scope: Scope, guards: Option<&str>) -> String {
    let scope = scope.flag();
    let flag = guards
        .map(|guards| format!("{GUARDS_FLAG}{guards}'"))
        .unwrap_or_default();
    let warn = format!(
        "echo '{}'",
        warning(&format!("{PROGRAM} is not on PATH, so hooks did not run"))
    );
    let deny = format!(
        "echo '{}'",
        refusal(
            host,
            &format!(
                "This call has a guard, which cannot run until {PROGRAM} is installed on PATH"
            )
        )
    );
    let fallback = match guards {
        None | Some("") => warn,
        Some(ANY_TOOL) => deny,
        Some(guards) => {
            let names = guards.replace(ANY_TOOL, "[^\"]*");
            format!("grep -Eq '\"tool_name\": ?\"({names})\"'; [ $? = 1 ] && {warn} || {deny}")
        }
    };
    format!(
        "command -v {PROGRAM} >/dev/null && exec {PROGRAM} run {}{scope}{flag}; {fallback}",
        host.id
    )
}

pub fn refusal(host: &HostTable, reason: &str) -> Value {
    json!({ "decision": host.deny_decision, "reason": reason })
}

pub fn warning(message: &str) -> Value {
    json!({ "systemMessage": message })
}

pub fn marker(host: &HostTable) -> Group {
    let marker = &host.marker;
    let handler =
        json!({ "type": "command", "timeout": marker.timeout, "command": marker.command });
    Group {
        event: marker.event.name().to_owned(),
        matcher: Some(marker.matcher.to_owned()),
        handler,
    }
}

pub fn has_marker(host: &HostTable, settings: &Settings) -> bool {
    settings
        .layers()
        .flat_map(|layer| &layer.document.hooks)
        .any(|hook| is_marker(host, hook.matcher()))
}

pub fn is_marker(host: &HostTable, matcher: &str) -> bool {
    host.loads_claude_files() && matcher == host.marker.matcher
}

/// Why an entry would not find the bridge, if so.
pub fn missing_program() -> Option<String> {
    // Package runners put these on PATH only while they run.
    let is_passing = |path: &std::path::Path| {
        path.parent()
            .is_some_and(|folder| folder.ends_with("node_modules/.bin"))
    };
    let found: Vec<_> = which::which_all(PROGRAM).into_iter().flatten().collect();
    let state = match found.iter().all(|path| is_passing(path)) {
        false => return None,
        true if found.is_empty() => "is not on PATH",
        true => "is on PATH only while npx runs",
    };
    Some(format!(
        "{PROGRAM} {state}. The bridge needs a lasting install: until then no hook runs, and guarded calls are refused."
    ))
}
