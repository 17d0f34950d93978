//! Questions that the tables answer.

use super::{
    CLAUDE, ClaudeEvent, ClaudeTable, ClaudeTool, Event, HostEvent, HostTable, HostTool, Pairs,
    Text,
};

impl Event {
    pub fn all() -> impl Iterator<Item = Self> {
        CLAUDE.events.iter().map(|row| row.name)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|event| event.name() == name)
    }

    pub fn facts(self) -> &'static ClaudeEvent {
        &CLAUDE.events[self as usize]
    }

    pub fn is_about_a_tool(self) -> bool {
        self.facts().subject == Some("tool_name")
    }
}

impl ClaudeTable {
    /// `None` for a tool of which only the name is known.
    pub fn tool(&self, name: &str) -> Option<&'static ClaudeTool> {
        self.tools.iter().find(|tool| tool.name == name)
    }

    pub fn runs_commands(&self, tool: &str) -> bool {
        self.tool(tool).is_some_and(|tool| tool.runs_commands)
    }

    /// The tool, and the one that a host's call of it also is on Windows.
    pub fn with_twin(&self, name: Text) -> impl Iterator<Item = Text> + use<> {
        let twin = self.tools.iter().find(|tool| tool.twin_of == Some(name));
        std::iter::once(name).chain(twin.map(|tool| tool.name))
    }

    pub fn tool_names(&self) -> impl Iterator<Item = Text> + Clone {
        self.tools
            .iter()
            .map(|tool| tool.name)
            .chain(self.other_tools.iter().copied())
    }
}

impl HostTable {
    pub fn rows_for(&self, event: Event) -> impl Iterator<Item = &'static HostEvent> + use<> {
        self.events.iter().filter(move |row| row.claude == event)
    }

    /// The host event in which `event` is mainly recognised.
    pub fn host_event(&self, event: Event) -> Option<Text> {
        self.rows_for(event).next().map(|row| row.host)
    }

    /// The row for a Claude event with this subject, and the host's word for the subject.
    pub fn row_for<'a>(
        &self,
        event: Event,
        subject: &'a str,
    ) -> Option<(&'static HostEvent, &'a str)> {
        for row in self.rows_for(event) {
            if row.values.is_empty() {
                return Some((row, subject));
            }
            if let Some(word) = backward(row.values, subject) {
                return Some((row, word));
            }
        }
        None
    }

    pub fn longest_timeout_s(&self, host_event: &str) -> Option<u64> {
        let mut limits = self.longest_timeouts_s.iter();
        limits.find(|it| it.0 == host_event).map(|it| it.1)
    }

    pub fn is_tool_event(&self, host_event: &str) -> bool {
        self.main_event_in(host_event)
            .is_some_and(Event::is_about_a_tool)
            && self.values_in(host_event).count() == 0
    }

    /// The Claude event that a host event mainly stands for.
    pub fn main_event_in(&self, host_event: &str) -> Option<Event> {
        let mut first = None;
        for row in self.events.iter().filter(|row| row.host == host_event) {
            if row.claude.name() == host_event {
                return Some(row.claude);
            }
            first = first.or(Some(row.claude));
        }
        first
    }

    /// The host's own values of a host event's subject.
    pub fn values_in(&self, host_event: &str) -> impl Iterator<Item = Text> {
        let rows = self.events.iter().filter(move |row| row.host == host_event);
        rows.flat_map(|row| row.values).map(|pair| pair.0)
    }

    pub fn claude_value(&self, event: Event, host_value: &str) -> Option<Text> {
        self.rows_for(event)
            .find_map(|row| forward(row.values, host_value))
    }

    /// The event that the host runs a hook on when a settings file files it under `name`.
    pub fn own_event(&self, name: &str) -> Option<Text> {
        self.own_events
            .iter()
            .copied()
            .find(|own| *own == name)
            .or_else(|| forward(self.event_aliases, name))
    }

    pub fn tool_names(&self) -> impl Iterator<Item = Text> {
        self.tools
            .iter()
            .flat_map(HostTool::names)
            .chain(self.other_tools.iter().copied())
    }

    /// The rows of the host's tool with this name.
    pub fn rows_of(&self, name: &str) -> impl Iterator<Item = &'static HostTool> {
        self.tools
            .iter()
            .filter(move |row| row.names().any(|known| known == name))
    }
}

impl HostTool {
    /// What its calls are to Claude Code on any system, since all systems share the entries.
    pub fn claude_names(&self) -> impl Iterator<Item = Text> + use<> {
        CLAUDE.with_twin(self.claude)
    }

    /// False for a tool whose fields are all from another tool set.
    pub fn is_default(&self) -> bool {
        !self.fields.is_empty() || self.other_fields.is_empty()
    }

    /// The host's input fields in any of its tool sets, with Claude's.
    pub fn all_fields(&self) -> impl Iterator<Item = (Text, Text)> + use<> {
        self.fields.iter().chain(self.other_fields).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Text> + use<> {
        std::iter::once(self.host).chain(self.old_name)
    }
}

pub fn forward(pairs: Pairs, key: &str) -> Option<Text> {
    pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
}

pub fn backward(pairs: Pairs, value: &str) -> Option<Text> {
    pairs.iter().find(|pair| pair.1 == value).map(|pair| pair.0)
}
