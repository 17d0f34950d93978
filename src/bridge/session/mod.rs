//! A session's private folder, outside the repository: its hooks, its state and its transcript.

mod cleanup;
mod place;

pub use cleanup::{remove_expired, remove_sessions};
pub use place::{SessionPlace, state_folders};

use crate::claude::Scope;
use crate::env::Env;
use crate::host::{EventEnvelope, Role, SessionState, Turn};
use crate::json::parse_wire;
use crate::sys::{self, HostProcess, OrLog};
use crate::tables::HostTable;
use std::cell::RefCell;
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// How long a first prompt waits for the start that it has overtaken.
const LONGEST_START_LAG: Duration = Duration::from_secs(1);
const MAX_PADDING: usize = 4096;

pub struct Session {
    pub place: SessionPlace,
    /// The folder of the session before this one in the same host run, if this one keeps its hooks.
    pub predecessor: Option<PathBuf>,
    scope: Scope,
    store: RefCell<StateStore>,
}

struct StateStore {
    /// `None` once the state cannot be written. It then lasts only for this call.
    file: Option<File>,
    /// The file stays locked until this process ends.
    is_held: bool,
    state: SessionState,
}

impl Session {
    pub fn join(env: &Env, host: &HostTable, scope: Scope, envelope: &EventEnvelope) -> Self {
        let (place, predecessor) = SessionPlace::find(env, host, scope, envelope);
        Self {
            predecessor,
            ..Self::open(place, scope)
        }
    }

    pub fn open(place: SessionPlace, scope: Scope) -> Self {
        let path = scope_file(&place.folder, scope, "memory");
        let file = sys::open_private(&path, File::options().read(true).write(true));
        Self {
            place,
            predecessor: None,
            scope,
            store: RefCell::new(StateStore {
                file: file.or_log("open the session's state"),
                is_held: false,
                state: SessionState::default(),
            }),
        }
    }

    pub fn hooks_file(&self, folder: &Path) -> PathBuf {
        scope_file(folder, self.scope, "hooks")
    }

    pub fn file(&self, ending: &str) -> PathBuf {
        scope_file(&self.place.folder, self.scope, ending)
    }

    /// Keeps the session's events in order where the host does not.
    pub fn take_turn(&self, envelope: &EventEnvelope) {
        if matches!(envelope.role, Role::Starts | Role::Restarts) {
            self.hold();
            self.update(|state| state.start_in(host_process_id()));
        } else if envelope.turn == Turn::HoldsOthers {
            self.hold();
        } else if envelope.turn == Turn::AwaitsStart {
            self.await_start();
        }
    }

    fn await_start(&self) {
        let (process, since) = (Some(host_process_id()), Instant::now());
        while self.update(|state| state.process) != process {
            if since.elapsed() > LONGEST_START_LAG || !self.is_lasting() {
                self.update(|state| state.go_on_without_start(host_process_id()));
                return;
            }
            std::thread::sleep(Duration::from_millis(4));
        }
    }

    /// Makes the session's other events wait until this process ends.
    fn hold(&self) {
        let mut store = self.store.borrow_mut();
        store.is_held = store.file.as_ref().is_some_and(|file| file.lock().is_ok());
    }

    /// Whether that scope's entries have served this session, for this project, in this run of the
    /// host. A file of entries does not show that: the host may reject it, or not trust it.
    pub fn is_served_by(&self, scope: Scope) -> bool {
        let process = self.update(|state| state.process);
        let other = Self::open(self.place.clone(), scope);
        other.update(|state| state.is_serving && state.process == process)
    }

    /// Whether the last change reached the disk.
    pub fn is_lasting(&self) -> bool {
        self.store.borrow().file.is_some()
    }

    /// Reads the state, changes it and writes it back, all under a lock.
    pub fn update<T>(&self, change: impl FnOnce(&mut SessionState) -> T) -> T {
        let store = &mut *self.store.borrow_mut();
        let Some(mut file) = store.file.take() else {
            return change(&mut store.state);
        };
        if !store.is_held {
            file.lock().or_log("lock the session's state");
        }
        let stored = read_all(&mut file).or_log("read the session's state");
        let stored = stored.unwrap_or_default();
        store.state = parse_wire(&stored).unwrap_or_default();
        let result = change(&mut store.state);
        store.state.forget_blank_stops();

        let mut bytes = serde_json::to_vec(&store.state).expect("the state is plain data");
        // Padding is cheaper than shortening the file, unless the state has shrunk by a lot.
        if (bytes.len()..bytes.len() + MAX_PADDING).contains(&stored.len()) {
            bytes.resize(stored.len(), b' ');
        }
        if bytes == stored
            || overwrite(&mut file, &bytes, stored.len())
                .or_log("write the state")
                .is_some()
        {
            if !store.is_held {
                file.unlock().or_log("unlock the session's state");
            }
            store.file = Some(file);
        }
        result
    }
}

/// For a program that stands in for a host and sends no start. `scopes` are those whose entries it
/// will start.
pub fn mark_started(
    state_folder: &Path,
    host: &HostTable,
    envelope: &EventEnvelope,
    scopes: &[Scope],
) {
    for scope in scopes {
        let session = Session::open(SessionPlace::own(state_folder, host, envelope), *scope);
        session.update(|state| {
            state.process = Some(std::process::id());
            state.is_serving = true;
        });
    }
}

/// 0 if the system does not tell.
fn host_process_id() -> u32 {
    HostProcess::find().map_or(0, |process| process.id)
}

fn read_all(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    file.rewind()?;
    // Through `take`, the read skips two system calls that ask for the size.
    file.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn overwrite(file: &mut File, bytes: &[u8], old_length: usize) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    if bytes.len() < old_length {
        file.set_len(bytes.len() as u64)?;
    }
    Ok(())
}

/// The scopes' entries share a session's folder.
fn scope_file(folder: &Path, scope: Scope, ending: &str) -> PathBuf {
    folder.join(format!("{scope:?}.{ending}").to_lowercase())
}
