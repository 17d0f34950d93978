//! Questions that the tables answer.

use super::{
    Blank, CLAUDE, ClaudeMoment, ClaudeTable, ClaudeTool, Event, Gap, HostMoment, HostTable,
    HostTool, Pairs, Text,
};

impl Event {
    pub fn all() -> impl Iterator<Item = Self> {
        CLAUDE.moments.iter().map(|row| row.event)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|event| event.name() == name)
    }

    pub fn facts(self) -> &'static ClaudeMoment {
        &CLAUDE.moments[self as usize]
    }

    pub fn is_about_a_tool(self) -> bool {
        self.facts().subject == "tool_name"
    }
}

impl ClaudeTable {
    pub fn tool(&self, name: &str) -> &'static ClaudeTool {
        self.tools
            .iter()
            .find(|tool| tool.name == name)
            .unwrap_or(&ClaudeTool::BLANK)
    }

    pub fn tool_names(&self) -> impl Iterator<Item = Text> + Clone {
        self.tools
            .iter()
            .map(|tool| tool.name)
            .chain(self.other_tools.iter().copied())
    }
}

impl HostTable {
    pub fn moments_of(&self, event: Event) -> impl Iterator<Item = &'static HostMoment> + use<> {
        self.moments.iter().filter(move |row| row.event == event)
    }

    /// The host event in which `event` is mainly recognised.
    pub fn host_event(&self, event: Event) -> Option<Text> {
        self.moments_of(event).next().map(|row| row.host)
    }

    /// The row in which a Claude event with this subject is recognised, and the host's word for the subject.
    pub fn moment_for<'a>(
        &self,
        event: Event,
        subject: &'a str,
    ) -> Option<(&'static HostMoment, &'a str)> {
        let word_in = |values: Pairs| {
            if values.is_empty() {
                Some(subject)
            } else {
                backward(values, subject)
            }
        };
        self.moments_of(event)
            .find_map(|row| Some((row, word_in(row.values)?)))
    }

    pub fn is_tool_event(&self, host_event: &str) -> bool {
        self.first_event_in(host_event)
            .is_some_and(Event::is_about_a_tool)
            && self.values_in(host_event).count() == 0
    }

    /// The Claude event that a host event mainly stands for.
    pub fn first_event_in(&self, host_event: &str) -> Option<Event> {
        let rows = || self.moments.iter().filter(|row| row.host == host_event);
        rows()
            .find(|row| row.event.name() == host_event)
            .or_else(|| rows().next())
            .map(|row| row.event)
    }

    /// The host's own values of a host event's subject.
    pub fn values_in(&self, host_event: &str) -> impl Iterator<Item = Text> {
        let rows = self
            .moments
            .iter()
            .filter(move |row| row.host == host_event);
        rows.flat_map(|row| row.values).map(|pair| pair.0)
    }

    /// The values that the host compares a matcher with, on an event where it wants exactly one.
    pub fn matched_values(&self, host_event: &str) -> Vec<Text> {
        let of_claude = self
            .first_event_in(host_event)
            .filter(|_| self.exact_matchers.contains(&host_event))
            .map(|event| event.facts().values);
        let own: Vec<_> = self.values_in(host_event).collect();
        of_claude
            .map(|values| if own.is_empty() { values.to_vec() } else { own })
            .unwrap_or_default()
    }

    pub fn claude_value(&self, event: Event, host_value: &str) -> Option<Text> {
        self.moments_of(event)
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

    /// A gap that the core raises for any host with a certain trait, in that host's words.
    pub fn gap(&self, id: &str) -> &'static Gap {
        self.gaps
            .iter()
            .find(|gap| gap.id == id)
            .expect("a host's table words the gaps of its traits")
    }

    /// Whether the host runs the hooks of Claude's files itself, unless they carry a marker.
    pub fn loads_claude_files(&self) -> bool {
        !self.marker.matcher.is_empty()
    }
}

impl HostTool {
    /// False for a tool whose fields are all from another tool set.
    pub fn is_default(&self) -> bool {
        !self.fields.is_empty() || self.other_fields.is_empty()
    }

    /// The host's input fields in any of its tool sets, with Claude's.
    pub fn all_fields(&self) -> impl Iterator<Item = (Text, Text)> + use<> {
        self.fields.iter().chain(self.other_fields).copied()
    }

    pub fn names(&self) -> impl Iterator<Item = Text> + use<> {
        [self.host, self.old_name]
            .into_iter()
            .filter(|name| !name.is_empty())
    }
}

pub fn forward(pairs: Pairs, key: &str) -> Option<Text> {
    pairs.iter().find(|pair| pair.0 == key).map(|pair| pair.1)
}

pub fn backward(pairs: Pairs, value: &str) -> Option<Text> {
    pairs.iter().find(|pair| pair.1 == value).map(|pair| pair.0)
}
