//! `async` hooks. Each gets a process that outlives the call, and leaves its answer in the state.

use super::launch::{Launcher, Run, Runner};
use super::log::{Entry, HookEntry};
use super::serve::Call;
use super::session::{Session, SessionPlace};
use super::{combine, shell_env};
use crate::claude::{Decision, Dialect, Hook, HookEvent, Scope, Verdict};
use crate::env::Env;
use crate::host;
use crate::sys::{self, ExitStatus, ProcessOutput};
use crate::tables::Event;
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

pub const SUBCOMMAND: &str = "run-async";

/// The first line of the process's input. The hook's own input follows.
#[derive(Serialize, Deserialize)]
struct Task {
    hook: Hook,
    event: Event,
    agent_id: Option<String>,
    host: String,
    scope: Scope,
    session: SessionPlace,
    cwd: PathBuf,
    launcher: Launcher,
    log_name: String,
}

pub(super) fn start(call: &Call, event: &HookEvent, run: &Run) -> HookEntry {
    let task = Task {
        hook: run.hook.clone(),
        event: event.kind,
        agent_id: event.agent_id().map(str::to_owned),
        host: call.host.table().id.to_owned(),
        scope: call.scope,
        session: call.session.place.clone(),
        cwd: run.cwd.clone(),
        launcher: run.launcher.clone(),
        log_name: call.snapshot.header.log_name.clone(),
    };
    let status = match hand_over(&task, run.input) {
        Ok(()) => ExitStatus::Backgrounded,
        Err(error) => ExitStatus::Failed(error.to_string()),
    };
    let output = ProcessOutput::without_output(status, Duration::ZERO);
    HookEntry::of(run.hook, &output, &Verdict::default())
}

fn hand_over(task: &Task, input: &[u8]) -> Result<()> {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(SUBCOMMAND).stdin(Stdio::piped());
    command.stdout(Stdio::null()).stderr(Stdio::null());
    let mut pipe = sys::spawn_apart(&mut command)?.stdin.context("no pipe")?;
    pipe.write_all((serde_json::to_string(task)? + "\n").as_bytes())?;
    Ok(pipe.write_all(input)?)
}

/// The other end: runs the task on standard input.
pub fn supervise(env: &Env) -> Result<()> {
    let (mut stdin, mut line, mut input) = (std::io::stdin().lock(), String::new(), Vec::new());
    stdin.read_line(&mut line)?;
    stdin.read_to_end(&mut input)?;
    let task: Task = serde_json::from_str(&line)?;
    let (hook, place) = (&task.hook, &task.session);
    let run = Run {
        hook,
        launcher: &task.launcher,
        cwd: task.cwd.clone(),
        input: &input,
        view: 0,
    };
    let host = host::named(&task.host).context("unknown host")?;
    let runner = Runner::of_session(env, host, place);
    let (output, mut verdict) = runner
        .run_all(&[run], task.event, Dialect::Claude)
        .remove(0);
    if task.event == Event::SessionStart {
        shell_env::gather(&place.folder);
    }

    // The call is over, so the hook decides nothing.
    let decision = std::mem::take(&mut verdict.decision);
    let host = host.table();
    let hooks = vec![HookEntry::of(hook, &output, &verdict)];
    Entry::new(host, task.scope, &place.id, task.event.name(), "", hooks)
        .append_to(&place.state_folder, &task.log_name);

    let mut notes = Vec::new();
    if output.stdout.trim_ascii_start().starts_with(b"{") {
        notes.extend(verdict.context.into_iter().map(|text| (text, false)));
        if !verdict.has_failed {
            notes.extend(verdict.messages.into_iter().map(|text| (text, false)));
        }
    }
    if let Decision::Block(reason) = decision
        && hook.handler.rewakes
        && output.status == ExitStatus::Exited(2)
    {
        notes.push((reason, true));
    }
    Session::open(place.clone(), task.scope).update(|state| {
        for (text, is_due) in notes {
            let text = combine::shortened(text, &place.folder);
            state.add_context(task.agent_id.as_deref(), text, is_due);
        }
    });
    Ok(())
}
