//! Stage 2: picks the hooks for an event, by Claude Code's matcher and `if` rules.

use super::serve::Call;
use super::snapshot::{Section, SessionHook};
use super::{Launcher, owners};
use crate::claude::permissions::{Folders, POWERSHELL};
use crate::claude::{Condition, Decision, Hook, HookEvent, Matcher};
use crate::env::{Env, PROGRAM};
use crate::host::Reply;
use crate::tables::Event;
use anyhow::Result;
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

/// Refuses a call whose guard is lost, and a prompt after which guards would see no call.
pub(super) fn refuse_if_guards_cannot_run(call: &Call, reply: &mut Reply) -> Result<()> {
    let (envelope, snapshot) = (call.incoming.envelope, call.snapshot);
    let event = call.host.table().main_event_in(&envelope.event);
    let lost_guards = &snapshot.header.lost_guards;
    if event == Some(Event::PreToolUse)
        && let Some(lost) = lost_guards
            .iter()
            .find(|it| it.tools.matches(&envelope.subject))
    {
        let reason = format!("{PROGRAM} cannot run this call's guard. {}", lost.reason);
        reply.decision = Decision::Block(reason);
    }
    if event == Some(Event::UserPromptSubmit)
        && let Some(blind_spot) = call.host.blind_spot(call.incoming.env)
    {
        let before_tool = snapshot.hooks(Section::Hooks(Event::PreToolUse), |_| true)?;
        let has_guards = before_tool.iter().any(|it| it.hook.is_guard())
            || snapshot.rules().is_some_and(|it| !it.guards().is_empty())
            || lost_guards.iter().any(|lost| !lost.tools.is_empty());
        if has_guards && let Some(refusal) = blind_spot.refusal {
            reply.decision = Decision::Block(refusal.sentence());
        } else if !before_tool.is_empty() || snapshot.has(Section::Hooks(Event::PostToolUse)) {
            reply.messages.push(blind_spot.warning.sentence());
        }
    }
    Ok(())
}

/// The hooks of which the host runs a copy of its own for this call.
pub(super) fn taken_by_host(call: &Call) -> Result<Taken> {
    let section = Section::InHost(&call.incoming.envelope.event);
    let mut taken = Taken::default();
    for hook in call.snapshot.hooks(section, |it| call.host_matches(it))? {
        taken.insert(&hook);
    }
    Ok(taken)
}

pub(super) fn for_event<'a>(
    call: &Call<'a>,
    event: &HookEvent,
    mut taken: Taken,
) -> Result<Vec<SelectedHook<'a>>> {
    let mut subjects: Vec<_> = event.views.iter().map(|view| view.name.as_str()).collect();
    if subjects.is_empty() {
        subjects.extend(event.subject());
    }
    let (env, snapshot, cwd) = (call.incoming.env, call.snapshot, call.cwd_of(event));
    let launchers = &snapshot.header.launchers;
    owners::note_started_skills(call, event)?;
    // What the user's entry selects is marked as taken, unless it is a guard that may not run there.
    let mut of_user = snapshot.candidates(Section::OfUser(event.kind), &subjects)?;
    of_user.retain(|it| !(call.stands_in && it.hook.is_guard()));
    let of_user = owners::active(call, event, of_user);
    select(env, of_user, launchers, event, cwd, &mut taken);
    let hooks = snapshot.candidates(Section::Hooks(event.kind), &subjects)?;
    let hooks = owners::active(call, event, hooks);
    Ok(select(env, hooks, launchers, event, cwd, &mut taken))
}

/// A handler runs with the options of its last copy. `cwd` is where the call runs.
pub fn select<'a>(
    env: &Env,
    hooks: Vec<SessionHook>,
    launchers: &'a [Launcher],
    event: &HookEvent,
    cwd: &Path,
    taken: &mut Taken,
) -> Vec<SelectedHook<'a>> {
    let mut selected = Vec::new();
    for hook in hooks.into_iter().rev() {
        let launcher = &launchers[hook.launcher];
        if let Some(view) = matching_view(env, &hook.hook, event, &launcher.project, cwd)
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

fn matching_view(
    env: &Env,
    hook: &Hook,
    event: &HookEvent,
    project: &Path,
    cwd: &Path,
) -> Option<usize> {
    if event.is_part_of_command && hook.takes_every_command() {
        return None;
    }
    let matcher = Matcher::parse(&hook.matcher);
    if event.views.is_empty() {
        let is_match = event.subject().is_none_or(|it| matcher.matches(it));
        return is_match.then_some(0);
    }
    // A rule cannot be tested on a call that is not known whole.
    let condition = match &hook.handler.condition {
        Some(rule) if event.why_unknown.is_none() => Condition::parse(rule),
        _ => None,
    };
    let folders = Folders {
        home: env.home(),
        project,
        cwd,
        monorepo: None,
    };
    let mut matching = event.views.iter().enumerate().filter(|(_, call)| {
        matcher.matches(&call.name) && (condition.as_ref()).is_none_or(|it| it.holds(call, folders))
    });
    let (first, _) = matching.next()?;
    // A hook that knows of both shells is told which one it is.
    if hook.matcher.contains(POWERSHELL)
        && let Some((view, _)) = matching.find(|(_, call)| call.name == POWERSHELL)
        && event.views[first].name != POWERSHELL
    {
        return Some(view);
    }
    Some(first)
}
