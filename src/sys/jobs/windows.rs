//! Each process has a job object, which ends its whole tree when we close it or die.
//!
//! Windows cannot wait for several anonymous pipes at once, so a thread reads each.

use super::READ_BYTES;
use crate::sys::host_process::system::{is_running, parent_of};
use crate::sys::windows::keep_own_streams;
use crate::sys::{DISCARD_SUBCOMMAND, ExitStatus, OrLog, PIPE_BYTES, spawn_apart};
use std::io::{self, PipeReader, PipeWriter, Read, Seek, Write};
use std::marker::PhantomData;
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, Receiver, TryRecvError};
use std::thread;
use std::time::{Duration, Instant};
use win32job::{ExtendedLimitInfo, Job};

const CREATE_SUSPENDED: u32 = 0x4;
/// What an anonymous pipe holds.
const SMALL_INPUT_BYTES: usize = 4096;
/// Looking for a process lists them all, which a quick call should not pay for.
const PARENT_INTERVAL: Duration = Duration::from_millis(500);
/// As for a `SIGTERM`.
const EXIT_WITHOUT_PARENT: i32 = 143;

pub struct Child<'a> {
    process: std::process::Child,
    /// `None` once the tree is killed.
    job: Option<Job>,
    pub stdout: Option<Pipe>,
    pub stderr: Option<Pipe>,
    input: PhantomData<&'a [u8]>,
}

impl<'a> Child<'a> {
    pub fn start(mut command: Command, input: &'a [u8]) -> io::Result<Self> {
        keep_own_streams();
        let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())?;
        let ((stdout, its_stdout), (stderr, its_stderr)) = (Pipe::new()?, Pipe::new()?);
        command.stdin(ready_input(input)?);
        command.stdout(its_stdout).stderr(its_stderr);
        // It must be in the job before it can start children of its own.
        let mut process = command.creation_flags(CREATE_SUSPENDED).spawn()?;
        let resumed = job
            .assign_process(process.as_raw_handle() as isize)
            .map_err(io::Error::from)
            .and_then(|()| process_wrap::std::resume_process(process.as_handle()));
        if let Err(error) = resumed {
            process.kill().or_log("kill a process that cannot start");
            return Err(error);
        }
        Ok(Self {
            process,
            job: Some(job),
            stdout: Some(stdout),
            stderr: Some(stderr),
            input: PhantomData,
        })
    }

    pub fn try_wait(&mut self) -> Option<ExitStatus> {
        let status = self.process.try_wait().ok()??;
        Some(match status.code() {
            // The system's own codes, as for a missing library, have the two top bits set.
            Some(code) if code.cast_unsigned() >> 28 != 0xC => ExitStatus::Exited(code),
            _ => ExitStatus::Failed(format!("it crashed, with {status}")),
        })
    }

    /// Windows has no way to ask.
    pub fn ask_to_end(&mut self) {
        self.kill();
    }

    pub fn kill(&mut self) {
        self.job = None;
    }

    /// Lets the process go on after we have gone. A print to a closed pipe would fail.
    pub fn hand_over(&mut self) -> io::Result<()> {
        for pipe in self.stdout.take().into_iter().chain(self.stderr.take()) {
            let mut keeper = Command::new(std::env::current_exe()?);
            keeper.arg(DISCARD_SUBCOMMAND).stdin(pipe.end);
            spawn_apart(keeper.stdout(Stdio::null()).stderr(Stdio::null()))?;
        }
        Ok(())
    }
}

impl Drop for Child<'_> {
    /// What a hook that was not killed has left running goes on, as in Claude Code.
    fn drop(&mut self) {
        if let Some(job) = &self.job {
            job.set_extended_limit_info(&ExtendedLimitInfo::new())
                .or_log("release a hook's children");
        }
    }
}

/// The whole input, so that no write can block, and a hook can read it after we have gone.
fn ready_input(input: &[u8]) -> io::Result<Stdio> {
    if input.len() < SMALL_INPUT_BYTES {
        let (reader, mut writer) = io::pipe()?;
        writer.write_all(input)?;
        return Ok(reader.into());
    }
    // No other process can open it, and it vanishes with its last handle.
    let mut file = tempfile::tempfile()?;
    file.write_all(input)?;
    file.rewind()?;
    Ok(file.into())
}

pub struct Pipe {
    end: PipeReader,
    chunks: Receiver<Vec<u8>>,
}

impl Pipe {
    /// Whatever arrives wakes the calling thread.
    fn new() -> io::Result<(Self, PipeWriter)> {
        let (end, writer) = io::pipe()?;
        let (sender, chunks) = mpsc::sync_channel(READ_BYTES / SMALL_INPUT_BYTES);
        let (mut reader, waiting) = (end.try_clone()?, thread::current());
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; PIPE_BYTES];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {
                waiting.unpark();
            }
            drop(sender);
            waiting.unpark();
        })?;
        Ok((Self { end, chunks }, writer))
    }

    /// Adds what has arrived to `bytes`. Returns whether more may come.
    pub fn read_ready(&mut self, bytes: &mut Vec<u8>) -> bool {
        let enough = bytes.len() + READ_BYTES;
        while bytes.len() < enough {
            match self.chunks.try_recv() {
                Ok(chunk) => bytes.extend(chunk),
                Err(error) => return error == TryRecvError::Empty,
            }
        }
        thread::current().unpark();
        true
    }
}

pub struct Waiter;

#[expect(
    clippy::unnecessary_wraps,
    clippy::unused_self,
    reason = "the same interface as on Unix"
)]
impl Waiter {
    pub fn new() -> Result<Self, &'static io::Error> {
        Ok(Self)
    }

    /// Sleeps until a process needs attention, or until `wake_at`.
    pub fn wait<'a>(
        &mut self,
        mut children: impl Iterator<Item = &'a Child<'a>>,
        wake_at: Instant,
    ) {
        if children.any(|child| child.stdout.is_none() && child.stderr.is_none()) {
            // A process ends a moment after its pipes, and nothing wakes us then.
            thread::sleep(Duration::from_millis(1));
        } else {
            thread::park_timeout(wake_at.saturating_duration_since(Instant::now()));
        }
    }
}

/// From now on, this process and its hooks end if the process that started it is gone.
pub fn end_with_parent() {
    let watcher = thread::Builder::new().spawn(|| {
        thread::sleep(PARENT_INTERVAL);
        let Some(parent) = parent_of(std::process::id()) else {
            return;
        };
        while is_running(parent) {
            thread::sleep(PARENT_INTERVAL);
        }
        std::process::exit(EXIT_WITHOUT_PARENT);
    });
    watcher.or_log("watch the parent process");
}

/// `end_with_parent` watches all the time.
pub fn watch_parent_during<T>(work: impl FnOnce() -> T) -> T {
    work()
}
