//! Stage 3: gives each selected hook its payload, and runs them all side by side.

use super::launch::{HookResults, Run, Runner};
use super::select::SelectedHook;
use super::serve::Call;
use super::working_folder::CallPlace;
use super::{background, shell_env, transcript};
use crate::claude::{Decision, Dialect, HookEvent, Surroundings};
use crate::env::PROGRAM;
use crate::json::Object;
use crate::tables::Event;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// A hook has the large parts of the host's payload already, in Claude's fields.
const LARGEST_HOST_FIELD: usize = 64 * 1024;

pub(super) fn run(call: &Call, event: &mut HookEvent, selected: &[SelectedHook]) -> HookResults {
    let mut results = HookResults::default();
    let is_guarded =
        event.kind == Event::PreToolUse && selected.iter().any(|it| it.hook.is_guard());
    if is_guarded && let Some(cause) = event.why_unseen() {
        results.verdict.decision = Decision::Block(cause);
    } else if !selected.is_empty() {
        results = run_with_payloads(call, event, selected);
    } else if event.kind == Event::PreCompact && !call.snapshot.is_empty() {
        // Compaction may drop what a later hook would want to read.
        converted(call, &call.incoming.envelope.transcript);
    }
    if event.kind == Event::SessionStart {
        shell_env::gather(&call.session.place.folder);
    }
    results
}

/// The path of a transcript's copy in Claude Code's format, brought up to date.
fn converted(call: &Call, source: &Path) -> PathBuf {
    transcript::refresh(call.host, call.incoming, source, &call.session.place)
}

fn run_with_payloads(call: &Call, event: &mut HookEvent, selected: &[SelectedHook]) -> HookResults {
    let (env, envelope) = (call.incoming.env, call.incoming.envelope);
    let transcript = converted(call, &envelope.transcript);
    if event.kind == Event::SubagentStop {
        let source = event.agent_transcript.as_deref().unwrap_or(Path::new(""));
        let path = converted(call, source);
        event.set("agent_transcript_path", path.to_string_lossy());
    }
    for view in &mut event.views {
        view.respell_paths(&call.snapshot.header.project);
    }
    let around = Surroundings {
        session_id: &call.session.place.id,
        transcript: &transcript,
        cwd: &envelope.cwd,
        permission_mode: &envelope.permission_mode,
        extra: &[(PROGRAM, &original_payload(call))],
    };
    let mut inputs = BTreeMap::new();
    for SelectedHook { view, .. } in selected {
        let input = inputs.entry(*view);
        input.or_insert_with(|| event.payload(&around, event.views.get(*view)));
    }

    let place = CallPlace::of(call, event);
    let runs = selected.iter().map(|selected| Run {
        hook: &selected.hook,
        launcher: selected.launcher,
        cwd: place.start_folder(env, &selected.hook, &selected.launcher.project),
        input: &inputs[&selected.view],
        view: selected.view,
    });
    launch(call, event, runs.collect(), Dialect::Claude)
}

fn original_payload(call: &Call) -> Value {
    let mut fields = Object::new();
    for (key, field) in call.incoming.payload {
        if field.json().len() <= LARGEST_HOST_FIELD && field.is_readable() {
            fields.insert(key.clone(), field.value().clone());
        }
    }
    json!({ "host": call.host.table().id, "payload": fields })
}

/// Waits for all but the `async` hooks.
pub(super) fn launch(
    call: &Call,
    event: &HookEvent,
    runs: Vec<Run>,
    dialect: Dialect,
) -> HookResults {
    let (mut started, mut awaited) = (Vec::new(), Vec::new());
    for run in runs {
        if run.hook.handler.is_async {
            started.push(background::start(call, event, &run));
        } else {
            awaited.push(run);
        }
    }
    let runner = Runner::of_session(call.incoming.env, call.host, &call.session.place);
    let mut results = runner.run_and_combine(&awaited, event.kind, dialect);
    results.entries.extend(started);
    results
}
