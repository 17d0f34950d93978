//! Finds the session that an event belongs to, and its folder.

use crate::claude::Scope;
use crate::env::{Env, PROGRAM};
use crate::host::{self, EventEnvelope, Role};
use crate::sys::{self, HostProcess, OrLog, digest, digest_path};
use crate::tables::HostTable;
use serde::{Deserialize, Serialize};
use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

pub(super) const SESSIONS: &str = "sessions";
pub(super) const POINTERS: &str = "pointers";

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

impl SessionPlace {
    /// The session that the event itself names.
    pub(super) fn own(state_folder: &Path, host: &HostTable, envelope: &EventEnvelope) -> Self {
        let name = prefix_for(host, &envelope.project) + &digest(&envelope.session_id);
        Self {
            id: envelope.session_id.clone(),
            folder: state_folder.join(SESSIONS).join(name),
            state_folder: state_folder.to_owned(),
            project: envelope.project.clone(),
            cwd: envelope.cwd.clone(),
        }
    }

    /// A subagent belongs to its parent's session. Also returns the folder of the session that
    /// this one takes over from, if any.
    pub(super) fn find(
        env: &Env,
        host: &HostTable,
        scope: Scope,
        envelope: &EventEnvelope,
    ) -> (Self, Option<PathBuf>) {
        let state_folder = writable_state_folder(env, host);
        let mut own = Self::own(&state_folder, host, envelope);
        let pointers = Pointers {
            folder: state_folder.join(POINTERS),
            host,
            scope,
        };
        if let Some(key) = &envelope.entry_key {
            own = pointers.first_place(own, key, envelope.role);
        }
        match envelope.role {
            Role::Ordinary => (own, None),
            Role::Subagent => (pointers.parent_of(&own.id).unwrap_or(own), None),
            Role::Starts | Role::Restarts | Role::Spawns => {
                let Some(process) = HostProcess::find() else {
                    return (own, None);
                };
                let entry_key = envelope.entry_key.as_deref().unwrap_or_default();
                let process = format!("{}{entry_key}", process.id);
                let mut predecessor = None;
                if envelope.role == Role::Restarts {
                    predecessor = pointers.follow(&process).map(|earlier| earlier.folder);
                }
                pointers.aim(&process, &own);
                (own, predecessor)
            }
        }
    }
}

/// Files that each name the session of a host process, of a subagent or of an entry.
struct Pointers<'a> {
    folder: PathBuf,
    host: &'a HostTable,
    scope: Scope,
}

impl Pointers<'_> {
    fn path(&self, name: &str) -> PathBuf {
        let key = format!("{}\0{:?}\0{name}", self.host.id, self.scope);
        self.folder.join(digest(key))
    }

    fn follow(&self, name: &str) -> Option<SessionPlace> {
        serde_json::from_slice(&fs::read(self.path(name)).ok()?).or_log("follow a pointer")
    }

    fn aim(&self, name: &str, target: &SessionPlace) {
        if let Some(bytes) = serde_json::to_vec(target).or_log("name a session") {
            sys::write_private(&self.path(name), &bytes).or_log("write a pointer");
        }
    }

    /// The place that this entry had when the session started, so that `git init` in a package does
    /// not change whose guards it runs.
    fn first_place(&self, now: SessionPlace, entry_key: &str, role: Role) -> SessionPlace {
        let name = format!("{} {entry_key}", now.id);
        if role != Role::Starts
            && let Some(first) = self.follow(&name)
        {
            return first;
        }
        self.aim(&name, &now);
        now
    }

    /// At first sight, the parent is the session that the host process last spawned from.
    fn parent_of(&self, subagent_id: &str) -> Option<SessionPlace> {
        if let Some(parent) = self.follow(subagent_id) {
            return Some(parent);
        }
        let parent = self.follow(&HostProcess::find()?.id.to_string())?;
        self.aim(subagent_id, &parent);
        Some(parent)
    }
}

/// How the folder names of a project's sessions start.
pub(super) fn prefix_for(host: &HostTable, project: &Path) -> String {
    format!("{}-{}-", host.id, digest_path(project))
}

/// A host's sandbox may make all of the home read-only, apart from the host's own folder.
/// Only opening a file tells: `access` does not know of every kind of sandbox.
fn writable_state_folder(env: &Env, host: &HostTable) -> PathBuf {
    let usual = env.state_folder();
    let probe = sys::open_private(&usual.join("writable"), File::options().write(true));
    match probe.map_err(|error| error.kind()) {
        Err(ErrorKind::PermissionDenied | ErrorKind::ReadOnlyFilesystem) => in_host_home(env, host),
        _ => usual,
    }
}

fn in_host_home(env: &Env, host: &HostTable) -> PathBuf {
    host.home(env).join(PROGRAM)
}

/// Every folder in which the bridge may have kept sessions and logs.
pub fn state_folders(env: &Env) -> Vec<PathBuf> {
    let mut folders = vec![env.state_folder()];
    folders.extend(host::tables().map(|host| in_host_home(env, host)));
    folders
}
