//! The one hook of an `agent` judge's run. It holds each of the judge's tool calls against the
//! project's rules, which no host can be given with Claude Code's meaning.

use crate::claude::ReadAccess;
use crate::env::Env;
use crate::host::{self, Host, Incoming, SessionState};
use crate::sys;
use anyhow::{Context, Error, Result, bail, ensure};
use std::path::Path;

pub const SUBCOMMAND: &str = "run-judge-gate";

/// Stores `access` in `folder`, and returns the hook's command. It refuses the call if we die.
pub(super) fn set_up(host: &dyn Host, access: &ReadAccess, folder: &Path) -> Result<String> {
    let file = folder.join("access.json");
    sys::write_private(&file, &serde_json::to_vec(access)?)?;
    let program = std::env::current_exe()?;
    let (program, file) = (program.to_string_lossy(), file.to_string_lossy());
    // A host fills in variables even inside quotes, and may skip a hook that names an unset one.
    ensure!(
        !program.contains('$') && !file.contains('$'),
        "the path of this program or of its state has a `$`."
    );
    let refusal = host.refusal("This call could not be checked.");
    let words = [&program, SUBCOMMAND, host.table().id, &file];
    let refuse = format!("echo '{refusal}'; exit 2");
    Ok(host::shell::run_or_else(&words, &refuse))
}

/// The other end: answers the host's event on standard input.
pub fn serve(env: &Env, host_id: &str, access_file: &Path) -> Result<()> {
    let host = host::named(host_id).context("unknown host")?;
    let answer = match check(env, host, access_file) {
        Ok(()) => host.go_on(None),
        Err(cause) => host.refusal(&cause.to_string()),
    };
    crate::bridge::print(&answer);
    Ok(())
}

fn check(env: &Env, host: &dyn Host, access_file: &Path) -> Result<()> {
    let access: ReadAccess = serde_json::from_slice(&std::fs::read(access_file)?)?;
    let payload = crate::bridge::read_payload()?;
    let incoming = Incoming {
        env,
        payload: &payload.0,
        envelope: &host.envelope(env, &payload)?,
    };
    let events = host.decode(incoming, &mut SessionState::default())?;
    ensure!(!events.is_empty(), "This call is not understood.");
    for event in events {
        if let Some(cause) = event.why_unseen() {
            bail!(cause);
        }
        let call = event.views.first().context("This is no tool call.")?;
        access.check(call).map_err(Error::msg)?;
    }
    Ok(())
}
