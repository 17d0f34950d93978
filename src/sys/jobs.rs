//! Runs processes side by side, each with an input and a deadline for its whole tree.
//!
//! The rules are here and in `process.rs`. `system` starts, feeds, awaits and kills.

mod process;
mod signals;
#[cfg_attr(unix, path = "jobs/unix/mod.rs")]
#[cfg_attr(windows, path = "jobs/windows.rs")]
mod system;

pub use system::end_with_parent;
pub(super) use system::watch_parent_during;

use super::Job;
use crate::sys::{ExitStatus, ProcessOutput};
use process::Process;
use signals::Signals;
use std::io;
use std::time::{Duration, Instant};
use system::Waiter;

/// Keeps three pipes for each within the 256 open files that macOS allows by default.
const AT_ONCE: usize = 64;
/// The longest that a lost parent, or a signal that interrupts no wait, goes unnoticed.
const CHECK_INTERVAL: Duration = Duration::from_millis(50);
/// The most that is read at a time, so that a flood cannot starve the deadlines.
const READ_BYTES: usize = 256 * 1024;

/// The results are in the order of the jobs.
pub fn run_all(jobs: Vec<Job>) -> Vec<ProcessOutput> {
    run_all_or_clean_up(jobs, || ())
}

/// Calls `clean_up` if a signal is about to end the program, since no destructor runs then.
pub fn run_all_or_clean_up(jobs: Vec<Job>, clean_up: impl FnOnce()) -> Vec<ProcessOutput> {
    if jobs.is_empty() {
        return Vec::new();
    }
    let prepared = Waiter::new().and_then(|waiter| Ok((waiter, Signals::defer()?)));
    let (mut waiter, signals) = match prepared {
        Ok(prepared) => prepared,
        Err(error) => return jobs.iter().map(|_| not_started(error)).collect(),
    };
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
        let deadlines = running.iter().map(|(_, process)| process.deadline());
        let Some(deadline) = deadlines.min() else {
            break;
        };
        waiter.wait(
            running.iter().map(|(_, process)| &process.child),
            deadline.min(Instant::now() + CHECK_INTERVAL),
        );
        if signals.is_stop_requested() {
            for (_, process) in &mut running {
                process.child.kill();
            }
            break;
        }
        running.retain_mut(|(index, process)| {
            results[*index] = process.advance();
            results[*index].is_none()
        });
    }
    #[cfg(unix)]
    drop(waiter);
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
