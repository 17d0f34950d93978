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
        for folder in folders {
            for host in host::ALL {
                let entries_file = host.entries_file(Target {
                    env,
                    project: folder,
                    scope,
                });
                files.extend(ours_beside(&entries_file));
                files.push(entries_file);
            }
        }
        files
    }

    /// Removes what a killed run left, also beside files that this plan does not change.
    pub fn clear_leftovers(&self) {
        for mut file in Self::footprint(&self.env, &self.project, self.scope) {
            if file.is_symlink() {
                file = paths::real(&file);
            }
            if staging::place_for(&file).symlink_metadata().is_ok() {
                let _lock = lock_repository(self);
                staging::clear(&file);
            }
        }
    }
}

/// The files that have our name, and those for which something is staged.
fn ours_beside(entries_file: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let Ok(listing) = entries_file.with_file_name("").read_dir() else {
        return files;
    };
    for entry in listing.flatten() {
        let path = entry.path();
        if path.extension() == Some(staging::EXTENSION.as_ref()) {
            files.push(path.with_extension(""));
        } else if path != entries_file && entry.file_name().to_string_lossy().starts_with(PROGRAM) {
            files.push(path);
        }
    }
    files
}
