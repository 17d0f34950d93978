//! Runs processes side by side on one thread, each with an input, a deadline and a process group.

use super::{Job, LARGE_BYTES, spawn_apart, widen_pipe};
use crate::claude::{ExitStatus, ProcessOutput};
use crate::limits;
use rustix::event::{PollFd, PollFlags, poll};
use rustix::process::{Pid, Signal, kill_process_group};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use std::io::{self, ErrorKind, PipeReader, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};

/// Keeps three pipes for each within the 256 open files that macOS allows by default.
const AT_ONCE: usize = 64;
/// How long Claude Code listens to a child that outlives its hook and keeps the pipe.
const LINGER: Duration = Duration::from_millis(500);
/// Between `SIGTERM` and `SIGKILL`.
const GRACE: Duration = Duration::from_millis(500);
/// Quick hooks end before anyone could kill us, and should not pay for a watchdog.
const WATCH_AFTER: Duration = Duration::from_millis(15);

/// The results are in the order of the jobs.
pub fn run_all(jobs: Vec<Job>) -> Vec<ProcessOutput> {
    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    let mut queue = jobs.into_iter().enumerate();
    let mut running: Vec<(usize, Running)> = Vec::new();
    let mut watchdog = Watchdog::new();
    loop {
        while let Some((index, job)) = (running.len() < AT_ONCE).then(|| queue.next()).flatten() {
            match Running::start(job) {
                Ok(job) => running.push((index, job)),
                Err(error) => {
                    let ending = ExitStatus::Failed(format!("it could not start: {error}"));
                    results[index] = Some(ProcessOutput::without_output(ending, Duration::ZERO));
                }
            }
        }
        if running.is_empty() {
            return results.into_iter().flatten().collect();
        }
        let watch_at = watchdog.cover(&mut running);
        let wake_at = running
            .iter()
            .map(|(_, job)| job.deadline)
            .chain(watch_at)
            .min();
        wait(
            &running,
            wake_at.map_or(Duration::ZERO, |at| {
                at.saturating_duration_since(Instant::now())
            }),
        );
        running.retain_mut(|(index, job)| {
            results[*index] = job.advance();
            results[*index].is_none()
        });
    }
}

struct Signals {
    wakeups: UnixStream,
    stop: Arc<AtomicUsize>,
}

static SIGNALS: LazyLock<io::Result<Signals>> = LazyLock::new(|| {
    let (wakeups, sender) = UnixStream::pair()?;
    let stop = Arc::new(AtomicUsize::new(0));
    for signal in [SIGTERM, SIGINT, SIGHUP] {
        signal_hook::flag::register_usize(signal, stop.clone(), signal as usize)?;
    }
    signal_hook::low_level::pipe::register(SIGCHLD, sender)?;
    Ok(Signals { wakeups, stop })
});

fn wait(running: &[(usize, Running)], longest: Duration) {
    let Ok(signals) = &*SIGNALS else { return };
    let mut watched = vec![PollFd::new(&signals.wakeups, PollFlags::IN)];
    for (_, job) in running {
        watched.extend(
            job.stdin
                .iter()
                .map(|pipe| PollFd::new(pipe, PollFlags::OUT)),
        );
        watched.extend(
            job.outputs
                .iter()
                .flat_map(|output| &output.pipe)
                .map(|pipe| PollFd::new(pipe, PollFlags::IN)),
        );
    }
    // A signal interrupts the wait. The cap covers one that lands just before it.
    let longest = longest.min(Duration::from_millis(200)).try_into().ok();
    if poll(&mut watched, longest.as_ref()).is_ok() && !watched[0].revents().is_empty() {
        let _wakeups = (&signals.wakeups).read(&mut [0; 256]);
    }
    if let signal @ 1.. = signals.stop.load(Ordering::Relaxed) {
        running.iter().for_each(|(_, job)| job.signal(Signal::KILL));
        std::process::exit(128 + signal as i32);
    }
}

struct Output {
    pipe: Option<PipeReader>,
    bytes: Vec<u8>,
    is_cut: bool,
}

impl Output {
    fn of(pipe: Option<impl Into<OwnedFd>>) -> io::Result<Self> {
        let pipe = pipe.map(|pipe| PipeReader::from(pipe.into()));
        pipe.iter()
            .try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
        Ok(Self {
            pipe,
            bytes: Vec::new(),
            is_cut: false,
        })
    }

    /// Takes a bounded amount each time, so that a flood cannot starve the deadlines.
    fn drain(&mut self, limit: usize) {
        const TURN: u64 = 256 * 1024;
        let Some(pipe) = &mut self.pipe else { return };
        match pipe.take(TURN).read_to_end(&mut self.bytes) {
            Ok(count) if count as u64 == TURN => {}
            Err(error) if error.kind() == ErrorKind::WouldBlock => {}
            _ => self.pipe = None,
        }
        self.is_cut |= self.bytes.len() > limit;
        self.bytes.truncate(limit);
    }
}

struct Running<'a> {
    child: Child,
    stdin: Option<ChildStdin>,
    unsent: &'a [u8],
    outputs: [Output; 2],
    output_limit: usize,
    started: Instant,
    deadline: Instant,
    exit: Option<std::process::ExitStatus>,
    is_overdue: bool,
    is_watched: bool,
}

impl<'a> Running<'a> {
    fn start(mut job: Job<'a>) -> io::Result<Self> {
        SIGNALS
            .as_ref()
            .map_err(|error| io::Error::from(error.kind()))?;
        let started = Instant::now();
        let mut child = spawn_apart(
            job.command
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .stderr(Stdio::piped()),
        )?;
        let stdin = child.stdin.take();
        stdin
            .iter()
            .try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))?;
        stdin
            .iter()
            .filter(|_| job.input.len() > LARGE_BYTES)
            .for_each(|pipe| widen_pipe(pipe, job.input.len()));
        let mut running = Self {
            outputs: [
                Output::of(child.stdout.take())?,
                Output::of(child.stderr.take())?,
            ],
            child,
            stdin,
            unsent: job.input,
            output_limit: limits::HOOK_OUTPUT_BYTES + 2 * job.input.len(),
            started,
            deadline: started + job.timeout,
            exit: None,
            is_overdue: false,
            is_watched: false,
        };
        running.feed();
        Ok(running)
    }

    fn feed(&mut self) {
        match self.stdin.as_mut().map(|pipe| pipe.write(self.unsent)) {
            Some(Ok(count)) if count < self.unsent.len() => self.unsent = &self.unsent[count..],
            Some(Err(error))
                if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
            _ => self.stdin = None,
        }
    }

    fn advance(&mut self) -> Option<ProcessOutput> {
        self.feed();
        let now = Instant::now();
        if self.exit.is_none() {
            self.exit = self.child.try_wait().ok().flatten();
            if self.exit.is_some() && !self.is_overdue {
                self.deadline = now + LINGER;
            }
        }
        let had_a_line =
            self.outputs[0].bytes.contains(&b'\n') || self.outputs[0].bytes.len() > 256;
        self.outputs
            .iter_mut()
            .for_each(|output| output.drain(self.output_limit));

        let is_quiet = self.outputs.iter().all(|output| output.pipe.is_none());
        let is_late = now >= self.deadline;
        let ending = match self.exit {
            _ if self.is_overdue && (is_late || self.exit.is_some() && is_quiet) => {
                self.signal(Signal::KILL);
                ExitStatus::TimedOut
            }
            Some(status) if is_quiet || is_late => match status.code() {
                Some(code) => ExitStatus::Exited(code),
                None => ExitStatus::Failed(format!(
                    "it was killed by signal {}",
                    status.signal().unwrap_or_default()
                )),
            },
            None if is_late => {
                self.signal(Signal::TERM);
                (self.is_overdue, self.deadline) = (true, now + GRACE);
                return None;
            }
            None if !had_a_line && announces_async(&self.outputs[0].bytes) => {
                ExitStatus::Backgrounded
            }
            _ => return None,
        };
        let [stdout, stderr] = self
            .outputs
            .each_mut()
            .map(|output| std::mem::take(&mut output.bytes));
        Some(ProcessOutput {
            ending,
            stdout,
            stderr,
            is_cut: self.outputs[0].is_cut,
            took: now - self.started,
        })
    }

    fn signal(&self, signal: Signal) {
        kill_process_group(Pid::from_child(&self.child), signal).ok();
    }
}

fn announces_async(stdout: &[u8]) -> bool {
    let first_line = memchr::memchr(b'\n', stdout)
        .filter(|end| *end <= 256)
        .map(|end| &stdout[..end]);
    first_line
        .and_then(|line| serde_json::from_slice::<serde_json::Value>(line).ok())
        .is_some_and(|line| line["async"] == true)
}

/// Kills the hooks if we are killed outright, which no handler of ours would see.
struct Watchdog {
    due: Instant,
    shell: Option<Child>,
}

impl Watchdog {
    fn new() -> Self {
        Self {
            due: Instant::now() + WATCH_AFTER,
            shell: None,
        }
    }

    /// Returns when to call again, if it is too early.
    fn cover(&mut self, running: &mut [(usize, Running)]) -> Option<Instant> {
        if Instant::now() < self.due {
            return Some(self.due);
        }
        if self.shell.is_none() {
            let mut shell = Command::new("/bin/sh");
            shell.args([
                "-c",
                r#"g=; while read -r p; do g="$g -$p"; done; kill -9 $g"#,
            ]);
            self.shell = spawn_apart(
                shell
                    .stdin(Stdio::piped())
                    .stdout(Stdio::null())
                    .stderr(Stdio::null()),
            )
            .ok();
        }
        let groups = self.shell.as_mut()?.stdin.as_mut()?;
        for (_, job) in running.iter_mut().filter(|(_, job)| !job.is_watched) {
            job.is_watched = groups
                .write_all(format!("{}\n", job.child.id()).as_bytes())
                .is_ok();
        }
        None
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell {
            shell.kill().and_then(|()| shell.wait()).ok();
        }
    }
}
