//! The bridge under `hookmigrate verify`. It reads the hooks but runs none, gives answers that
//! `verify` can recognise, and leaves a trace of each event.

use super::serve::{Call, serve_with};
use super::{combine, decode};
use crate::claude::{Decision, HookEvent, Scope, Verdict};
use crate::env::{Env, PROGRAM, STATE_VARIABLE};
use crate::host::{Answer, Host, Incoming, Reply};
use crate::sys::{self, OrLog, paths};
use crate::tables::{Event, HostTable};
use anyhow::Result;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

pub const SUBCOMMAND: &str = "verify";
/// How the name of the folder around the host's temporary home starts.
pub const FOLDER_PREFIX: &str = "hookmigrate-verify-";
/// A call that names this is let through.
pub const ALLOWED: &str = "hookmigrate-allowed";
const TRACES: &str = "hookmigrate-traces.jsonl";

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Trace {
    /// One of Claude Code's events. `tool` is the host's, and empty if the event has none.
    Event {
        scope: Scope,
        project: PathBuf,
        event: String,
        tool: String,
    },
    Refusal(Scope),
    /// The text that the model should read.
    Context(String),
    /// What the bridge would have told the user.
    Complaint(String),
}

impl Trace {
    pub fn is_arrival(&self, at: Scope, of_event: &str, of_tool: &str) -> bool {
        matches!(self, Self::Event { scope, event, tool, .. }
            if *scope == at && event == of_event && tool == of_tool)
    }

    /// Whether an event reached the entry of a project other than this one.
    pub fn is_of_other_project(&self, own: &Path) -> bool {
        matches!(self, Self::Event { scope: Scope::Project, project, .. }
            if paths::real(project) != paths::real(own))
    }
}

/// A call that names this is refused by this scope's entry, and let through by the other's.
pub fn refused_by(scope: Scope) -> String {
    format!("hookmigrate-refused-{scope:?}").to_lowercase()
}

/// It has no full stop, since a host may drop that.
pub fn reason_of(scope: Scope) -> String {
    format!("The {scope:?} entry refuses this call for {PROGRAM} {SUBCOMMAND}")
}

/// The folder's name spares ordinary calls any system call, but a variable could fake it. What
/// decides is that `verify` started the host, which neither a variable nor a file can bring about.
pub(super) fn is_on(env: &Env, host: &HostTable) -> bool {
    let home = host.home(env);
    let around = home.parent().and_then(Path::file_name).unwrap_or_default();
    around.to_string_lossy().starts_with(FOLDER_PREFIX) && sys::is_within_command(SUBCOMMAND)
}

/// What the bridge left in the host's temporary home.
pub fn traces_in(home: &Path) -> Vec<Trace> {
    let text = fs::read_to_string(home.join(TRACES)).or_log("read the traces");
    let mut traces = Vec::new();
    for line in text.unwrap_or_default().lines() {
        traces.extend(serde_json::from_str::<Trace>(line).or_log("read a trace"));
    }
    traces
}

pub(super) fn serve(host: &'static dyn Host, scope: Scope, incoming: Incoming) -> Result<Answer> {
    let env = incoming.env;
    let home = host.table().home(env);
    let state = home.join(PROGRAM).to_string_lossy().into_owned();
    let incoming = Incoming {
        env: &env.with(&BTreeMap::from([(STATE_VARIABLE.to_owned(), state)])),
        ..incoming
    };
    let mut traces = Vec::new();
    let answer = serve_with(host, scope, incoming, |call| reply_to(call, &mut traces));
    if let Err(error) = &answer {
        traces.push(Trace::Complaint(format!("{error:#}")));
    }
    let mut lines = String::new();
    for trace in &traces {
        lines += &(serde_json::to_string(trace)? + "\n");
    }
    let mut file = sys::open_private(&home.join(TRACES), File::options().append(true))?;
    file.write_all(lines.as_bytes())?;
    answer
}

/// A fixed verdict stands in for selecting and running hooks.
fn reply_to(call: &Call, traces: &mut Vec<Trace>) -> Result<Reply> {
    traces.extend(call.snapshot.notices.iter().cloned().map(Trace::Complaint));
    let mut reply = Reply::default();
    for decoded in decode::decode(call)? {
        let verdict = verdict_on(call, &decoded.event, traces)?;
        combine::apply(call, &decoded.event, verdict, &mut reply);
    }
    Ok(reply)
}

fn verdict_on(call: &Call, event: &HookEvent, traces: &mut Vec<Trace>) -> Result<Verdict> {
    let (scope, name) = (call.scope, event.kind.name());
    let mut verdict = Verdict::default();
    let mut tool = String::new();
    if event.kind.is_about_a_tool() {
        let payload = serde_json::to_string(call.incoming.payload)?;
        if !payload.contains(ALLOWED) {
            // No guard runs here, so a call that is not of the script is refused too.
            let mut others = Scope::ALL.into_iter().filter(|other| *other != scope);
            let is_for_other = others.any(|other| payload.contains(&refused_by(other)));
            if event.kind == Event::PreToolUse && !is_for_other {
                verdict.decision = Decision::Block(reason_of(scope));
                traces.push(Trace::Refusal(scope));
            }
            return Ok(verdict);
        }
        tool.clone_from(&call.incoming.envelope.subject);
    }
    if matches!(
        event.kind,
        Event::SessionStart | Event::UserPromptSubmit | Event::PostToolUse
    ) {
        let context = format!("Context from the {scope:?} entry of {name}.");
        traces.push(Trace::Context(context.clone()));
        verdict.context.push(context);
    }
    let arrival = Trace::Event {
        scope,
        project: call.incoming.envelope.project.clone(),
        event: name.to_owned(),
        tool,
    };
    // One event of the host's may be several of Claude Code's, such as a command and its reads.
    if !traces.contains(&arrival) {
        traces.push(arrival);
    }
    Ok(verdict)
}
