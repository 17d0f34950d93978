//! A session's private folder, outside the repository: its hooks, its state and its transcript.

use super::SessionState;
use crate::host::{self, EventEnvelope, Role};
use crate::json::parse_wire;
use crate::places::{self, Scope};
use crate::sys::{self, HostProcess};
use crate::tables::HostTable;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXPIRY: Duration = Duration::from_secs(14 * 24 * 3600);
const SESSIONS: &str = "sessions";
const POINTERS: &str = "pointers";

/// Which session an event belongs to.
#[derive(Clone, Serialize, Deserialize)]
pub struct SessionPlace {
    pub id: String,
    /// The state folder that holds it.
    pub state_folder: PathBuf,
    pub folder: PathBuf,
    pub project: PathBuf,
    /// Where the host was started. A subagent may work elsewhere.
    pub cwd: PathBuf,
}

pub struct Session {
    pub place: SessionPlace,
    /// The folder of the session before this one in the same host run, if this one keeps its hooks.
    pub predecessor: Option<PathBuf>,
    scope: Scope,
    file: Option<File>,
    is_held: bool,
    state: SessionState,
}

impl std::ops::Deref for Session {
    type Target = SessionPlace;

    fn deref(&self) -> &SessionPlace {
        &self.place
    }
}

/// A file that names the session of a host process, or of a subagent.
struct Pointer(PathBuf);

impl Pointer {
    fn named(state_folder: &Path, host: &HostTable, scope: Scope, name: &str) -> Self {
        let name = places::digest(format!("{}\0{scope:?}\0{name}", host.id));
        Self(state_folder.join(POINTERS).join(name))
    }

    fn of_host_process(state_folder: &Path, host: &HostTable, scope: Scope) -> Option<Self> {
        let id = HostProcess::find()?.id.to_string();
        Some(Self::named(state_folder, host, scope, &id))
    }

    fn follow(&self) -> Option<SessionPlace> {
        serde_json::from_slice(&fs::read(&self.0).ok()?).ok()
    }

    fn aim(&self, target: &SessionPlace) {
        if let Ok(bytes) = serde_json::to_vec(target) {
            sys::write_private(&self.0, &bytes).ok();
        }
    }
}

impl Session {
    pub fn join(host: &HostTable, scope: Scope, envelope: &EventEnvelope) -> Self {
        let state_folder = writable_state_folder(host);
        let name = places::digest(format!("{}\0{}", host.id, envelope.session_id));
        let name = format!("{}{name}", prefix_for(host, &envelope.project));
        let mut place = SessionPlace {
            id: envelope.session_id.clone(),
            folder: state_folder.join(SESSIONS).join(name),
            state_folder: state_folder.clone(),
            project: envelope.project.clone(),
            cwd: envelope.cwd.clone(),
        };

        let mut predecessor = None;
        match envelope.role {
            Role::Ordinary => {}
            Role::Starts | Role::Restarts | Role::Spawns => {
                if let Some(pointer) = Pointer::of_host_process(&state_folder, host, scope) {
                    if envelope.role == Role::Restarts {
                        predecessor = pointer.follow().map(|earlier| earlier.folder);
                    }
                    pointer.aim(&place);
                }
            }
            Role::Subagent => {
                let own = Pointer::named(&state_folder, host, scope, &envelope.session_id);
                if let Some(parent) = own.follow() {
                    place = parent;
                } else if let Some(pointer) = Pointer::of_host_process(&state_folder, host, scope)
                    && let Some(parent) = pointer.follow()
                {
                    own.aim(&parent);
                    place = parent;
                }
            }
        }
        Self {
            predecessor,
            ..Self::open(place, scope)
        }
    }

    pub fn open(place: SessionPlace, scope: Scope) -> Self {
        let path = own_file(&place.folder, scope, "memory");
        Self {
            file: sys::open_private(&path, File::options().read(true).write(true)).ok(),
            place,
            predecessor: None,
            scope,
            is_held: false,
            state: SessionState::default(),
        }
    }

    pub fn hooks_file(&self, folder: &Path) -> PathBuf {
        own_file(folder, self.scope, "hooks")
    }

    pub fn file(&self, ending: &str) -> PathBuf {
        own_file(&self.folder, self.scope, ending)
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
            return change(&mut self.state);
        };
        if !self.is_held {
            file.lock().ok();
        }
        let stored = read_all(&mut file).unwrap_or_default();
        self.state = parse_wire(&stored).unwrap_or_default();
        let result = change(&mut self.state);

        let bytes = serde_json::to_vec(&self.state).expect("the state is plain data");
        if bytes == stored || overwrite(&mut file, &bytes).is_ok() {
            if !self.is_held {
                file.unlock().ok();
            }
            self.file = Some(file);
        }
        result
    }
}

fn read_all(file: &mut File) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(1024);
    file.rewind()?;
    // Through `take`, the read skips two system calls that ask for the size.
    file.take(u64::MAX).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn overwrite(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.rewind()?;
    file.write_all(bytes)?;
    file.set_len(bytes.len() as u64)
}

/// The two scopes' entries share a session's folder.
fn own_file(folder: &Path, scope: Scope, ending: &str) -> PathBuf {
    folder.join(format!("{scope:?}.{ending}").to_lowercase())
}

fn prefix_for(host: &HostTable, project: &Path) -> String {
    format!("{}-{}-", host.id, places::digest_path(project))
}

/// A host's sandbox may make all of the home read-only, apart from the host's own folder.
/// Only opening a file tells: `access` does not know of every kind of sandbox.
fn writable_state_folder(host: &HostTable) -> PathBuf {
    let usual = places::state_folder();
    match sys::open_private(&usual.join("writable"), File::options().write(true)) {
        Err(error) if is_forbidden(&error) => host.state_folder(),
        _ => usual,
    }
}

fn is_forbidden(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem
    )
}

/// Every folder in which the bridge may have kept sessions and logs.
pub fn state_folders() -> Vec<PathBuf> {
    let mut folders = vec![places::state_folder()];
    if !places::is_rehearsal() {
        folders.extend(host::ALL.iter().map(|host| host.table().state_folder()));
    }
    folders
}

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn is_old(path: &Path) -> bool {
    let modified = path.symlink_metadata().and_then(|about| about.modified());
    modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > EXPIRY))
}

pub fn remove_expired() {
    for state_folder in state_folders() {
        for session in children(&state_folder.join(SESSIONS)) {
            if is_old(&session) && children(&session).all(|file| is_old(&file)) {
                fs::remove_dir_all(session).ok();
            }
        }
        for pointer in children(&state_folder.join(POINTERS)) {
            if is_old(&pointer) {
                fs::remove_file(pointer).ok();
            }
        }
    }
}

/// Removes these hosts' sessions in these projects. With no project, in all.
pub fn remove_sessions(hosts: &[&HostTable], projects: Option<&[&Path]>) {
    let mut prefixes = std::collections::HashSet::new();
    for host in hosts {
        for project in projects.unwrap_or_default() {
            prefixes.insert(prefix_for(host, project));
        }
    }
    for state_folder in state_folders() {
        for session in children(&state_folder.join(SESSIONS)) {
            let name = session.file_name().unwrap_or_default().to_string_lossy();
            let is_due = match name.rfind('-') {
                // Nothing says whose it is, and a running session reads its hooks again.
                None => true,
                Some(_) if projects.is_none() => hosts.iter().any(|host| name.starts_with(host.id)),
                Some(end) => prefixes.contains(&name[..=end]),
            };
            if is_due {
                fs::remove_dir_all(session).ok();
            }
        }
    }
}
