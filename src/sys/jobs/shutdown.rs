//! Notices that the program must end: it got a signal, or the shell that started it has gone.

use rustix::event::{PollFd, PollFlags};
use signal_hook::consts::{SIGCHLD, SIGHUP, SIGINT, SIGTERM};
use signal_hook::{flag, low_level};
use std::io::{self, Read};
use std::os::unix::net::UnixStream;
use std::os::unix::process::parent_id;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, OnceLock, mpsc};
use std::time::Duration;

/// The longest that a lost parent, or a signal that interrupts no wait, goes unnoticed.
pub const CHECK_INTERVAL: Duration = Duration::from_millis(50);

pub struct Signals {
    child_exits: UnixStream,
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
        let (child_exits, sender) = UnixStream::pair()?;
        low_level::pipe::register(SIGCHLD, sender)?;
        let received = Arc::new(AtomicUsize::new(0));
        let is_idle = Arc::new(AtomicBool::new(false));
        for signal in [SIGTERM, SIGINT, SIGHUP] {
            flag::register_usize(signal, received.clone(), signal.unsigned_abs() as usize)?;
            flag::register_conditional_default(signal, is_idle.clone())?;
        }
        Ok(Self {
            child_exits,
            received,
            is_idle,
        })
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

    /// Becomes readable when a child exits.
    pub fn child_exits(&self) -> PollFd<'_> {
        PollFd::new(&self.child_exits, PollFlags::IN)
    }

    pub fn clear_child_exits(&self) {
        // Each byte stands for a signal. Any that are left only wake the next wait.
        let _count = (&self.child_exits).read(&mut [0; 256]);
    }
}

/// The process that started the bridge. A host's signal may reach only that shell.
///
/// It is polled, because Linux's parent-death signal also fires when one thread of a host ends.
#[derive(Clone, Copy)]
pub struct Parent(u32);

/// Like the signal handlers, this is a property of the whole process.
static PARENT: OnceLock<Parent> = OnceLock::new();

/// From now on, waiting for hooks ends if the process that started this one is gone.
pub fn end_with_parent() {
    PARENT.get_or_init(|| Parent(parent_id()));
}

impl Parent {
    /// `None` unless `end_with_parent` was called. An async hook's process must outlive its parent.
    pub fn current() -> Option<Self> {
        PARENT.get().copied()
    }

    pub fn terminate_if_gone(self) {
        if parent_id() != self.0 {
            low_level::raise(SIGTERM).ok();
        }
    }

    /// Watches from another thread during work that blocks.
    pub fn watch_during<T>(work: impl FnOnce() -> T) -> T {
        let Some(parent) = Self::current() else {
            return work();
        };
        let (_until_done, done) = mpsc::channel::<()>();
        std::thread::spawn(move || {
            while done.recv_timeout(CHECK_INTERVAL) == Err(mpsc::RecvTimeoutError::Timeout) {
                parent.terminate_if_gone();
            }
        });
        work()
    }
}
