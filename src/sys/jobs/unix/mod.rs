//! Each process leads a process group, and one `poll` waits for all of them.

mod keeper;
mod parent;
mod watchdog;
mod without_shell;

pub use parent::{end_with_parent, watch_parent_during};

use super::READ_BYTES;
use crate::sys::{ExitStatus, PIPE_BYTES, spawn_apart, widen_pipe};
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{ChildStdin, Command, Stdio};
use std::sync::LazyLock;
use std::time::Instant;
use watchdog::Watchdog;
use without_shell::without_shell;

pub struct Child<'a> {
    process: std::process::Child,
    stdin: Option<ChildStdin>,
    unsent: &'a [u8],
    pub stdout: Option<Pipe>,
    pub stderr: Option<Pipe>,
}

impl<'a> Child<'a> {
    pub fn start(command: Command, input: &'a [u8]) -> io::Result<Self> {
        // The shell still runs a script that has no `#!`, and gives its own error for a missing one.
        if let Some(direct) = without_shell(&command)
            && let Ok(child) = Self::spawn(direct, input)
        {
            return Ok(child);
        }
        Self::spawn(command, input)
    }

    fn spawn(mut command: Command, input: &'a [u8]) -> io::Result<Self> {
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let mut process = spawn_apart(&mut command)?;
        if let Some(pipe) = &process.stdin {
            rustix::io::ioctl_fionbio(pipe, true)?;
            if input.len() > PIPE_BYTES {
                widen_pipe(pipe, input.len());
            }
        }
        let mut child = Self {
            stdin: process.stdin.take(),
            unsent: input,
            stdout: process.stdout.take().map(Pipe::new).transpose()?,
            stderr: process.stderr.take().map(Pipe::new).transpose()?,
            process,
        };
        child.feed();
        Ok(child)
    }

    /// Sends as much of the input as the pipe takes.
    pub fn feed(&mut self) {
        let Some(pipe) = &mut self.stdin else { return };
        match pipe.write(self.unsent) {
            Ok(count) if count < self.unsent.len() => self.unsent = &self.unsent[count..],
            Err(error)
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => self.stdin = None,
        }
    }

    pub fn try_wait(&mut self) -> Option<ExitStatus> {
        let status = self.process.try_wait().ok()??;
        if let Some(code) = status.code() {
            return Some(ExitStatus::Exited(code));
        }
        let signal = status.signal().unwrap_or_default();
        let cause = format!("it was killed by signal {signal}");
        Some(ExitStatus::Failed(cause))
    }

    pub fn ask_to_end(&mut self) {
        self.signal(Signal::TERM);
    }

    pub fn kill(&mut self) {
        self.signal(Signal::KILL);
    }

    fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.process), signal).ok();
    }

    /// Lets the process go on after we have gone.
    pub fn hand_over(&mut self) -> io::Result<()> {
        if let Some(stdin) = self.stdin.take() {
            keeper::send_later(stdin, self.unsent)?;
        }
        let outputs = self.stdout.take().into_iter().chain(self.stderr.take());
        outputs.map(|pipe| pipe.0).try_for_each(keeper::discard)
    }

    fn pipes(&self) -> impl Iterator<Item = PollFd<'_>> {
        let outputs = self.stdout.iter().chain(&self.stderr);
        self.stdin
            .iter()
            .map(|pipe| PollFd::new(pipe, PollFlags::OUT))
            .chain(outputs.map(|pipe| PollFd::new(&pipe.0, PollFlags::IN)))
    }
}

pub struct Pipe(PipeReader);

impl Pipe {
    fn new(pipe: impl Into<OwnedFd>) -> io::Result<Self> {
        let pipe = PipeReader::from(pipe.into());
        rustix::io::ioctl_fionbio(&pipe, true)?;
        Ok(Self(pipe))
    }

    /// Adds what has arrived to `bytes`. Returns whether more may come.
    pub fn read_ready(&mut self, bytes: &mut Vec<u8>) -> bool {
        match (&self.0).take(READ_BYTES as u64).read_to_end(bytes) {
            Ok(count) => count == READ_BYTES,
            Err(error) => error.kind() == ErrorKind::WouldBlock,
        }
    }
}

pub struct Waiter {
    /// Becomes readable when a child exits.
    child_exits: &'static UnixStream,
    watchdog: Watchdog,
}

impl Waiter {
    pub fn new() -> Result<Self, &'static io::Error> {
        // A handler belongs to the whole process and cannot be taken back, so it is set once.
        static CHILD_EXITS: LazyLock<io::Result<UnixStream>> = LazyLock::new(|| {
            let (receiver, sender) = UnixStream::pair()?;
            signal_hook::low_level::pipe::register(signal_hook::consts::SIGCHLD, sender)?;
            Ok(receiver)
        });
        Ok(Self {
            child_exits: CHILD_EXITS.as_ref()?,
            watchdog: Watchdog::new(),
        })
    }

    /// Sleeps until a process needs attention, or until `wake_at`.
    pub fn wait<'a>(
        &mut self,
        children: impl Iterator<Item = &'a Child<'a>> + Clone,
        wake_at: Instant,
    ) {
        let groups = children.clone().map(|child| child.process.id());
        let watch_at = self.watchdog.cover(groups);
        let wake_at = watch_at.unwrap_or(wake_at).min(wake_at);
        let mut watched = vec![PollFd::new(self.child_exits, PollFlags::IN)];
        watched.extend(children.flat_map(Child::pipes));
        let timeout = wake_at.saturating_duration_since(Instant::now());
        if poll(&mut watched, timeout.try_into().ok().as_ref()).is_ok()
            && !watched[0].revents().is_empty()
        {
            // Each byte stands for a signal. Any that are left only wake the next wait.
            let _count = self.child_exits.read(&mut [0; 256]);
        }
        parent::terminate_if_gone();
    }
}
