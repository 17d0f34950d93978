//! An event as a host would handle it: its own payload, through the entries in its settings, by its rules.

use super::Hearing;
use crate::bridge::log::{self, Effect, HookEntry, Log};
use crate::claude::{self, Decision, HookEvent, Verdict};
use crate::host::entries::{self, Mode};
use crate::host::{self, Host, Payload, Trust};
use crate::jsonc::RawHook;
use crate::places;
use crate::sys::{self, Job};
use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

#[derive(Default)]
struct HookResults {
    verdict: Verdict,
    hooks: Vec<HookEntry>,
    skip_reason: Option<String>,
}

pub fn hear(host: &dyn Host, moment: &HookEvent, project: &Path, scratch: &Path) -> Hearing {
    let (table, setup, trust) = (host.table(), host.setup(project), host.trust(project));
    let running: Vec<_> = setup.running(table, trust).collect();
    let mut heard = None;
    for payload in host.stage(moment, project, scratch) {
        heard = Some(send(
            host,
            &payload,
            &running,
            setup.runs_in_turn,
            project,
            scratch,
        ));
    }
    let Some(HookResults {
        verdict,
        mut hooks,
        skip_reason,
    }) = heard
    else {
        return Hearing {
            host: table.title,
            effect: None,
            why: "it has no such tool or moment".into(),
            hooks: Vec::new(),
            took: Duration::ZERO,
        };
    };

    // The bridge has logged which of the hooks behind its entry did what.
    let logged = Log::named(scratch, &log::name_for(project))
        .reader()
        .read_on()
        .into_iter()
        .filter(|entry| entry.event == moment.event.name());
    let bridged: Vec<_> = logged.flat_map(|entry| entry.hooks).collect();
    hooks.retain(|hook| {
        hook.script != places::PROGRAM || hook.verdict != Effect::Allowed && bridged.is_empty()
    });
    hooks.extend(bridged);

    let bad_file = setup
        .bad_file()
        .map(|span| format!("it cannot load {}", places::shown(&span.file, project)));
    let skip_reason = skip_reason
        .or((trust == Trust::Untrusted).then(|| "it does not trust this folder".into()))
        .or(setup
            .all_off
            .as_ref()
            .map(|_| "its hooks are turned off".into()))
        .or(setup
            .ignores_project
            .then(|| "it loads a project's hooks only in a git repository".into()))
        .or(bad_file.filter(|_| hooks.is_empty()))
        .or((running.is_empty()).then(|| {
            format!(
                "it has no hooks here; see `{} --to {}`",
                places::PROGRAM,
                table.id
            )
        }));
    Hearing::of(table.title, moment, verdict, hooks, skip_reason)
}

fn send(
    host: &dyn Host,
    payload: &Payload,
    running: &[&RawHook],
    in_turn: bool,
    project: &Path,
    scratch: &Path,
) -> HookResults {
    let (mut heard, mut seen) = (HookResults::default(), HashSet::new());
    let Ok(envelope) = host.envelope(payload) else {
        return heard;
    };
    let input = serde_json::to_vec(&payload.0).unwrap_or_default();
    let is_due = |hook: &&&RawHook| {
        host.table().own_event(&hook.event) == Some(&envelope.event)
            && host.matches(hook.matcher(), &envelope.event, &envelope.subject)
    };
    let due: Vec<_> = running
        .iter()
        .filter(is_due)
        .filter(|hook| seen.insert((host::name_of(hook), hook.command())))
        .collect();

    for batch in due.chunks(if in_turn { 1 } else { usize::MAX }) {
        let mut started = Vec::new();
        let mut job = |hook: &&&RawHook| match host.launch(hook, project) {
            Ok((mut command, timeout)) => {
                command.env(places::STATE_VARIABLE, scratch);
                started.push((**hook).clone());
                Some(Job {
                    command,
                    input: &input,
                    timeout,
                })
            }
            Err(cause) => {
                heard.skip_reason = Some(format!(
                    "it skips the hook at {}:{}: {cause}",
                    places::shown(&hook.span.file, project),
                    hook.span.line
                ));
                None
            }
        };
        let finished = sys::run_all(batch.iter().filter_map(&mut job).collect());
        for (hook, finished) in started.iter().zip(finished) {
            let verdict = host.hear(&envelope.event, &finished);
            let is_bridge = entries::mode_of(&hook.handler) == Some(Mode::Bridge);
            let label = if is_bridge {
                places::PROGRAM.into()
            } else {
                claude::label(&hook.handler)
            };
            heard
                .hooks
                .push(HookEntry::at(&hook.span, label, &finished, &verdict));
            heard.verdict.absorb(verdict);
        }
        if matches!(heard.verdict.decision, Decision::Block(_)) {
            break;
        }
    }
    heard
}
