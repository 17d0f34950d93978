//! How a host is started a second time, without a terminal, to put one question to its model.

use crate::claude::JudgeOutcome;
use crate::env::Env;
use crate::sys::ProcessOutput;
use anyhow::Result;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub trait NestedRunner {
    /// Sets up a home for the host that shares only the login with the user's. The run must load
    /// no hook but the gate, start no MCP server, and leave nothing outside `question.home`.
    fn prepare(&self, question: &Question) -> Result<NestedRun>;
    /// Reads the output of a run that has exited with `status`.
    fn outcome(&self, status: i32, output: &ProcessOutput) -> JudgeOutcome;
}

pub struct Question<'a> {
    pub env: &'a Env,
    pub project: &'a Path,
    /// A private folder that is removed afterwards. The run starts in an empty folder inside it.
    pub home: &'a Path,
    pub instructions: String,
    pub message: String,
    /// Without this, the model gets no tools.
    pub reading: Option<Reading>,
}

/// The model gets the host's tools that read, list and search files.
pub struct Reading {
    pub folders: Vec<PathBuf>,
    /// The command of a hook that must be asked before each tool call.
    pub gate: String,
    /// Longer than the run may last, since hosts let a call pass when its hook times out.
    pub gate_timeout: Duration,
}

pub struct NestedRun {
    pub command: Command,
    pub input: Vec<u8>,
    /// What the host needs to start. It does not count against the hook's timeout.
    pub start_time: Duration,
}

impl Reading {
    /// The gate, as a handler of a host's settings.
    pub(super) fn handler(&self, timeout_units_per_s: u32) -> Value {
        let timeout = self.gate_timeout.as_secs() * u64::from(timeout_units_per_s);
        json!({ "type": "command", "command": self.gate, "timeout": timeout })
    }
}

/// The last JSON object that starts a line. A host may print warnings around it.
pub(super) fn last_object(output: &[u8]) -> Option<Value> {
    let start = memchr::memmem::rfind(output, b"\n{").unwrap_or_default();
    let mut values = serde_json::Deserializer::from_slice(&output[start..]).into_iter::<Value>();
    match values.next() {
        Some(Ok(value)) if value.is_object() => Some(value),
        _ => None,
    }
}

/// For a run that ended without a word from its model or the API. Its output may hold secrets.
/// `check` are the arguments with which the user can try the program.
pub(super) fn not_started(program: &str, check: &str, status: i32) -> JudgeOutcome {
    JudgeOutcome::NotAsked(format!(
        "`{program}` exited with status {status} before it asked the model. \
         Check that `{program} {check}` works."
    ))
}
