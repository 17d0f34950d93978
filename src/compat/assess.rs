//! Decides one hook's outcome on one host, from the tables.

use super::{MatchedTools, Outcome, PossibleNeeds, Subscription, Subscriptions};
use crate::claude::{Action, Condition, Hook, JudgeKind, LoadedHook, Matcher, Origin, Program};
use crate::json::Fields;
use crate::sys::paths::Style;
use crate::tables::{CLAUDE, Event, Gap, HostEvent, HostTable, Reason, Text, claude as gaps};

#[derive(Debug)]
pub struct Assessment {
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
    pub subscriptions: Subscriptions,
    /// Entries that only some code needs. `add_needs_of` moves them to `subscriptions`.
    pub possible: PossibleNeeds,
    /// The rows of the host's table under which the bridge runs it as a Claude hook.
    pub rows: Vec<&'static HostEvent>,
    /// The host event on which it runs with the host's own payload.
    pub raw_event: Option<Text>,
}

impl Assessment {
    pub fn left_out(outcome: Outcome, reasons: Vec<Reason>) -> Self {
        Self {
            outcome,
            reasons,
            subscriptions: Subscriptions::default(),
            possible: PossibleNeeds::default(),
            rows: Vec::new(),
            raw_event: None,
        }
    }

    /// From the hook's entry alone, which is all that the bridge needs.
    pub fn of(loaded: &LoadedHook, host: &'static HostTable) -> Self {
        let hook = &loaded.hook;
        let (None, Some(event)) = (&loaded.dead_reason, hook.event()) else {
            return Self::left_out(Outcome::Dead, Vec::from_iter(loaded.dead_reason.clone()));
        };
        if let Some(assessment) = super::owners::without_owner(hook, host) {
            return assessment;
        }
        Self::of_live(hook, event, host).unwrap_or_else(|why| Self::unsupported(hook, host, why))
    }

    pub fn unsupported(hook: &Hook, host: &HostTable, reason: Reason) -> Self {
        // Where the host lacks the tool or the event, there is nothing to guard.
        let is_moot = reason.is(&gaps::NO_SUCH_TOOL) || reason.is(&gaps::NO_SUCH_EVENT);
        let facts = hook.event().map(Event::facts);
        let could_block = facts.is_some_and(|it| it.guards || it.gates) && !hook.handler.is_async;
        let mut reasons = Vec::new();
        if could_block && !is_moot {
            reasons.push(gaps::GUARD_LOST.reason(&[("host", host.title)]));
        }
        reasons.push(reason);
        Self::left_out(Outcome::Unsupported, reasons)
    }

    fn of_live(hook: &Hook, event: Event, host: &'static HostTable) -> Result<Self, Reason> {
        let (title, matcher) = (("host", host.title), ("matcher", hook.matcher.as_str()));
        let Some(host_event) = host.host_event(event) else {
            let instead = event.facts().instead.unwrap_or_default();
            return Err(gaps::NO_SUCH_EVENT.reason(&[title, ("instead", instead)]));
        };
        if let Action::InClaude(kind) = &hook.handler.action {
            return Err(gaps::MODEL_HANDLER.reason(&[("kind", kind)]));
        }
        if let Some(judge) = hook.judge()
            && !(host.runs_judges && CLAUDE.judges.events.contains(&event))
        {
            let (kind, event) = (("kind", judge.kind.name()), ("event", event.name()));
            return Err(gaps::NO_JUDGE.reason(&[title, kind, event]));
        }
        let mut tools = MatchedTools::default();
        if event.is_about_a_tool() {
            tools = MatchedTools::of(hook, host);
            if tools.meant.is_empty() {
                return Err(gaps::NO_SUCH_TOOL.reason(&[title, matcher]));
            }
        }
        let rows: Vec<_> = host.rows_for(event).filter(|it| meets(hook, it)).collect();
        if rows.is_empty() {
            let pairs = host.rows_for(event).flat_map(|row| row.values);
            let mut values: Vec<_> = pairs.map(|(_, of_claude)| *of_claude).collect();
            values.dedup();
            let values = values.join(", ");
            return Err(gaps::NO_SUCH_VALUE.reason(&[title, matcher, ("values", &values)]));
        }

        let mut subscriptions = subscriptions_of(hook, host, &rows, &tools);
        if event == Event::PreToolUse && hook.is_guard() {
            let guarded = tools.meant.iter();
            subscriptions.extend(guarded.map(|tool| Subscription::guard(host_event, tool)));
        }
        Ok(Self {
            subscriptions,
            possible: PossibleNeeds::of(&rows, &tools),
            rows,
            ..Self::left_out(Outcome::Same, Vec::new())
        })
    }

    pub fn add(&mut self, reason: Reason) {
        self.outcome = self.outcome.max(Outcome::Differs);
        self.reasons.push(reason);
    }

    /// Adds the gaps whose conditions the hook meets.
    pub fn add_gaps(
        &mut self,
        loaded: &LoadedHook,
        program: &Program,
        host: &HostTable,
        is_native: bool,
    ) {
        if self.rows.is_empty() {
            return;
        }
        if let Some(judge) = loaded.hook.judge() {
            self.add(gaps::JUDGE_MODEL.reason(&[("host", host.title)]));
            if judge.kind == JudgeKind::Agent {
                self.add(gaps::JUDGE_ONLY_READS.reason(&[]));
            }
        }
        if let Some(reason) = super::powershell::of_hook(Style::HERE, &loaded.hook, host) {
            self.add(reason);
        }
        for gap in host.gaps.iter().chain(CLAUDE.gaps) {
            // A value that the host never reports is missed in either mode.
            let is_about_values = gap.when_value.is_some() || gap.when_named.is_some();
            let is_for_mode = gap.when_native == is_native || is_about_values;
            let is_for_system = gap.only_on.is_none_or(|it| it == std::env::consts::FAMILY);
            if gap.is_conditional() && is_for_mode && is_for_system && applies(gap, loaded, program)
            {
                self.add(gap.reason(&[("host", host.title)]));
            }
        }
    }
}

fn meets(hook: &Hook, row: &HostEvent) -> bool {
    if row.values.is_empty() {
        return true;
    }
    let matcher = Matcher::parse(&hook.matcher);
    row.values.iter().any(|(_, value)| matcher.matches(value))
}

fn subscriptions_of(
    hook: &Hook,
    host: &HostTable,
    rows: &[&HostEvent],
    tools: &MatchedTools,
) -> Subscriptions {
    let mut written = Vec::<Text>::new();
    for row in rows {
        written.extend(row.subscribes);
        if matches!(hook.origin, Origin::User | Origin::Managed) {
            written.extend(row.late_subscribes);
        }
    }
    if hook.handler.is_async {
        written.extend(host.async_subscribes);
    }
    Subscriptions::from_table(&written, &tools.all().collect::<Vec<_>>())
}

fn applies(gap: &Gap, loaded: &LoadedHook, program: &Program) -> bool {
    let hook = &loaded.hook;
    if !gap.events.is_empty() && !hook.event().is_some_and(|it| gap.events.contains(&it)) {
        return false;
    }
    if let Some(key) = gap.when_key
        && !loaded.raw.handler.is_true(key)
    {
        return false;
    }
    if let Some(value) = gap.when_value {
        let condition = hook.handler.condition.as_deref().and_then(Condition::parse);
        let matcher = Matcher::parse(&hook.matcher);
        let mut values = CLAUDE.with_twin(value);
        if !values
            .any(|it| matcher.matches(it) && condition.as_ref().is_none_or(|rule| rule.tool == it))
        {
            return false;
        }
    }
    if let Some(name) = gap.when_named
        && !Matcher::words(&hook.matcher).any(|word| word == name)
    {
        return false;
    }
    if gap.when_narrowed && matches!(Matcher::parse(&hook.matcher), Matcher::All) {
        return false;
    }
    if gap.when_prints && !super::script_effects::may_print(program) {
        return false;
    }
    let mut wanted = gap.when_text.iter();
    wanted.all(|choices| choices.split('|').any(|text| program.mentions(text)))
}
