//! Every file that any migration of a project may write, whichever hosts it is for.

use super::{lock_repository, staging};
use crate::claude::{Scope, Settings};
use crate::compat::{LocalGuards, ProjectConfig};
use crate::env::{Env, PROGRAM};
use crate::host::{self, Target};
use crate::migrate::Plan;
use crate::migrate::record::Record;
use crate::sys::{git, paths};
use crate::tables::CLAUDE;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

impl Plan {
    /// The files need not exist.
    pub fn footprint(env: &Env, project: &Path, scope: Scope) -> Vec<PathBuf> {
        let mut files = vec![
            Record::path(env, project, scope),
            ProjectConfig::personal_path(env, project, scope),
        ];
        let mut folders = vec![project];
        if scope == Scope::User {
            files.push(Settings::user_file(env));
        } else if scope == Scope::Project {
            let claude_folder = project.join(CLAUDE.files.folder);
            files.push(claude_folder.join(CLAUDE.files.shared));
            files.push(claude_folder.join(CLAUDE.files.local));
            files.push(ProjectConfig::shared_path(project));
            files.push(LocalGuards::path(env, project));
            folders.extend(git::root_of(project));
            folders.dedup();
        }
        // Every package has a file at the root, and each needs to know only its own and the root's.
        let is_package = folders.len() > 1;
        for folder in folders {
            for host in host::ALL {
                let entries_file = host.entries_file(Target {
                    env,
                    project: folder,
                    scope,
                });
                if is_package {
                    files.push(entries_file);
                } else {
                    files.extend(with_ours_beside(entries_file));
                }
            }
        }
        files
    }

    /// Removes what a killed run left, also beside files that this plan does not change.
    /// Returns the footprint that it went through.
    pub fn clear_leftovers(&self) -> Vec<PathBuf> {
        let footprint = Self::footprint(&self.env, &self.project, self.scope);
        for file in &footprint {
            let real = file.is_symlink().then(|| paths::real(file));
            let file = real.as_ref().unwrap_or(file);
            if staging::place_for(file).symlink_metadata().is_ok() {
                let _lock = lock_repository(self);
                staging::clear(file);
            }
        }
        footprint
    }
}

/// The file, those beside it that have our name, and those for which something is staged. Nothing
/// if there is no such folder.
fn with_ours_beside(entries_file: PathBuf) -> Vec<PathBuf> {
    let listing = match entries_file.with_file_name("").read_dir() {
        Ok(listing) => listing,
        Err(error) if error.kind() == ErrorKind::NotFound => return Vec::new(),
        Err(_) => return vec![entries_file],
    };
    let mut files = Vec::new();
    for entry in listing.flatten() {
        let path = entry.path();
        if path.extension() == Some(staging::EXTENSION.as_ref()) {
            files.push(path.with_extension(""));
        } else if path != entries_file && entry.file_name().to_string_lossy().starts_with(PROGRAM) {
            files.push(path);
        }
    }
    files.push(entries_file);
    files
}
