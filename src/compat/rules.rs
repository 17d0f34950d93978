//! Decides one permission rule's outcome on one host, from the tables.

use super::{ANY_TOOL, Outcome, Subscription, Subscriptions};
use crate::claude::permissions::{LoadedRule, Rule, fits};
use crate::sys::paths::Style;
use crate::tables::{CLAUDE, Event, Gap, HostTable, Reason, Text, claude as gaps};
use std::collections::BTreeSet;

#[derive(Debug)]
pub struct RuleAssessment {
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
    pub subscriptions: Subscriptions,
}

impl RuleAssessment {
    pub fn left_out(outcome: Outcome, reasons: Vec<Reason>) -> Self {
        Self {
            outcome,
            reasons,
            subscriptions: Subscriptions::default(),
        }
    }

    pub fn unsupported(host: &HostTable, reason: Reason) -> Self {
        let lost = gaps::GUARD_LOST.reason(&[("host", host.title)]);
        Self::left_out(Outcome::Unsupported, vec![lost, reason])
    }

    pub fn of(loaded: &LoadedRule, host: &HostTable) -> Self {
        let Ok(rule) = &loaded.parsed else {
            return Self::left_out(Outcome::Dead, Vec::from_iter(loaded.dead_reason()));
        };
        let title = ("host", host.title);
        let Some(event) = host.host_event(Event::PreToolUse) else {
            let reason = gaps::NO_SUCH_EVENT.reason(&[title, ("instead", "")]);
            return Self::unsupported(host, reason);
        };

        let mut assessment = Self::left_out(Outcome::Same, Vec::new());
        let claude_tools = rule.tools();
        let mut tools = BTreeSet::new();
        for pattern in &claude_tools {
            tools.extend(host_tools(pattern, host));
        }
        let guards = tools.iter().map(|tool| Subscription::guard(event, tool));
        assessment.subscriptions.extend(guards);
        for gap in host.gaps.iter().filter(|gap| concerns(gap, rule)) {
            assessment.add(gap.reason(&[title]));
        }
        if let Some(reason) = super::powershell::of_rule(Style::HERE, rule, host) {
            assessment.add(reason);
        }
        if tools.is_empty() && !claude_tools.is_empty() && assessment.reasons.is_empty() {
            // No call of the kind can happen there, so the rule holds.
            assessment.reasons.push(gaps::RULE_MOOT.reason(&[title]));
        }
        assessment
    }

    pub fn add(&mut self, reason: Reason) {
        self.outcome = self.outcome.max(Outcome::Differs);
        self.reasons.push(reason);
    }
}

/// The host's tools whose calls can have a Claude name that fits the pattern.
fn host_tools(pattern: &str, host: &HostTable) -> Vec<Text> {
    if pattern == "*" {
        return vec![ANY_TOOL];
    }
    let mut tools = Vec::new();
    for row in host.tools {
        if row.claude_names().any(|name| fits(pattern, name)) {
            tools.extend(row.names());
        }
    }
    tools.extend(host.other_tools.iter().filter(|name| fits(pattern, name)));
    let may_be_mcp = match pattern.split_once('*') {
        Some((start, _)) => CLAUDE.mcp_prefix.starts_with(start),
        None => false,
    };
    if may_be_mcp || pattern.starts_with(CLAUDE.mcp_prefix) {
        tools.push(host.mcp_pattern);
    }
    tools
}

/// Calls of a tool that the host keeps from hooks are kept from rules too.
fn concerns(gap: &Gap, rule: &Rule) -> bool {
    gap.events.contains(&Event::PreToolUse)
        && gap.when_text.is_empty()
        && gap
            .when_value
            .or(gap.when_named)
            .is_some_and(|tool| CLAUDE.with_twin(tool).any(|name| name == rule.tool))
}
