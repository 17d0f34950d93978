//! Runs processes side by side on one thread, each with an input, a deadline and a process group.

mod keeper;
mod process;
pub(super) mod shutdown;
mod watchdog;

use super::Job;
use crate::sys::{ExitStatus, ProcessOutput};
use process::Process;
use rustix::event::poll;
use rustix::process::Signal;
use shutdown::{CHECK_INTERVAL, Parent, Signals};
use std::io;
use std::time::{Duration, Instant};
use watchdog::Watchdog;

/// Keeps three pipes for each within the 256 open files that macOS allows by default.
const AT_ONCE: usize = 64;

/// The results are in the order of the jobs.
pub fn run_all(jobs: Vec<Job>) -> Vec<ProcessOutput> {
    run_all_or_clean_up(jobs, || ())
}

/// Calls `clean_up` if a signal is about to end the program, since no destructor runs then.
pub fn run_all_or_clean_up(jobs: Vec<Job>, clean_up: impl FnOnce()) -> Vec<ProcessOutput> {
    if jobs.is_empty() {
        return Vec::new();
    }
    let signals = match Signals::defer() {
        Ok(signals) => signals,
        Err(error) => return jobs.iter().map(|_| not_started(error)).collect(),
    };
    let parent = Parent::current();
    let mut watchdog = Watchdog::new();
    let mut results: Vec<_> = jobs.iter().map(|_| None).collect();
    let mut queue = jobs.into_iter().enumerate();
    let mut running = Vec::new();
    loop {
        while running.len() < AT_ONCE
            && let Some((index, job)) = queue.next()
        {
            match Process::start(job) {
                Ok(process) => running.push((index, process)),
                Err(error) => results[index] = Some(not_started(&error)),
            }
        }
        if running.is_empty() {
            break;
        }
        let watch_at = watchdog.cover(running.iter().map(|(_, process)| process.id()));
        wait(signals, &running, watch_at);
        if let Some(parent) = parent {
            parent.terminate_if_gone();
        }
        if signals.is_stop_requested() {
            for (_, process) in &running {
                process.signal(Signal::KILL);
            }
            break;
        }
        running.retain_mut(|(index, process)| {
            results[*index] = process.advance();
            results[*index].is_none()
        });
    }
    drop(watchdog);
    if signals.is_stop_requested() {
        clean_up();
    }
    signals.resume();
    results.into_iter().flatten().collect()
}

fn not_started(error: &io::Error) -> ProcessOutput {
    let status = ExitStatus::Failed(format!("it could not start: {error}"));
    ProcessOutput::without_output(status, Duration::ZERO)
}

/// Sleeps until a process needs attention, or until `wake_at`.
fn wait(signals: &Signals, running: &[(usize, Process)], wake_at: Option<Instant>) {
    let now = Instant::now();
    let mut wake_at = wake_at.unwrap_or(now + CHECK_INTERVAL);
    let mut watched = vec![signals.child_exits()];
    for (_, process) in running {
        wake_at = wake_at.min(process.deadline());
        watched.extend(process.pipes());
    }
    let timeout = wake_at.saturating_duration_since(now).try_into().ok();
    if poll(&mut watched, timeout.as_ref()).is_ok() && !watched[0].revents().is_empty() {
        signals.clear_child_exits();
    }
}
