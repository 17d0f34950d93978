//! Picks the hooks for a moment by Claude Code's matcher and `if` rules.

use crate::claude::{Condition, Hook, HookEvent, Matcher};
use std::collections::HashSet;
use std::path::Path;

#[derive(Debug)]
pub struct SelectedHook {
    pub hook: Hook,
    /// Which of the moment's views of a tool call it sees.
    pub view: usize,
}

/// A handler runs once, with the options of its last copy. `taken` holds the identities of those that run already.
pub fn choose(
    hooks: Vec<Hook>,
    moment: &HookEvent,
    project: &Path,
    taken: &mut HashSet<String>,
) -> Vec<SelectedHook> {
    let view_for = |hook: &Hook| {
        let matcher = Matcher::parse(&hook.matcher);
        if moment.views.is_empty() {
            return moment
                .subject()
                .is_none_or(|subject| matcher.matches(subject))
                .then_some(0);
        }
        let condition = hook
            .handler
            .condition
            .as_deref()
            .and_then(Condition::parse)
            .filter(|_| moment.flaw.is_none());
        moment.views.iter().position(|call| {
            matcher.matches(&call.name)
                && condition
                    .as_ref()
                    .is_none_or(|rule| rule.holds(call, project))
        })
    };
    let matching = hooks.into_iter().rev().filter_map(|hook| {
        Some(SelectedHook {
            view: view_for(&hook)?,
            hook,
        })
    });
    let mut chosen: Vec<_> = matching
        .filter(|chosen| taken.insert(chosen.hook.identity.clone()))
        .collect();
    chosen.reverse();
    chosen
}
