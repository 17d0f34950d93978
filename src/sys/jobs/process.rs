//! One running hook: its output, its deadline and how it ends.

use super::system::{Child, Pipe};
use crate::limits;
use crate::sys::{ExitStatus, Job, ProcessOutput};
use std::io;
use std::mem;
use std::time::{Duration, Instant};

/// How long Claude Code listens to a child that outlives its hook and keeps the pipe.
const LINGER: Duration = Duration::from_millis(500);
/// Between asking a process to end and killing it.
const GRACE: Duration = Duration::from_millis(500);
/// How far into the output `{"async": true}` is looked for while the hook runs.
const ANNOUNCEMENT_BYTES: usize = 4096;

pub struct Process<'a> {
    pub child: Child<'a>,
    stdout: Output,
    stderr: Output,
    started: Instant,
    deadline: Instant,
    exit: Option<ExitStatus>,
    is_overdue: bool,
}

impl<'a> Process<'a> {
    pub fn start(job: Job<'a>) -> io::Result<Self> {
        let started = Instant::now();
        let limit = limits::HOOK_OUTPUT_BYTES + 2 * job.input.len();
        Ok(Self {
            child: Child::start(job.command, job.input)?,
            stdout: Output::new(limit),
            stderr: Output::new(limit),
            started,
            deadline: started + job.timeout,
            exit: None,
            is_overdue: false,
        })
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// Does what can be done without waiting. Returns the result once there is one.
    pub fn advance(&mut self) -> Option<ProcessOutput> {
        #[cfg(unix)]
        self.child.feed();
        let now = Instant::now();
        if self.exit.is_none()
            && let Some(status) = self.child.try_wait()
        {
            self.exit = Some(status);
            if !self.is_overdue {
                self.deadline = now + LINGER;
            }
        }
        self.stdout.drain(&mut self.child.stdout);
        self.stderr.drain(&mut self.child.stderr);
        Some(ProcessOutput {
            status: self.status(now)?,
            stdout: mem::take(&mut self.stdout.bytes),
            stderr: mem::take(&mut self.stderr.bytes),
            is_cut: self.stdout.is_cut,
            took: now - self.started,
        })
    }

    fn status(&mut self, now: Instant) -> Option<ExitStatus> {
        let is_late = now >= self.deadline;
        let is_quiet = self.child.stdout.is_none() && self.child.stderr.is_none();
        if self.is_overdue {
            if is_late || (self.exit.is_some() && is_quiet) {
                self.child.kill();
                return Some(ExitStatus::TimedOut);
            }
        } else if announces_async(&self.stdout.bytes) {
            return Some(self.go_to_background());
        } else if self.exit.is_some() {
            if is_quiet || is_late {
                return self.exit.take();
            }
        } else if is_late {
            self.child.ask_to_end();
            self.is_overdue = true;
            self.deadline = now + GRACE;
        }
        None
    }

    fn go_to_background(&mut self) -> ExitStatus {
        if self.exit.is_none()
            && let Err(error) = self.child.hand_over()
        {
            self.child.kill();
            return ExitStatus::Failed(format!("it could not go to the background: {error}"));
        }
        ExitStatus::Backgrounded
    }
}

/// Whether the first line, ended or not, is `{"async": true}`.
fn announces_async(stdout: &[u8]) -> bool {
    let start = &stdout[..stdout.len().min(ANNOUNCEMENT_BYTES)];
    let line = &start[..memchr::memchr(b'\n', start).unwrap_or(start.len())];
    memchr::memmem::find(line, b"async").is_some()
        && serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|line| line["async"] == true)
}

struct Output {
    bytes: Vec<u8>,
    limit: usize,
    is_cut: bool,
}

impl Output {
    fn new(limit: usize) -> Self {
        Self {
            bytes: Vec::new(),
            limit,
            is_cut: false,
        }
    }

    /// The pipe becomes `None` once it has ended.
    fn drain(&mut self, pipe: &mut Option<Pipe>) {
        pipe.take_if(|pipe| !pipe.read_ready(&mut self.bytes));
        self.is_cut |= self.bytes.len() > self.limit;
        self.bytes.truncate(self.limit);
    }
}
