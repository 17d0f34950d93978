//! Decides one hook's outcome on one host, from the tables.

use super::{MatchedTools, Outcome, Subscription, Subscriptions};
use crate::claude::{Action, Condition, Hook, LoadedHook, Matcher, Origin, Program};
use crate::json::Fields;
use crate::tables::{
    CLAUDE, Event, Gap, HostMoment, HostTable, HostTool, Reason, Text, claude as gaps, forward,
};

#[derive(Debug)]
pub struct Assessment {
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
    pub needs: Subscriptions,
    /// The moments at which the bridge runs it as a Claude hook.
    pub moments: Vec<&'static HostMoment>,
    /// The host event on which it keeps running with the host's own payload.
    pub own_event: Option<Text>,
}

impl Assessment {
    pub fn left_out(outcome: Outcome, reasons: Vec<Reason>) -> Self {
        Self {
            outcome,
            reasons,
            needs: Subscriptions::default(),
            moments: Vec::new(),
            own_event: None,
        }
    }

    /// From the hook's entry alone, which is all that the bridge needs.
    pub fn of(source: &LoadedHook, host: &'static HostTable) -> Self {
        let hook = &source.hook;
        let mut assessment = match (&source.fault, hook.event()) {
            (None, Some(event)) => Self::of_live(hook, event, host)
                .unwrap_or_else(|reason| Self::unsupported(hook, host, reason)),
            (fault, _) => Self::left_out(Outcome::Dead, fault.iter().cloned().collect()),
        };
        if host.loads_claude_files() && hook.plugin.is_none() && hook.command().is_some() {
            assessment.keep_own(source, host);
        }
        assessment
    }

    pub fn unsupported(hook: &Hook, host: &HostTable, reason: Reason) -> Self {
        // Where the host lacks the tool or the moment, there is nothing to guard.
        let is_moot = reason.is(&gaps::NO_SUCH_TOOL) || reason.is(&gaps::NO_SUCH_EVENT);
        let was_guard = hook
            .event()
            .is_some_and(|event| event.facts().guards || event.facts().gates)
            && !hook.handler.is_async;
        let warning =
            (was_guard && !is_moot).then(|| gaps::GUARD_LOST.reason(&[("host", host.title)]));
        Self::left_out(
            Outcome::Unsupported,
            warning.into_iter().chain([reason]).collect(),
        )
    }

    fn of_live(hook: &Hook, event: Event, host: &'static HostTable) -> Result<Self, Reason> {
        let named = [
            ("host", host.title),
            ("matcher", &hook.matcher),
            ("instead", event.facts().instead),
        ];
        let host_event = host
            .host_event(event)
            .ok_or_else(|| gaps::NO_SUCH_EVENT.reason(&named))?;
        if let Action::InClaude(kind) = &hook.handler.action {
            return Err(gaps::MODEL_HANDLER.reason(&[("kind", kind)]));
        }
        let reach = if event.is_about_a_tool() {
            MatchedTools::of(hook, host)
        } else {
            MatchedTools::default()
        };
        if event.is_about_a_tool() && reach.meant.is_empty() {
            return Err(gaps::NO_SUCH_TOOL.reason(&named));
        }
        let meets = |row: &&HostMoment| {
            row.values.is_empty() || {
                let matcher = Matcher::parse(&hook.matcher);
                row.values.iter().any(|pair| matcher.matches(pair.1))
            }
        };
        let moments: Vec<_> = host.moments_of(event).filter(meets).collect();
        if moments.is_empty() {
            let mut values: Vec<_> = host
                .moments_of(event)
                .flat_map(|row| row.values)
                .map(|pair| pair.1)
                .collect();
            values.dedup();
            return Err(gaps::NO_SUCH_VALUE.reason(&[
                named[0],
                named[1],
                ("values", &values.join(", ")),
            ]));
        }

        let late_answer = host
            .background
            .needs
            .iter()
            .filter(|_| hook.handler.is_async);
        let mut needs = Subscriptions::default();
        let late_context = moments
            .iter()
            .flat_map(|row| row.late_needs)
            .filter(|_| hook.origin == Origin::User);
        for written in moments
            .iter()
            .flat_map(|row| row.needs)
            .chain(late_answer)
            .chain(late_context)
        {
            match written.split_once(' ').unwrap_or((written, "")) {
                (on, "{tools}") => {
                    needs.extend(reach.all().map(|tool| Subscription::new(on, tool)))
                }
                (on, tool) => needs.extend([Subscription::new(on, tool)]),
            }
        }
        if event == Event::PreToolUse && !hook.handler.is_async {
            // In an editor the prompt is refused in the guard's place.
            if !host.editor_flags.is_empty()
                && let Some(prompt) = host.host_event(Event::UserPromptSubmit)
            {
                needs.extend([Subscription::new(prompt, "")]);
            }
            needs.extend(
                reach
                    .meant
                    .iter()
                    .map(|tool| Subscription::guard(host_event, tool)),
            );
        }
        Ok(Self {
            outcome: Outcome::Same,
            reasons: Vec::new(),
            needs,
            moments,
            own_event: None,
        })
    }

    /// A hook that names the host's own event or tool works there today, and the marker would end that.
    fn keep_own(&mut self, source: &LoadedHook, host: &'static HostTable) {
        let hook = &source.hook;
        let Some(own_event) = host.own_event(&hook.event_name) else {
            return;
        };
        if source
            .fault
            .as_ref()
            .is_some_and(|fault| fault.is(&gaps::SHADOWED))
        {
            return;
        }
        let matcher = Matcher::parse(&hook.matcher);
        let is_known = |word: &&str| {
            host.rows_of(word).any(HostTool::is_default) || host.other_tools.contains(word)
        };
        // `write` is far more often a slip for `Write` than a wish for the host's tool of that name.
        let is_typo = |word: &str| {
            CLAUDE
                .tool_names()
                .any(|name| name.eq_ignore_ascii_case(word))
        };
        let is_bridged = |word: &str| {
            host.tools
                .iter()
                .any(|row| row.host == word && matcher.matches(row.claude))
        };
        let is_mcp =
            |word: &str| word.contains(host.mcp_separator) && !hook.matcher.contains("mcp");
        let words = Matcher::words(&hook.matcher);
        let tools: Vec<_> = words
            .clone()
            .filter(|word| is_known(word) && !is_typo(word) && !is_bridged(word) || is_mcp(word))
            .collect();

        let is_about_a_tool = host.is_tool_event(own_event);
        let own_name = if hook.event().is_none() {
            Some(hook.event_name.as_str())
        } else {
            tools.first().copied().filter(|_| is_about_a_tool)
        };
        if let Some(name) = own_name {
            if !self.outcome.runs() {
                self.reasons.clear();
            }
            self.own_event = Some(own_event);
            self.add(host.gap("own-hook").reason(&[("name", name)]));
            self.outcome = Outcome::Differs;
            let guarded = tools
                .iter()
                .filter(|_| Some(own_event) == host.host_event(Event::PreToolUse));
            self.needs.extend(guarded.map(|tool| {
                Subscription::guard(
                    own_event,
                    if is_known(tool) {
                        tool
                    } else {
                        host.mcp_pattern
                    },
                )
            }));
        } else if !self.outcome.runs() {
            let is_alias = |word: &str| {
                is_about_a_tool
                    && (is_known(&word) || forward(host.matcher_aliases, word).is_some())
            };
            let is_named = |word: &&str| {
                is_alias(word) || host.values_in(own_event).any(|value| value == *word)
            };
            let stops = words
                .into_iter()
                .filter(|word| matcher.matches(word))
                .find(is_named);
            self.reasons
                .extend(stops.map(|name| host.gap("own-hook-stops").reason(&[("name", name)])));
        }
    }

    pub fn add(&mut self, reason: Reason) {
        self.outcome = self.outcome.max(Outcome::Differs);
        self.reasons.push(reason);
    }

    /// Adds the gaps whose conditions the hook meets.
    pub fn add_gaps(
        &mut self,
        source: &LoadedHook,
        program: &Program,
        host: &HostTable,
        native: bool,
    ) {
        let Some(event) = source.hook.event().filter(|_| !self.moments.is_empty()) else {
            return;
        };
        let matcher = || Matcher::parse(&source.hook.matcher);
        let condition = source
            .hook
            .handler
            .condition
            .as_deref()
            .and_then(Condition::parse);
        let applies = |gap: &Gap| {
            (gap.events.is_empty() || gap.events.contains(&event))
                && (gap.when_key.is_empty() || source.listed.handler.is_true(gap.when_key))
                && (gap.when_value.is_empty()
                    || (matcher().matches(gap.when_value)
                        && condition
                            .as_ref()
                            .is_none_or(|it| it.tool == gap.when_value)))
                && (gap.when_named.is_empty()
                    || Matcher::words(&source.hook.matcher).any(|word| word == gap.when_named))
                && (!gap.when_narrowed || !matches!(matcher(), Matcher::All))
                && gap
                    .when_text
                    .iter()
                    .all(|choices| choices.split('|').any(|text| program.mentions(text)))
        };
        let is_about_moments = |gap: &Gap| !gap.when_value.is_empty() || !gap.when_named.is_empty();
        let in_mode = |gap: &&Gap| {
            gap.is_conditional() && (gap.when_native == native || is_about_moments(gap))
        };
        for gap in host
            .gaps
            .iter()
            .chain(CLAUDE.gaps)
            .copied()
            .filter(in_mode)
            .filter(|gap| applies(gap))
        {
            self.add(gap.reason(&[("host", host.title)]));
        }
    }
}
