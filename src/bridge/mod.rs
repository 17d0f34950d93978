//! `hookmigrate run HOST`: a host's event in, Claude's hooks run, the host's answer out.
//!
//! `serve.rs` lists the stages of a call, and each stage has a file of its own.

mod agreed;
mod announce;
pub mod background;
mod combine;
mod decode;
mod delivery;
mod execute;
mod fallback;
mod launch;
pub mod log;
#[cfg(test)]
mod managed_tests;
mod owners;
mod raw_hooks;
mod rules;
mod select;
mod serve;
mod session;
mod shell_env;
mod shell_reads;
mod snapshot;
mod transcript;
pub mod verify_mode;
mod working_folder;

pub use launch::{Launcher, Run, Runner, find_git_bash, gate};
pub use rules::judge_as_claude;
pub use select::{Taken, select};
pub use session::{mark_started, remove_expired, remove_sessions, state_folders};
pub use snapshot::SessionHook;

use crate::claude::Scope;
use crate::env::Env;
use crate::host::{Answer, Host, Incoming, Payload};
use crate::json::{ascii_only, parse_object};
use crate::limits;
use crate::sys::{self, OrLog};
use anyhow::{Context, Result, ensure};
use fallback::Fallback;
use std::io::{Read, Write};

const NOT_UNDERSTOOD: &str = "the payload is not understood";

/// Always prints an answer. `guards` are the tools that had a guard at the migration.
pub fn run(env: &Env, host: &'static dyn Host, scope: Scope, guards: Option<String>) {
    let fallback = Fallback::install(host, guards);
    sys::end_with_parent();
    match read_and_serve(env, host, scope, &fallback) {
        Ok(answer) => print(&answer),
        Err(error) => {
            ::log::debug!("cannot serve the event: {error:#}");
            print(&fallback.answer(&format!("{error:#}")));
        }
    }
}

fn read_and_serve(
    env: &Env,
    host: &'static dyn Host,
    scope: Scope,
    fallback: &Fallback,
) -> Result<Answer> {
    let payload = read_payload()?;
    let envelope = host.envelope(env, &payload).context(NOT_UNDERSTOOD)?;
    ::log::debug!("{} sent {}", host.table().id, envelope.event);
    fallback.note_event(&envelope);
    if launch::is_nested(env, &envelope) {
        return Ok(host.go_on(None));
    }

    let incoming = Incoming {
        env,
        payload: &payload.0,
        envelope: &envelope,
    };
    if verify_mode::is_on(env, host.table()) {
        return verify_mode::serve(host, scope, incoming);
    }
    serve::serve(host, scope, incoming)
}

fn read_payload() -> Result<Payload> {
    let mut bytes = Vec::with_capacity(sys::PIPE_BYTES);
    let mut input = std::io::stdin().take(limits::PAYLOAD_BYTES as u64 + 1);
    let mut first_fill = input.by_ref().take(sys::PIPE_BYTES as u64);
    if first_fill.read_to_end(&mut bytes)? == sys::PIPE_BYTES {
        sys::widen_pipe(std::io::stdin(), limits::PAYLOAD_BYTES);
        input.read_to_end(&mut bytes)?;
    }
    ensure!(
        bytes.len() <= limits::PAYLOAD_BYTES,
        "the payload is larger than the limit of {}",
        limits::describe(limits::PAYLOAD_BYTES)
    );
    let text = String::from_utf8(bytes).context(NOT_UNDERSTOOD)?;
    Ok(Payload(parse_object(text).context(NOT_UNDERSTOOD)?))
}

fn print(answer: &Answer) {
    // A host may decode each chunk of the pipe alone, which breaks a letter of several bytes.
    let line = ascii_only(format!("{answer}\n"));
    let written = std::io::stdout().write_all(line.as_bytes());
    written.or_log("print the answer");
}
