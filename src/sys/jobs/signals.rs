//! Notices that a signal asks the program to end.

use signal_hook::{consts, flag};
use std::io;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};

const ENDING: &[i32] = &[
    consts::SIGTERM,
    consts::SIGINT,
    #[cfg(unix)]
    consts::SIGHUP,
];

pub struct Signals {
    /// The signal that asked us to stop, or 0.
    received: Arc<AtomicUsize>,
    /// With no process to kill first, a signal ends the program at once.
    is_idle: Arc<AtomicBool>,
}

impl Signals {
    /// Holds back the signals that end the program, until `resume`.
    pub fn defer() -> Result<&'static Self, &'static io::Error> {
        // Handlers belong to the whole process and cannot be taken back, so they are set once.
        static HANDLERS: LazyLock<io::Result<Signals>> = LazyLock::new(Signals::register);
        let signals = HANDLERS.as_ref()?;
        signals.is_idle.store(false, Ordering::SeqCst);
        Ok(signals)
    }

    fn register() -> io::Result<Self> {
        let received = Arc::new(AtomicUsize::new(0));
        let is_idle = Arc::new(AtomicBool::new(false));
        for &signal in ENDING {
            flag::register_usize(signal, received.clone(), signal.unsigned_abs() as usize)?;
            flag::register_conditional_default(signal, is_idle.clone())?;
        }
        Ok(Self { received, is_idle })
    }

    /// Ends the program if a signal was held back.
    pub fn resume(&self) {
        self.is_idle.store(true, Ordering::SeqCst);
        if let Ok(signal @ 1..) = i32::try_from(self.received.load(Ordering::SeqCst)) {
            std::process::exit(128 + signal);
        }
    }

    pub fn is_stop_requested(&self) -> bool {
        self.received.load(Ordering::SeqCst) != 0
    }
}
