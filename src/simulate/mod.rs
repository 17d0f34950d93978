//! Sends a made-up event through the hooks as each host would. The hooks run; the tool never does.

mod in_claude;
mod in_host;
mod synthetic_event;

pub use synthetic_event::moment;

use crate::bridge::log::{Effect, HookEntry};
use crate::claude::{Decision, HookEvent, Verdict};
use crate::host::Host;
use anyhow::Result;
use std::path::Path;
use std::time::{Duration, Instant};

/// What one host's hooks made of the event.
pub struct Hearing {
    pub host: &'static str,
    /// `None` if the host has no such tool or moment.
    pub effect: Option<Effect>,
    pub why: String,
    pub hooks: Vec<HookEntry>,
    pub took: Duration,
}

/// One host after another, since hooks may have side effects that would trip over each other.
pub fn rehearse(
    moment: &HookEvent,
    project: &Path,
    hosts: &[&'static dyn Host],
) -> Result<Vec<Hearing>> {
    let timed = |hear: &dyn Fn(&Path) -> Hearing| {
        let (scratch, started) = (tempfile::tempdir()?, Instant::now());
        let hearing = hear(scratch.path());
        Ok(Hearing {
            took: started.elapsed(),
            ..hearing
        })
    };
    let in_hosts = hosts
        .iter()
        .map(|host| timed(&|scratch| in_host::hear(*host, moment, project, scratch)));
    std::iter::once(timed(&|scratch| in_claude::hear(moment, project, scratch)))
        .chain(in_hosts)
        .collect()
}

impl Hearing {
    /// `skip_reason` says why hooks may not have run.
    fn of(
        host: &'static str,
        moment: &HookEvent,
        verdict: Verdict,
        hooks: Vec<HookEntry>,
        skip_reason: Option<String>,
    ) -> Self {
        let can_block = moment.event.facts().blocks;
        let (effect, said) = match verdict.decision {
            Decision::Block(reason) if can_block => (Effect::Blocked, reason),
            Decision::Ask(reason) if can_block => (Effect::Asked, reason),
            Decision::Block(reason) | Decision::Ask(reason) => (Effect::Allowed, reason),
            Decision::Pass => match verdict.updated_input {
                Some(input) => (
                    Effect::Rewritten,
                    serde_json::Value::from(input).to_string(),
                ),
                None => (
                    Effect::Allowed,
                    verdict
                        .messages
                        .into_iter()
                        .chain(verdict.context)
                        .collect::<Vec<_>>()
                        .join(" "),
                ),
            },
        };
        let fallback = match hooks.iter().find(|hook| hook.verdict == Effect::Failed) {
            Some(HookEntry {
                script,
                exit_code: Some(status),
                ..
            }) => format!("{script} failed with status {status}"),
            Some(HookEntry { script, .. }) => format!("{script} failed, or timed out"),
            None if hooks.is_empty() => "no hook matched".into(),
            None => "no hook objected".into(),
        };
        let why = Some(said)
            .filter(|said| !said.is_empty())
            .or(skip_reason)
            .unwrap_or(fallback);
        Self {
            host,
            effect: Some(effect),
            why,
            hooks,
            took: Duration::ZERO,
        }
    }

    /// The hooks that led to the effect.
    pub fn deciders(&self) -> impl Iterator<Item = &HookEntry> {
        self.hooks.iter().filter(|hook| {
            self.effect == Some(Effect::Allowed) || Some(hook.verdict) == self.effect
        })
    }
}
