//! Enough to read, report and undo. Nothing runs hooks here.

use super::{Job, NEEDS_WSL};
use crate::sys::{ExitStatus, ProcessOutput};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::Path;
use std::process::{Child, Command};
use std::time::Duration;

pub struct HostProcess {
    pub id: u32,
}

impl HostProcess {
    pub fn find() -> Option<Self> {
        None
    }

    pub fn has_flag(&self, _flags: &[&str]) -> bool {
        false
    }
}

pub(super) fn owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
    options
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    fs::create_dir_all(path)
}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

pub fn create_like(path: &Path, _original: Option<&Metadata>) -> io::Result<File> {
    File::create_new(path)
}

pub fn let_all_read_new_files() {}

pub fn lock_folder(_path: &Path) -> Option<File> {
    None
}

pub fn spawn_apart(_command: &mut Command) -> io::Result<Child> {
    Err(io::Error::other(NEEDS_WSL))
}

pub fn parent_is_attended(_unattended_flags: &[&str]) -> bool {
    false
}

pub fn run_all(jobs: Vec<Job>) -> Vec<ProcessOutput> {
    jobs.iter().map(|_| unavailable()).collect()
}

pub fn run_all_or_clean_up(jobs: Vec<Job>, _clean_up: impl FnOnce()) -> Vec<ProcessOutput> {
    run_all(jobs)
}

pub fn is_within_command(_subcommand: &str) -> bool {
    false
}

pub fn symlink(_original: &Path, _link: &Path) -> io::Result<()> {
    Err(io::Error::other(NEEDS_WSL))
}

pub fn post(
    _env: &crate::env::Env,
    _url: &str,
    _headers: &[(&str, String)],
    _body: &[u8],
    _timeout: Duration,
) -> ProcessOutput {
    unavailable()
}

fn unavailable() -> ProcessOutput {
    ProcessOutput::without_output(ExitStatus::Failed(NEEDS_WSL.into()), Duration::ZERO)
}

pub fn print_on_abort(_text: String) {}

pub fn end_with_parent() {}
