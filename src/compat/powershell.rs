//! What differs where a host's shell takes PowerShell.

use crate::claude::permissions::{BASH, POWERSHELL, Rule, Target};
use crate::claude::{Condition, Hook, Matcher};
use crate::sys::paths::Style;
use crate::tables::{Event, HostTable, Reason, claude as gaps};

/// For a guard that was written for bash alone.
pub(super) fn of_hook(style: Style, hook: &Hook, host: &HostTable) -> Option<Reason> {
    if style != Style::Windows || hook.event() != Some(Event::PreToolUse) {
        return None;
    }
    let is_for_bash = match hook.handler.condition.as_deref().and_then(Condition::parse) {
        Some(condition) => condition.tool == BASH,
        None => Matcher::parse(&hook.matcher).matches(BASH) && !hook.matcher.contains(POWERSHELL),
    };
    is_for_bash.then(|| gaps::NOT_BASH.reason(&[("host", host.title)]))
}

pub(super) fn of_rule(style: Style, rule: &Rule, host: &HostTable) -> Option<Reason> {
    let is_for_bash = rule.tool == BASH && matches!(rule.target, Target::Command { .. });
    (style == Style::Windows && is_for_bash)
        .then(|| gaps::RULE_NOT_BASH.reason(&[("host", host.title)]))
}
