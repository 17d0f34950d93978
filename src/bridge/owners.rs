//! Keeps the hooks of a skill or an agent to the time in which it is active.

use super::serve::Call;
use super::snapshot::SessionHook;
use crate::claude::{Hook, HookEvent, Owner, OwnerKind};
use crate::sys;
use anyhow::{Context, Result};
use std::path::PathBuf;

/// A skill stays active for the rest of its session, as in Claude Code.
pub(super) fn note_started_skills(call: &Call, event: &HookEvent) -> Result<()> {
    for skill in &call.snapshot.header.skills {
        if skill.is_started_by(event) {
            sys::write_private(&started_file(call, skill), b"")
                .context("cannot note that a skill has started")?;
        }
    }
    Ok(())
}

pub(super) fn active(
    call: &Call,
    event: &HookEvent,
    mut hooks: Vec<SessionHook>,
) -> Vec<SessionHook> {
    hooks.retain(|it| is_active(call, event, &it.hook));
    hooks
}

fn is_active(call: &Call, event: &HookEvent, hook: &Hook) -> bool {
    let Some(owner) = &hook.owner else {
        return true;
    };
    match owner.kind {
        // The call that loads a skill comes before the skill's hooks.
        OwnerKind::Skill => !is_loading(owner, event) && started_file(call, owner).exists(),
        // The host runs an agent's hooks itself, with a payload that a guard may not understand.
        OwnerKind::Agent => {
            hook.is_guard() && event.agent.as_ref().is_some_and(|it| it.kind == owner.name)
        }
    }
}

/// A shell command that names the skill's file may do anything else too, so it does not count.
fn is_loading(skill: &Owner, event: &HookEvent) -> bool {
    !event.views.iter().any(|view| view.name == "Bash")
        && skill.is_started_by(event)
        && !event.views.is_empty()
}

fn started_file(call: &Call, skill: &Owner) -> PathBuf {
    let digest = sys::digest(&skill.path_ending);
    call.session.file(&format!("skill-{digest}"))
}
