//! The entries that start the bridge: what they must provide, and what those in a file do provide.
//! Each host lays them out in its own way, from the pieces here.

mod command;

pub use command::{
    constant_guarding_command, guarding_command, guards_sentence, ordinary_command, start_command,
    warning_command,
};

use crate::claude::Scope;
use crate::compat::{Subscription, Subscriptions, ToolList};
use crate::env::{Env, PROGRAM};
use crate::json::Fields;
use crate::jsonc::{Document, Group, RawHook, Shape};
use crate::limits;
use crate::tables::{HostTable, Text};
use serde_json::{Value, json};
use std::path::Path;
use std::time::Duration;

const NATIVE_PREFIX: &str = "hookmigrate-native:";
const PERSONAL: &str = "Only personal hooks need: ";
/// Far above Claude's default, so that raising a hook's timeout rarely needs a new migration.
const LEAST_TIMEOUT_S: u64 = 3600;
/// An entry waits this much longer than any hook, so that the bridge always answers first.
pub const TIMEOUT_MARGIN: Duration = Duration::from_secs(10);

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

/// What the entries of one file must provide.
pub struct EntryPlan {
    pub scope: Scope,
    pub events: Vec<EventPlan>,
    /// The tools to refuse when the bridge cannot run.
    pub guards: ToolList,
    timeout: u64,
}

pub struct EventPlan {
    pub name: Text,
    /// Empty if the event is not about tools.
    pub tools: ToolList,
    /// What only personal hooks need of it, in words that `Installed` reads back.
    personal: Vec<String>,
}

impl EntryPlan {
    /// `longest` is the timeout of the slowest hook.
    pub fn new(
        host: &HostTable,
        scope: Scope,
        shared: &Subscriptions,
        personal: &Subscriptions,
        longest: Duration,
    ) -> Self {
        let all = shared.and(personal);
        let personal = personal.beyond(shared).reduced();
        let mut events = Vec::new();
        for name in host.own_events {
            if all.on(name).next().is_some() {
                let tools: ToolList = all.on(name).map(|it| it.tool.as_str()).collect();
                events.push(EventPlan {
                    name,
                    tools: tools.reduced(),
                    personal: personal.on(name).map(ToString::to_string).collect(),
                });
            }
        }
        // Reduced apart, so that a personal guard on every tool hides none of the team's.
        let guards = shared.guarded_tools().reduced();
        let seconds = longest.as_secs() + u64::from(longest.subsec_nanos() > 0);
        let seconds = seconds.clamp(LEAST_TIMEOUT_S, limits::TIMEOUT_S) + TIMEOUT_MARGIN.as_secs();
        Self {
            scope,
            events,
            guards: guards.union(&personal.guarded_tools()),
            timeout: seconds * u64::from(host.timeout_units_per_s),
        }
    }

    /// An event's entries, from the matcher and the command of each. All get the variables `env`.
    pub fn groups(
        &self,
        event: &EventPlan,
        commands: Vec<(Option<String>, String)>,
        env: &[(&str, &str)],
    ) -> Vec<Group> {
        let mut groups = Vec::new();
        for (matcher, command) in commands {
            let mut description = self.purpose_of(&command);
            if groups.is_empty() && !event.personal.is_empty() {
                description = format!("{description} {PERSONAL}{}", event.personal.join(", "));
            }
            let mut handler = json!({
                "name": PROGRAM,
                "description": description,
                "type": "command",
                "timeout": self.timeout,
            });
            for (name, value) in env {
                handler["env"][name] = (*value).into();
            }
            handler["command"] = command.into();
            groups.push(Group {
                event: event.name.to_owned(),
                matcher,
                handler,
            });
        }
        groups
    }

    /// What an entry is for, to someone who reviews the file.
    fn purpose_of(&self, command: &str) -> String {
        let whose = match self.scope {
            Scope::Project => "this project's",
            Scope::User => "your own",
            Scope::Managed => "the managed",
        };
        if command::guards_in(command).is_empty() {
            format!("Passes the event to {whose} Claude Code hooks.")
        } else {
            format!("Runs {whose} Claude Code guards. Without {PROGRAM}, refuses guarded calls.")
        }
    }
}

/// What our entries in one file provide.
#[derive(Debug, Default)]
pub struct Installed {
    pub mode: Option<Mode>,
    pub subscriptions: Subscriptions,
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
            if mode == Some(Mode::Bridge) && entry.command().contains(&start_command(host)) {
                installed.add(host, entry);
            }
        }
        installed
    }

    fn add(&mut self, host: &HostTable, entry: &RawHook) {
        let event = entry.event.as_str();
        let matched = ToolList::of_matcher(entry.matcher());
        let subscriptions = matched.iter().map(|tool| Subscription::new(event, tool));
        self.subscriptions.extend(subscriptions);
        let described = command::guards_in_description(entry.handler.text("description"));
        self.guards = self
            .guards
            .union(&described)
            .union(&command::guards_in(entry.command()));
        if let Some((_, list)) = entry.handler.text("description").split_once(PERSONAL) {
            let items = list.split(", ");
            self.personal
                .extend(items.filter_map(|text| Subscription::parse(event, text)));
        }
        // No migration can give such an entry more time.
        if host.longest_timeout_s(event).is_some() {
            return;
        }
        let timeout = host.timeout_of(entry);
        self.timeout = Some(self.timeout.map_or(timeout, |least| least.min(timeout)));
    }

    /// The tools that the shared file guarded, or in the user's scope the user's file.
    pub fn shared_guards(&self) -> ToolList {
        self.guards.without(&self.personal.guarded_tools())
    }
}

/// Why an entry would not find the bridge, if so.
pub fn missing_program(env: &Env) -> Option<String> {
    let found = which::which_in_global(PROGRAM, env.path("PATH"));
    let found: Vec<_> = found.into_iter().flatten().collect();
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
