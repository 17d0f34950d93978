//! Sends a synthetic event through the hooks as each host would. The hooks run; the tool does not.

mod in_claude;
mod in_host;
mod synthetic_event;

pub use synthetic_event::synthetic_event;

use crate::bridge::log::{Effect, HookEntry};
use crate::claude::{Decision, HookEvent, Verdict};
use crate::env::{Env, PROGRAM};
use crate::host::Host;
use crate::sys::paths;
use anyhow::Result;
use std::path::Path;
use std::time::{Duration, Instant};

/// Set for hooks, so that they can tell a test from a real call.
const TEST_VARIABLE: &str = "HOOKMIGRATE_REHEARSAL";
const NO_MATCH: &str = "no hook matched";

/// What one host's hooks made of the event.
pub struct Simulation {
    pub host: &'static str,
    /// `None` if the host has no such tool or event.
    pub effect: Option<Effect>,
    pub why: String,
    pub hooks: Vec<HookEntry>,
    pub took: Duration,
}

/// Where and with what an event is simulated.
struct Scene<'a> {
    env: &'a Env,
    event: &'a HookEvent,
    project: &'a Path,
    /// An empty folder for this host's run alone.
    scratch: &'a Path,
}

/// Claude Code first. One host after another, since hooks' side effects could collide.
pub fn simulate(
    env: &Env,
    event: &HookEvent,
    project: &Path,
    start: &Path,
    hosts: &[&'static dyn Host],
) -> Result<Vec<Simulation>> {
    let mut simulations = Vec::new();
    for host in std::iter::once(None).chain(hosts.iter().map(Some)) {
        let (scratch, started) = (tempfile::tempdir()?, Instant::now());
        let stays_at_start = host.is_none_or(|it| it.table().files.only_in_start_folder);
        let scene = Scene {
            env,
            event,
            project: if stays_at_start { start } else { project },
            scratch: scratch.path(),
        };
        let mut simulation = match host {
            None => in_claude::simulate(&scene),
            Some(host) => in_host::simulate(*host, &scene),
        };
        if scene.project != project && simulation.effect == Some(Effect::Allowed) {
            simulation.blame_subfolder(&paths::shown(env, start, project));
        }
        if let Some(host) = host
            && simulation.why == NO_MATCH
            && simulations
                .first()
                .is_some_and(|it: &Simulation| !it.hooks.is_empty())
        {
            let id = host.table().id;
            simulation.why = format!("it ran none of these hooks; see `{PROGRAM} --to {id}`");
        }
        simulation.took = started.elapsed();
        simulations.push(simulation);
    }
    Ok(simulations)
}

impl Simulation {
    /// `skip_reason` says why hooks may not have run.
    fn of(
        host: &'static str,
        event: &HookEvent,
        verdict: Verdict,
        hooks: Vec<HookEntry>,
        skip_reason: Option<String>,
    ) -> Self {
        let (effect, mut why) = effect_of(verdict, event.kind.facts().blocks);
        if effect == Effect::Allowed
            && let Some(lost) = lost_refusal(&hooks)
        {
            why = format!("{lost} {why}");
        } else if why.is_empty() {
            why = skip_reason.unwrap_or_else(|| why_nothing_happened(&hooks));
        }
        Self {
            host,
            effect: Some(effect),
            why,
            hooks,
            took: Duration::ZERO,
        }
    }

    fn blame_subfolder(&mut self, folder: &str) {
        let cause = format!("started in {folder}, it does not load the project's shared settings");
        self.why = if self.hooks.is_empty() {
            cause
        } else {
            format!("{cause}; {}", self.why)
        };
    }

    /// The hooks that led to the effect.
    pub fn deciders(&self) -> impl Iterator<Item = &HookEntry> {
        self.hooks.iter().filter(|hook| {
            self.effect == Some(Effect::Allowed) || Some(hook.verdict) == self.effect
        })
    }
}

/// With what the hooks said.
fn effect_of(verdict: Verdict, can_block: bool) -> (Effect, String) {
    let (effect, said) = match (verdict.decision, verdict.updated_input) {
        (Decision::Block(reason), _) if can_block => (Effect::Blocked, reason),
        (Decision::Ask(reason), _) if can_block => (Effect::Asked, reason),
        (Decision::Block(reason) | Decision::Ask(reason), _) => (Effect::Allowed, reason),
        (Decision::Pass, Some(input)) => {
            let input = serde_json::Value::from(input);
            (Effect::Rewritten, input.to_string())
        }
        (Decision::Pass, None) => {
            let said = [verdict.messages, verdict.context].concat();
            return (Effect::Allowed, said.join(" "));
        }
    };
    // The bridge repeats a refusal's reason as a message, to put it on the screen.
    let messages = verdict.messages.iter().flat_map(|message| message.lines());
    let mut parts = vec![said.as_str()];
    parts.extend(
        messages.filter(|line| !said.lines().any(|it| !it.is_empty() && line.contains(it))),
    );
    (effect, parts.join(" "))
}

fn lost_refusal(hooks: &[HookEntry]) -> Option<String> {
    hooks.iter().find_map(|hook| {
        let cause = hook.lost_refusal?.cause();
        Some(format!("{} printed a denial, but {cause}.", hook.script))
    })
}

fn why_nothing_happened(hooks: &[HookEntry]) -> String {
    if hooks.is_empty() {
        return NO_MATCH.into();
    }
    let Some(failed) = hooks.iter().find(|hook| hook.verdict == Effect::Failed) else {
        return "no hook objected".into();
    };
    match failed.exit_code {
        Some(code) => format!("{} failed with status {code}", failed.script),
        None => format!("{} failed, or timed out", failed.script),
    }
}
