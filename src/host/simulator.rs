//! What `hookmigrate test` needs to stand in for a host.

use super::Payload;
use crate::claude::{HookEvent, Verdict};
use crate::env::Env;
use crate::jsonc::RawHook;
use crate::sys::ProcessOutput;
use std::path::Path;
use std::process::Command;

pub trait Simulator {
    /// The payloads that the host would send, ending in this event. None if it has no such event
    /// or tool.
    fn payloads_for(
        &self,
        env: &Env,
        event: &HookEvent,
        project: &Path,
        scratch: &Path,
    ) -> Vec<Payload>;
    /// How the host would start a hook of its settings. `Err` says why it would not.
    fn command_for(&self, env: &Env, hook: &RawHook, project: &Path) -> Result<Command, String>;
    /// What the host makes of a hook's output.
    fn verdict_of(&self, event: &str, output: &ProcessOutput) -> Verdict;
    /// Whether hooks run one after another until one refuses, and not side by side.
    fn runs_hooks_in_turn(&self) -> bool;
}
