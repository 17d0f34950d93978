//! What hooks need from a host's entries.

use super::ToolList;
use crate::tables::HostTable;
use std::collections::BTreeSet;
use std::fmt;

pub const ANY_TOOL: &str = ".*";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Subscription {
    /// The host's event.
    pub event: String,
    /// A host tool or a pattern from the tables. Empty if any entry for the event will do.
    pub tool: String,
    /// The call must be refused when the bridge cannot run.
    pub is_guard: bool,
}

const WHOLE_ENTRY: &str = "this entry";
const GUARD_ON: &str = "a guard on ";

impl Subscription {
    pub fn new(event: &str, tool: &str) -> Self {
        Self {
            event: event.to_owned(),
            tool: tool.to_owned(),
            is_guard: false,
        }
    }

    pub fn guard(event: &str, tool: &str) -> Self {
        Self {
            is_guard: true,
            ..Self::new(event, tool)
        }
    }

    /// The inverse of `Display`. The text ends up in a command again, so only a tool's name passes.
    pub fn parse(event: &str, text: &str) -> Option<Self> {
        let subscription = match text.strip_prefix(GUARD_ON) {
            Some(tool) => Self::guard(event, tool),
            None => Self::new(event, if text == WHOLE_ENTRY { "" } else { text }),
        };
        let name = subscription.tool.replace(ANY_TOOL, "");
        if name.contains(|letter: char| !letter.is_ascii_alphabetic() && letter != '_') {
            return None;
        }
        Some(subscription)
    }

    fn covers(&self, other: &Self) -> bool {
        let has_tool = other.tool.is_empty() || self.tool == other.tool || self.tool == ANY_TOOL;
        self.event == other.event && has_tool && (self.is_guard || !other.is_guard)
    }
}

impl fmt::Display for Subscription {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let prefix = if self.is_guard { GUARD_ON } else { "" };
        write!(
            formatter,
            "{prefix}{}",
            if self.tool.is_empty() {
                WHOLE_ENTRY
            } else {
                &self.tool
            }
        )
    }
}

#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Subscriptions(BTreeSet<Subscription>);

impl Subscriptions {
    /// The entries that a host gets as soon as there is any hook.
    pub fn always(host: &HostTable) -> Self {
        let events = host.always.iter();
        events.map(|event| Subscription::new(event, "")).collect()
    }

    /// From a table's `EVENT` and `EVENT TOOL` items. `{tools}` stands for each of `tools`.
    pub fn from_table(items: &[&str], tools: &[&str]) -> Self {
        let mut all = Self::default();
        for item in items {
            let (event, tool) = item.split_once(' ').unwrap_or((item, ""));
            let tools = if tool == "{tools}" { tools } else { &[tool] };
            all.extend(tools.iter().map(|tool| Subscription::new(event, tool)));
        }
        all
    }

    pub fn add_all(&mut self, others: &Self) {
        self.extend(others.iter().cloned());
    }

    pub fn guarded_tools(&self) -> ToolList {
        let guards = self.iter().filter(|subscription| subscription.is_guard);
        guards
            .map(|subscription| subscription.tool.as_str())
            .collect()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Subscription> {
        self.0.iter()
    }

    pub fn on<'a>(&'a self, event: &'a str) -> impl Iterator<Item = &'a Subscription> {
        self.iter()
            .filter(move |subscription| subscription.event == event)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn covers(&self, subscription: &Subscription) -> bool {
        self.iter().any(|own| own.covers(subscription))
    }

    pub fn beyond(&self, others: &Self) -> Self {
        self.iter()
            .filter(|subscription| !others.covers(subscription))
            .cloned()
            .collect()
    }

    /// Only what it takes to be called, without what it takes to fail closed.
    pub fn to_run(&self) -> Self {
        self.iter()
            .map(|subscription| Subscription::new(&subscription.event, &subscription.tool))
            .collect()
    }

    pub fn and(&self, others: &Self) -> Self {
        self.iter().chain(others.iter()).cloned().collect()
    }

    /// Without the subscriptions that another one covers.
    pub fn reduced(&self) -> Self {
        self.iter()
            .filter(|subscription| {
                !self
                    .iter()
                    .any(|other| other != *subscription && other.covers(subscription))
            })
            .cloned()
            .collect()
    }
}

impl FromIterator<Subscription> for Subscriptions {
    fn from_iter<I: IntoIterator<Item = Subscription>>(subscriptions: I) -> Self {
        Self(subscriptions.into_iter().collect())
    }
}

impl Extend<Subscription> for Subscriptions {
    fn extend<I: IntoIterator<Item = Subscription>>(&mut self, subscriptions: I) {
        self.0.extend(subscriptions);
    }
}
