//! `hookmigrate run HOST`: host event in, Claude hooks run, host answer out.

pub mod background;
mod call;
mod editor;
mod launch;
pub mod log;
mod memory;
mod select;
mod served;
mod session;
mod settle;
mod shell_env;
mod snapshot;
mod transcript;
mod working_folder;

pub use launch::{HookResults, Launcher, Run, run_and_combine};
pub use memory::{RunningAgent, SessionState};
pub use select::{Taken, select};
pub use session::{remove_expired, remove_sessions, state_folders};
pub use snapshot::SessionHook;

use crate::claude::JsRegex;
use crate::host::{Host, Payload, entries};
use crate::json::parse_wire;
use crate::limits;
use crate::places::{PROGRAM, Scope};
use crate::sys::{self, LARGE_BYTES};
use crate::tables::{Event, HostTable};
use anyhow::{Context, Result, ensure};
use serde_json::Value;
use std::io::{Read, Write};
use std::sync::{Arc, OnceLock};

/// Always prints an answer in the host's JSON. `guards` are the tools that had a guard at migration.
pub fn run(host: &'static dyn Host, scope: Scope, guards: Option<String>) {
    let fallback = Arc::new(Fallback {
        host: host.table(),
        guards,
        call: OnceLock::new(),
    });
    sys::print_on_abort(format!(
        "{}\n",
        fallback.answer("it was aborted, most likely for want of memory")
    ));
    let on_panic = fallback.clone();
    std::panic::set_hook(Box::new(move |panic| {
        print(&on_panic.answer(&format!("it crashed: {panic}")));
        std::process::exit(0);
    }));
    let answer = read_payload().and_then(|payload| {
        let envelope = host
            .envelope(&payload)
            .context("the payload is not understood")?;
        fallback
            .call
            .get_or_init(|| (envelope.event.clone(), envelope.subject.clone()));
        call::serve(host, scope, &payload, &envelope)
    });
    print(&answer.unwrap_or_else(|error| fallback.answer(&format!("{error:#}"))));
}

fn print(answer: &Value) {
    std::io::stdout()
        .write_all(ascii_line(answer).as_bytes())
        .ok();
}

/// A host may decode each chunk of the pipe alone, which breaks a letter of several bytes.
fn ascii_line(answer: &Value) -> String {
    let json = format!("{answer}\n");
    if json.is_ascii() {
        return json;
    }
    let mut line = String::with_capacity(2 * json.len());
    for letter in json.chars() {
        if letter.is_ascii() {
            line.push(letter);
        } else {
            for unit in letter.encode_utf16(&mut [0; 2]) {
                line += &format!("\\u{unit:04x}");
            }
        }
    }
    line
}

fn read_payload() -> Result<Payload> {
    let mut bytes = Vec::with_capacity(LARGE_BYTES);
    let mut input = std::io::stdin().take(limits::PAYLOAD_BYTES as u64 + 1);
    if input
        .by_ref()
        .take(LARGE_BYTES as u64)
        .read_to_end(&mut bytes)?
        == LARGE_BYTES
    {
        sys::expect_large_data();
        sys::widen_pipe(std::io::stdin(), limits::PAYLOAD_BYTES);
        input.read_to_end(&mut bytes)?;
    }
    ensure!(
        bytes.len() <= limits::PAYLOAD_BYTES,
        "the payload is larger than the limit of {}",
        limits::describe(limits::PAYLOAD_BYTES)
    );
    Ok(Payload(
        parse_wire(&bytes).context("the payload is not understood")?,
    ))
}

/// What to say when the bridge cannot do its job.
struct Fallback {
    host: &'static HostTable,
    guards: Option<String>,
    /// The event and tool, once they are known.
    call: OnceLock<(String, String)>,
}

impl Fallback {
    fn answer(&self, problem: &str) -> Value {
        let is_known = |event: &str| self.host.own_events.contains(&event);
        let is_guarded = match (
            self.call.get().filter(|(event, _)| is_known(event)),
            self.guards.as_deref(),
        ) {
            (Some((event, _)), _)
                if Some(event.as_str()) != self.host.host_event(Event::PreToolUse) =>
            {
                false
            }
            (_, Some("")) => false,
            (None, None) => false,
            (Some((_, tool)), Some(guards)) if !tool.is_empty() => {
                JsRegex::new(&format!("^(?:{})$", guards.replace('+', "|")))
                    .map_or(true, |guards| guards.is_match(tool))
            }
            _ => true,
        };
        let fix = format!("Run `{PROGRAM} doctor`, then restart {}", self.host.title);
        match is_guarded {
            true => entries::refusal(
                self.host,
                &format!("{PROGRAM} cannot run this call's guard. {fix}. Cause: {problem}"),
            ),
            false => entries::warning(&format!("{PROGRAM} ran no hooks. {fix}. Cause: {problem}")),
        }
    }
}
