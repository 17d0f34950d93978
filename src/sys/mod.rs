//! Processes, files, git and the shell.

mod debug_log;
mod digest;
pub mod git;
mod held_signals;
mod host_process;
mod http;
mod job;
mod jobs;
pub mod paths;
mod pipes;
mod private_files;
mod programs;
mod readers;
pub mod shell;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use debug_log::{OrLog, start_debug_log};
pub use digest::{digest, digest_path};
pub use held_signals::HeldSignals;
pub use host_process::{HostProcess, is_within_command, parent_is_attended};
pub use http::post;
pub use job::{ExitStatus, Job, ProcessOutput};
pub use jobs::{end_with_parent, run_all, run_all_or_clean_up};
pub use pipes::{PIPE_BYTES, widen_pipe};
pub use private_files::{keep_out_of_git, open_private, write_private};
pub use programs::{command_named, find_powershell, find_program};
pub use readers::Readers;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// Reads its input to the end. On Windows it keeps a background hook's pipe open, as `cat` does
/// elsewhere.
pub const DISCARD_SUBCOMMAND: &str = "run-discard";
