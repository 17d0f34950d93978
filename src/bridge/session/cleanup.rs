//! Removes sessions, which hold the settings' `env` and copies of conversations.

use super::place::{POINTERS, SESSIONS, prefix_for, state_folders};
use crate::env::Env;
use crate::sys::OrLog;
use crate::tables::HostTable;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

const EXPIRY: Duration = Duration::from_hours(14 * 24);

fn children(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    entries.map(|entry| entry.path())
}

fn is_old(path: &Path) -> bool {
    let modified = path.symlink_metadata().and_then(|about| about.modified());
    modified.is_ok_and(|at| at.elapsed().is_ok_and(|age| age > EXPIRY))
}

pub fn remove_expired(env: &Env) {
    for state_folder in state_folders(env) {
        for session in children(&state_folder.join(SESSIONS)) {
            if is_old(&session) && children(&session).all(|file| is_old(&file)) {
                fs::remove_dir_all(session).or_log("remove an expired session");
            }
        }
        for pointer in children(&state_folder.join(POINTERS)) {
            if is_old(&pointer) {
                fs::remove_file(pointer).or_log("remove an expired pointer");
            }
        }
    }
}

/// Removes these hosts' sessions in these projects. With `None`, in all projects.
pub fn remove_sessions(env: &Env, hosts: &[&HostTable], projects: Option<&[&Path]>) {
    let mut prefixes = HashSet::new();
    for host in hosts {
        for project in projects.unwrap_or_default() {
            prefixes.insert(prefix_for(host, project));
        }
    }
    for state_folder in state_folders(env) {
        for session in children(&state_folder.join(SESSIONS)) {
            let name = session.file_name().unwrap_or_default().to_string_lossy();
            let is_due = match name.rfind('-') {
                // Nothing says whose it is, and a running session reads its hooks again.
                None => true,
                Some(_) if projects.is_none() => hosts.iter().any(|it| name.starts_with(it.id)),
                Some(end) => prefixes.contains(&name[..=end]),
            };
            if is_due {
                fs::remove_dir_all(session).or_log("remove a session");
            }
        }
    }
}
