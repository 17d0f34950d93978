//! `async` hooks. Each gets a process of its own that outlives the call and leaves its answer in the memory.

use super::log::{Entry, HookEntry};
use super::session::{Session, SessionPlace};
use super::snapshot::Header;
use super::{Launcher, Run, launch, settle, shell_env};
use crate::claude::{Decision, Dialect, ExitStatus, Hook, HookEvent, ProcessOutput, Verdict};
use crate::host;
use crate::places::Scope;
use crate::sys;
use crate::tables::{Event, HostTable};
use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use std::io::{BufRead, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::Duration;

pub const SUBCOMMAND: &str = "run-async";

/// The first line of the process's input. The hook's own input follows.
#[derive(Serialize, Deserialize)]
struct Order {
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

pub(super) fn start(
    run: &Run,
    moment: &HookEvent,
    host: &HostTable,
    scope: Scope,
    session: &Session,
    header: &Header,
) -> HookEntry {
    let order = Order {
        hook: run.hook.clone(),
        event: moment.event,
        agent_id: moment.agent.as_ref().map(|agent| agent.id.clone()),
        host: host.id.to_owned(),
        scope,
        session: session.place.clone(),
        cwd: run.cwd.clone(),
        launcher: run.launcher.clone(),
        log_name: header.log_name.clone(),
    };
    let hand_over = || {
        let mut command = Command::new(std::env::current_exe()?);
        command
            .arg(SUBCOMMAND)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let mut pipe = sys::spawn_apart(&mut command)?
            .stdin
            .take()
            .context("no pipe")?;
        pipe.write_all((serde_json::to_string(&order)? + "\n").as_bytes())?;
        anyhow::Ok(pipe.write_all(run.input)?)
    };
    let ending = hand_over().map_or_else(
        |error| ExitStatus::Failed(error.to_string()),
        |()| ExitStatus::Backgrounded,
    );
    HookEntry::of(
        run.hook,
        &ProcessOutput::without_output(ending, Duration::ZERO),
        &Verdict::default(),
    )
}

pub fn supervise() -> Result<()> {
    let (mut stdin, mut line, mut input) = (std::io::stdin().lock(), String::new(), Vec::new());
    stdin.read_line(&mut line)?;
    stdin.read_to_end(&mut input)?;
    let order: Order = serde_json::from_str(&line)?;
    let (hook, folder) = (&order.hook, &order.session.folder);
    let run = Run {
        hook,
        launcher: &order.launcher,
        cwd: order.cwd.clone(),
        input: &input,
        view: 0,
    };
    let finished = launch::run_all(&[run], &order.session.id, folder).remove(0);
    if order.event == Event::SessionStart {
        shell_env::gather(folder);
    }

    let mut verdict = Verdict::of(hook, order.event, &finished, Dialect::Claude);
    let objection = match std::mem::take(&mut verdict.decision) {
        Decision::Block(reason)
            if hook.handler.rewakes && finished.ending == ExitStatus::Exited(2) =>
        {
            Some(reason)
        }
        _ => None,
    };
    let host = host::named(&order.host).context("unknown host")?.table();
    let hooks = vec![HookEntry::of(hook, &finished, &verdict)];
    Entry::new(
        host,
        order.scope,
        &order.session.id,
        order.event.name(),
        "",
        hooks,
    )
    .append_to(&order.session.state_folder, &order.log_name);

    let is_json = finished.stdout.trim_ascii_start().starts_with(b"{");
    let notes = verdict
        .context
        .into_iter()
        .chain(verdict.messages.into_iter().filter(|_| !verdict.has_failed))
        .filter(|_| is_json);
    Session::open(order.session.clone(), order.scope).update(|memory| {
        for (text, is_due) in notes
            .map(|note| (note, false))
            .chain(objection.map(|reason| (reason, true)))
        {
            memory.hold(
                order.agent_id.as_deref(),
                settle::shortened(text, folder),
                is_due,
            );
        }
    });
    Ok(())
}
