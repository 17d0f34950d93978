//! Picks the hooks for an event by Claude Code's matcher and `if` rules.

use super::Launcher;
use super::snapshot::SessionHook;
use crate::claude::{Condition, Hook, HookEvent, Matcher};
use std::collections::HashSet;
use std::path::Path;

pub struct SelectedHook<'a> {
    pub hook: Hook,
    pub launcher: &'a Launcher,
    /// Which of the event's views of a tool call it sees.
    pub view: usize,
}

/// The handlers that run already for this event, here or elsewhere. Each runs once.
#[derive(Clone, Default)]
pub struct Taken(HashSet<(String, usize)>);

impl Taken {
    /// False if it was taken before.
    pub fn insert(&mut self, hook: &SessionHook) -> bool {
        self.0.insert((hook.hook.identity.clone(), hook.launcher))
    }
}

/// A handler runs with the options of its last copy. `cwd` is where the call runs.
pub fn select<'a>(
    hooks: Vec<SessionHook>,
    launchers: &'a [Launcher],
    event: &HookEvent,
    cwd: &Path,
    taken: &mut Taken,
) -> Vec<SelectedHook<'a>> {
    let mut selected = Vec::new();
    for hook in hooks.into_iter().rev() {
        let launcher = &launchers[hook.launcher];
        if let Some(view) = matching_view(&hook.hook, event, &launcher.project, cwd)
            && taken.insert(&hook)
        {
            selected.push(SelectedHook {
                hook: hook.hook,
                launcher,
                view,
            });
        }
    }
    selected.reverse();
    selected
}

fn matching_view(hook: &Hook, event: &HookEvent, project: &Path, cwd: &Path) -> Option<usize> {
    let matcher = Matcher::parse(&hook.matcher);
    if event.views.is_empty() {
        let matches = event.subject().is_none_or(|it| matcher.matches(it));
        return matches.then_some(0);
    }
    // A rule cannot be tested on a call that is not known whole.
    let condition = match &hook.handler.condition {
        Some(rule) if event.flaw.is_none() => Condition::parse(rule),
        _ => None,
    };
    event.views.iter().position(|call| {
        matcher.matches(&call.name)
            && condition
                .as_ref()
                .is_none_or(|rule| rule.holds(call, project, cwd))
    })
}
