//! A session's private folder, outside the repository: its hooks, its memory and its transcript.

use super::SessionState;
use crate::hosts::{EventEnvelope, Role};
use crate::json::parse_wire;
use crate::places::{self, Scope};
use crate::platform;
use crate::tables::HostTable;
use std::fs::{self, File};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXPIRY: Duration = Duration::from_secs(14 * 24 * 3600);

pub struct Session {
    pub id: String,
    pub folder: PathBuf,
    /// The session before this one in the same host run, if this one keeps its hooks.
    pub predecessor: Option<PathBuf>,
    scope: Scope,
    file: Option<File>,
    is_held: bool,
    memory: SessionState,
}

/// Names the session that a host process, or a subagent, belongs to.
struct Pointer(PathBuf);

impl Pointer {
    fn from(host: &HostTable, scope: Scope, name: &str) -> Self {
        Self(
            places::state_folder()
                .join("pointers")
                .join(places::digest(format!("{}\0{scope:?}\0{name}", host.id))),
        )
    }

    fn follow(&self) -> Option<(PathBuf, String)> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    fn aim(&self, target: &(PathBuf, String)) {
        serde_json::to_vec(target)
            .map(|bytes| platform::write_private(&self.0, &bytes))
            .ok();
    }
}

impl Session {
    pub fn join(host: &HostTable, scope: Scope, envelope: &EventEnvelope) -> Self {
        let key = format!(
            "{}\0{}\0{}",
            host.id,
            envelope.session_id,
            envelope.project.display()
        );
        let mut own = (
            places::state_folder()
                .join("sessions")
                .join(places::digest(key)),
            envelope.session_id.clone(),
        );
        let of_process = || Pointer::from(host, scope, &platform::parent_id().to_string());
        let predecessor = (envelope.role == Role::Restarts)
            .then(|| of_process().follow())
            .flatten();
        match envelope.role {
            Role::Starts | Role::Restarts | Role::Spawns => of_process().aim(&own),
            Role::Subagent => {
                let of_subagent = Pointer::from(host, scope, &envelope.session_id);
                let first_sight = || {
                    of_process()
                        .follow()
                        .inspect(|parent| of_subagent.aim(parent))
                };
                own = of_subagent.follow().or_else(first_sight).unwrap_or(own);
            }
            Role::Ordinary => {}
        }
        Self {
            predecessor: predecessor.map(|(folder, _)| folder),
            ..Self::open(own.0, own.1, scope)
        }
    }

    pub fn open(folder: PathBuf, id: String, scope: Scope) -> Self {
        let file = platform::open_private(
            &own_file(&folder, scope, "memory"),
            File::options().read(true).write(true),
        )
        .ok();
        Self {
            id,
            folder,
            predecessor: None,
            scope,
            file,
            is_held: false,
            memory: SessionState::default(),
        }
    }

    pub fn hooks_file(&self, folder: &Path) -> PathBuf {
        own_file(
            folder,
            self.scope,
            concat!(env!("CARGO_PKG_VERSION"), ".hooks"),
        )
    }

    /// Makes the session's other events wait until this process ends.
    pub fn hold(&mut self) {
        self.is_held = self.file.as_ref().is_some_and(|file| file.lock().is_ok());
    }

    /// Whether the last change reached the disk. If not, it lasts only for this call.
    pub fn is_lasting(&self) -> bool {
        self.file.is_some()
    }

    pub fn update<T>(&mut self, change: impl FnOnce(&mut SessionState) -> T) -> T {
        let Some(mut file) = self.file.take() else {
            return change(&mut self.memory);
        };
        if !self.is_held {
            file.lock().ok();
        }
        let mut stored = Vec::with_capacity(1024);
        file.rewind()
            .and_then(|()| (&file).take(u64::MAX).read_to_end(&mut stored))
            .ok();
        self.memory = parse_wire(&stored).unwrap_or_default();
        let result = change(&mut self.memory);

        let bytes = serde_json::to_vec(&self.memory).expect("memory is plain data");
        let mut save = || {
            file.rewind()
                .and_then(|()| file.write_all(&bytes))
                .and_then(|()| file.set_len(bytes.len() as u64))
        };
        if bytes == stored || save().is_ok() {
            if !self.is_held {
                file.unlock().ok();
            }
            self.file = Some(file);
        }
        result
    }
}

/// The two scopes' entries share a session's folder.
fn own_file(folder: &Path, scope: Scope, ending: &str) -> PathBuf {
    folder.join(format!("{scope:?}.{ending}").to_lowercase())
}

pub fn remove_expired() {
    let is_old = |path: &Path| {
        path.symlink_metadata()
            .and_then(|about| about.modified())
            .is_ok_and(|at| at.elapsed().is_ok_and(|age| age > EXPIRY))
    };
    let children = |folder: &Path| {
        folder
            .read_dir()
            .into_iter()
            .flatten()
            .flatten()
            .map(|entry| entry.path())
    };
    let state = places::state_folder();
    for session in children(&state.join("sessions"))
        .filter(|session| is_old(session) && children(session).all(|file| is_old(&file)))
    {
        fs::remove_dir_all(session).ok();
    }
    for pointer in children(&state.join("pointers")).filter(|pointer| is_old(pointer)) {
        fs::remove_file(pointer).ok();
    }
}
