//! One running hook: its pipes, its deadline and how it ends.

use super::keeper;
use crate::limits;
use crate::sys::{ExitStatus, Job, PIPE_BYTES, ProcessOutput, spawn_apart, widen_pipe};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::mem;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, Stdio};
use std::time::{Duration, Instant};

/// How long Claude Code listens to a child that outlives its hook and keeps the pipe.
const LINGER: Duration = Duration::from_millis(500);
/// Between `SIGTERM` and `SIGKILL`.
const GRACE: Duration = Duration::from_millis(500);
/// The most that is read at a time, so that a flood cannot starve the deadlines.
const READ_BYTES: usize = 256 * 1024;
/// How far into the output `{"async": true}` is looked for while the hook runs.
const ANNOUNCEMENT_BYTES: usize = 4096;

pub struct Process<'a> {
    child: Child,
    stdin: Option<ChildStdin>,
    unsent: &'a [u8],
    stdout: Output,
    stderr: Output,
    started: Instant,
    deadline: Instant,
    exit: Option<std::process::ExitStatus>,
    is_overdue: bool,
}

impl<'a> Process<'a> {
    pub fn start(mut job: Job<'a>) -> io::Result<Self> {
        let started = Instant::now();
        job.command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut child = spawn_apart(&mut job.command)?;
        if let Some(pipe) = &child.stdin {
            rustix::io::ioctl_fionbio(pipe, true)?;
            if job.input.len() > PIPE_BYTES {
                widen_pipe(pipe, job.input.len());
            }
        }
        let limit = limits::HOOK_OUTPUT_BYTES + 2 * job.input.len();
        let mut process = Self {
            stdin: child.stdin.take(),
            unsent: job.input,
            stdout: Output::new(child.stdout.take(), limit)?,
            stderr: Output::new(child.stderr.take(), limit)?,
            child,
            started,
            deadline: started + job.timeout,
            exit: None,
            is_overdue: false,
        };
        process.feed();
        Ok(process)
    }

    /// Also the id of its process group.
    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    pub fn pipes(&self) -> impl Iterator<Item = PollFd<'_>> {
        let outputs = self.stdout.pipe.iter().chain(&self.stderr.pipe);
        self.stdin
            .iter()
            .map(|pipe| PollFd::new(pipe, PollFlags::OUT))
            .chain(outputs.map(|pipe| PollFd::new(pipe, PollFlags::IN)))
    }

    pub fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).ok();
    }

    /// Does what can be done without waiting. Returns the result once there is one.
    pub fn advance(&mut self) -> Option<ProcessOutput> {
        self.feed();
        let now = Instant::now();
        if self.exit.is_none()
            && let Ok(Some(status)) = self.child.try_wait()
        {
            self.exit = Some(status);
            if !self.is_overdue {
                self.deadline = now + LINGER;
            }
        }
        self.stdout.drain();
        self.stderr.drain();
        Some(ProcessOutput {
            status: self.status(now)?,
            stdout: mem::take(&mut self.stdout.bytes),
            stderr: mem::take(&mut self.stderr.bytes),
            is_cut: self.stdout.is_cut,
            took: now - self.started,
        })
    }

    fn feed(&mut self) {
        let Some(pipe) = &mut self.stdin else { return };
        match pipe.write(self.unsent) {
            Ok(count) if count < self.unsent.len() => self.unsent = &self.unsent[count..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => self.stdin = None,
        }
    }

    fn status(&mut self, now: Instant) -> Option<ExitStatus> {
        let is_late = now >= self.deadline;
        let is_quiet = self.stdout.pipe.is_none() && self.stderr.pipe.is_none();
        if self.is_overdue {
            if is_late || (self.exit.is_some() && is_quiet) {
                self.signal(Signal::KILL);
                return Some(ExitStatus::TimedOut);
            }
        } else if announces_async(&self.stdout.bytes) {
            return Some(self.go_to_background());
        } else if let Some(status) = self.exit {
            if is_quiet || is_late {
                return Some(status_of(status));
            }
        } else if is_late {
            self.signal(Signal::TERM);
            self.is_overdue = true;
            self.deadline = now + GRACE;
        }
        None
    }

    fn go_to_background(&mut self) -> ExitStatus {
        if self.exit.is_none()
            && let Err(error) = self.hand_over()
        {
            self.signal(Signal::KILL);
            return ExitStatus::Failed(format!("it could not go to the background: {error}"));
        }
        ExitStatus::Backgrounded
    }

    fn hand_over(&mut self) -> io::Result<()> {
        if let Some(stdin) = self.stdin.take() {
            keeper::send_later(stdin, self.unsent)?;
        }
        let outputs = [self.stdout.pipe.take(), self.stderr.pipe.take()];
        outputs.into_iter().flatten().try_for_each(keeper::discard)
    }
}

fn status_of(status: std::process::ExitStatus) -> ExitStatus {
    if let Some(code) = status.code() {
        return ExitStatus::Exited(code);
    }
    let signal = status.signal().unwrap_or_default();
    ExitStatus::Failed(format!("it was killed by signal {signal}"))
}

/// Whether the first line, ended or not, is `{"async": true}`.
fn announces_async(stdout: &[u8]) -> bool {
    let start = &stdout[..stdout.len().min(ANNOUNCEMENT_BYTES)];
    let line = &start[..memchr::memchr(b'\n', start).unwrap_or(start.len())];
    memchr::memmem::find(line, b"async").is_some()
        && serde_json::from_slice::<serde_json::Value>(line).is_ok_and(|line| line["async"] == true)
}

struct Output {
    /// `None` once it has ended.
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    limit: usize,
    is_cut: bool,
}

impl Output {
    fn new(pipe: Option<impl Into<OwnedFd>>, limit: usize) -> io::Result<Self> {
        let pipe = pipe.map(|pipe| PipeReader::from(pipe.into()));
        if let Some(pipe) = &pipe {
            rustix::io::ioctl_fionbio(pipe, true)?;
        }
        Ok(Self {
            pipe,
            bytes: Vec::new(),
            limit,
            is_cut: false,
        })
    }

    fn drain(&mut self) {
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.take(READ_BYTES as u64).read_to_end(&mut self.bytes) {
            Ok(READ_BYTES) => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        self.is_cut |= self.bytes.len() > self.limit;
        self.bytes.truncate(self.limit);
    }
}
