//! Holds back Ctrl-C and `SIGTERM` while files are written, so that no project is left half done.

use crate::sys::OrLog;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

/// Dropping it lets a signal that has arrived take effect.
#[derive(Default)]
pub struct HeldSignals {
    /// The signal's number, or 0.
    received: Arc<AtomicUsize>,
    is_released: Arc<AtomicBool>,
}

impl HeldSignals {
    pub fn hold() -> Self {
        let held = Self::default();
        // Writing is safe without this: staging and the order of the steps allow for any kill.
        held.register().or_log("hold signals back");
        held
    }

    pub fn has_received(&self) -> bool {
        self.received.load(Ordering::SeqCst) != 0
    }

    /// `SIGHUP` is left alone, since a handler would undo `nohup`.
    fn register(&self) -> io::Result<()> {
        use signal_hook::consts::{SIGINT, SIGTERM};
        use signal_hook::flag;
        for signal in [SIGINT, SIGTERM] {
            // In this order, a second signal ends a write that hangs.
            flag::register_conditional_default(signal, self.is_released.clone())?;
            flag::register(signal, self.is_released.clone())?;
            let number = signal.unsigned_abs() as usize;
            flag::register_usize(signal, self.received.clone(), number)?;
        }
        Ok(())
    }
}

impl Drop for HeldSignals {
    fn drop(&mut self) {
        self.is_released.store(true, Ordering::SeqCst);
        if let Ok(signal @ 1..) = i32::try_from(self.received.load(Ordering::SeqCst)) {
            signal_hook::low_level::raise(signal).ok();
        }
    }
}
