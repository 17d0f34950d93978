//! The process that started the bridge. A host's signal may reach only that shell.
//!
//! It is polled, because Linux's parent-death signal also fires when one thread of a host ends.

use crate::sys::jobs::CHECK_INTERVAL;
use signal_hook::{consts::SIGTERM, low_level};
use std::os::unix::process::parent_id;
use std::sync::{OnceLock, mpsc};

/// Like the signal handlers, this is a property of the whole process. An async hook's process
/// must outlive its parent, and leaves it unset.
static PARENT: OnceLock<u32> = OnceLock::new();

/// From now on, waiting for hooks ends if the process that started this one is gone.
pub fn end_with_parent() {
    PARENT.get_or_init(parent_id);
}

pub fn terminate_if_gone() {
    if PARENT.get().is_some_and(|id| *id != parent_id()) {
        low_level::raise(SIGTERM).ok();
    }
}

/// Watches from another thread during work that blocks.
pub fn watch_parent_during<T>(work: impl FnOnce() -> T) -> T {
    if PARENT.get().is_none() {
        return work();
    }
    let (_until_done, done) = mpsc::channel::<()>();
    std::thread::spawn(move || {
        while done.recv_timeout(CHECK_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
            terminate_if_gone();
        }
    });
    work()
}
