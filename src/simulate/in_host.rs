//! An event as a host would handle it: in its own payload, through the entries in its settings.

use super::{Scene, Simulation, TEST_VARIABLE};
use crate::bridge;
use crate::bridge::log::{self, Effect, Entry, HookEntry, Log};
use crate::claude::{self, Decision, Scope, Verdict};
use crate::env::{PROGRAM, STATE_VARIABLE};
use crate::host::entries::{self, Mode};
use crate::host::{self, EventEnvelope, Host, NOBODY_TO_ASK, Payload, Setup, Target, Trust};
use crate::jsonc::RawHook;
use crate::sys::{self, Job, paths};
use std::collections::HashSet;
use std::time::Duration;

#[derive(Default)]
struct HostResults {
    verdict: Verdict,
    hooks: Vec<HookEntry>,
    skip_reason: Option<String>,
}

pub(super) fn simulate(host: &dyn Host, scene: &Scene) -> Simulation {
    let (table, env, project) = (host.table(), scene.env, scene.project);
    let (setup, trust) = (host.setup(env, project), host.trust(env, project));
    let running = setup.running(table, trust);
    let mut last = None;
    for payload in host.payloads_for(env, scene.event, project, scene.scratch) {
        last = Some(send(host, &payload, &running, scene));
    }
    let Some(mut results) = last else {
        return Simulation {
            host: table.title,
            effect: None,
            why: "it has no such tool or moment".into(),
            hooks: Vec::new(),
            took: Duration::ZERO,
        };
    };

    add_bridged_hooks(&mut results, scene);
    // A real session may have someone to ask, so the question is what `test` reports.
    if let Decision::Block(reason) = &results.verdict.decision
        && let Some(question) = reason.strip_prefix(NOBODY_TO_ASK)
    {
        results.verdict.decision = Decision::Ask(question.to_owned());
    }
    if results.skip_reason.is_none() {
        results.skip_reason = why_not_loaded(host, &setup, trust, &results, scene);
    }
    let (verdict, hooks) = (results.verdict, results.hooks);
    Simulation::of(
        table.title,
        scene.event,
        verdict,
        hooks,
        results.skip_reason,
    )
}

/// The bridge has logged which of the hooks behind its entry did what.
fn add_bridged_hooks(results: &mut HostResults, scene: &Scene) {
    let log = Log::named(scene.scratch, &log::name_for(scene.project));
    let mut bridged = Vec::new();
    for Entry { event, hooks, .. } in log.reader().read_on() {
        if event == scene.event.kind.name() {
            bridged.extend(hooks);
        }
    }
    // Our entry is worth naming only if it decided something by itself.
    results.hooks.retain(|hook| {
        hook.script != PROGRAM || (hook.verdict != Effect::Allowed && bridged.is_empty())
    });
    results.hooks.extend(bridged);
}

fn why_not_loaded(
    host: &dyn Host,
    setup: &Setup,
    trust: Trust,
    results: &HostResults,
    scene: &Scene,
) -> Option<String> {
    if trust == Trust::Untrusted {
        return Some("it does not trust this folder".into());
    }
    if let Some(span) = &setup.all_off {
        let file = paths::shown(scene.env, &span.file, scene.project);
        return Some(format!("its hooks are turned off in {file}"));
    }
    if setup.ignores_project {
        return Some("it loads a project's hooks only in a git repository".into());
    }
    if let Some(span) = setup.bad_file()
        && results.hooks.is_empty()
    {
        let file = paths::shown(scene.env, &span.file, scene.project);
        return Some(format!("it cannot load {file}"));
    }
    if setup.running(host.table(), trust).is_empty() {
        let id = host.table().id;
        return Some(format!("it has no hooks here; see `{PROGRAM} --to {id}`"));
    }
    None
}

fn scopes_with_entries(host: &dyn Host, running: &[&RawHook], scene: &Scene) -> Vec<Scope> {
    let target = Target {
        env: scene.env,
        project: scene.project,
        scope: Scope::Project,
    };
    let mut scopes = Vec::new();
    for hook in running {
        // A project may have several files of entries, and the other scopes have one each.
        let mut wider = [Scope::User, Scope::Managed].into_iter();
        let scope = wider.find(|it| host.entries_file(target.with_scope(*it)) == hook.span.file);
        let scope = scope.unwrap_or(Scope::Project);
        if entries::mode_of(&hook.handler) == Some(Mode::Bridge) && !scopes.contains(&scope) {
            scopes.push(scope);
        }
    }
    scopes
}

fn send(host: &dyn Host, payload: &Payload, running: &[&RawHook], scene: &Scene) -> HostResults {
    let mut results = HostResults::default();
    let Ok(envelope) = host.envelope(scene.env, payload) else {
        return results;
    };
    let scopes = scopes_with_entries(host, running, scene);
    bridge::mark_started(scene.scratch, host.table(), &envelope, &scopes);
    let input = serde_json::to_vec(&payload.0).unwrap_or_default();
    let due = due_hooks(host, &envelope, running);
    let at_once = if host.runs_hooks_in_turn() {
        1
    } else {
        usize::MAX
    };
    for batch in due.chunks(at_once) {
        let (mut started, mut jobs) = (Vec::new(), Vec::new());
        for hook in batch {
            match host.command_for(scene.env, hook, scene.project) {
                Ok(mut command) => {
                    command.env(STATE_VARIABLE, scene.scratch);
                    command.env(TEST_VARIABLE, scene.scratch);
                    started.push(*hook);
                    jobs.push(Job {
                        command,
                        input: &input,
                        timeout: host.table().timeout_of(hook),
                    });
                }
                Err(cause) => {
                    let file = paths::shown(scene.env, &hook.span.file, scene.project);
                    let line = hook.span.line;
                    results.skip_reason =
                        Some(format!("it skips the hook at {file}:{line}: {cause}"));
                }
            }
        }
        for (hook, output) in started.iter().zip(sys::run_all(jobs)) {
            let verdict = host.verdict_of(&envelope.event, &output);
            let entry = HookEntry::at(&hook.span, label(hook), &output, &verdict);
            results.hooks.push(entry);
            results.verdict.absorb(verdict);
        }
        if matches!(results.verdict.decision, Decision::Block(_)) {
            break;
        }
    }
    results
}

/// The hosts start identical handlers once.
fn due_hooks<'a>(
    host: &dyn Host,
    envelope: &EventEnvelope,
    running: &[&'a RawHook],
) -> Vec<&'a RawHook> {
    let (mut due, mut seen) = (Vec::new(), HashSet::new());
    for hook in running {
        if host.table().own_event(&hook.event) == Some(&envelope.event)
            && host.matches(hook.matcher(), &envelope.event, &envelope.subject)
            && seen.insert((host::name_of(hook), hook.command()))
        {
            due.push(*hook);
        }
    }
    due
}

fn label(hook: &RawHook) -> String {
    if entries::mode_of(&hook.handler) == Some(Mode::Bridge) {
        PROGRAM.into()
    } else {
        claude::label(&hook.handler)
    }
}
