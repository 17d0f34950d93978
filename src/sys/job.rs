//! A process to run, and what came of it.

use std::process::Command;
use std::time::Duration;

pub struct Job<'a> {
    pub command: Command,
    pub input: &'a [u8],
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExitStatus {
    Exited(i32),
    TimedOut,
    /// It said `{"async": true}` and goes on alone.
    Backgrounded,
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct ProcessOutput {
    pub status: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// It printed more than we keep.
    pub is_cut: bool,
    pub took: Duration,
}

impl ProcessOutput {
    pub fn without_output(status: ExitStatus, took: Duration) -> Self {
        Self {
            status,
            stdout: Vec::new(),
            stderr: Vec::new(),
            is_cut: false,
            took,
        }
    }
}
