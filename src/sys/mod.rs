//! Processes, files, git and the shell. Hooks run only where there is a POSIX shell.

mod debug_log;
mod digest;
pub mod git;
mod held_signals;
#[cfg(unix)]
mod host_process;
#[cfg(unix)]
mod http;
mod job;
#[cfg(unix)]
mod jobs;
pub mod paths;
mod pipes;
mod private_files;
mod readers;
pub mod shell;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub use debug_log::{OrLog, start_debug_log};
pub use digest::{digest, digest_path};
pub use held_signals::HeldSignals;
pub use job::{ExitStatus, Job, ProcessOutput};
pub use pipes::{PIPE_BYTES, widen_pipe};
pub use private_files::{keep_out_of_git, open_private, write_private};
pub use readers::Readers;
#[cfg(windows)]
pub use windows::*;
#[cfg(unix)]
pub use {
    host_process::{HostProcess, is_within_command, parent_is_attended},
    http::post,
    jobs::{run_all, run_all_or_clean_up, shutdown::end_with_parent},
    unix::*,
};

pub const NEEDS_WSL: &str = "on Windows, hookmigrate needs WSL: hooks run only in a POSIX shell";
