//! Finds the projects under a folder.

use crate::tables::CLAUDE;
use crate::{hosts, places};
use ignore::{WalkBuilder, WalkState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Folders with Claude settings or with entries of ours, in order, and folders that could not be searched.
pub fn projects_under(root: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let tool_folders: Vec<_> = hosts::ALL
        .iter()
        .map(|host| host.table().files.home)
        .chain([CLAUDE.files.folder])
        .collect();
    let tool_homes: Vec<_> = hosts::ALL
        .iter()
        .map(|host| host.table().home())
        .chain([places::claude_home()])
        .collect();
    // The tools' own folders hold their worktree copies and plugins.
    let is_searched = move |entry: &ignore::DirEntry| {
        let name = entry.file_name();
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && ![".git", "node_modules"]
                .iter()
                .chain(&tool_folders)
                .any(|skipped| name == *skipped)
            && !tool_homes.iter().any(|home| home == entry.path())
    };
    let is_project = |folder: &Path| {
        let has_entries = || {
            hosts::ALL
                .iter()
                .any(|host| folder.join(host.table().files.entries).exists())
        };
        (places::has_claude_settings(folder) || has_entries()) && !places::is_home(folder)
    };

    let found = Mutex::new((Vec::new(), Vec::new()));
    WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .filter_entry(is_searched)
        .build_parallel()
        .run(|| {
            Box::new(|entry| {
                let found = || found.lock().expect("no walker panics");
                match entry {
                    Ok(entry) if is_project(entry.path()) => found().0.push(entry.into_path()),
                    Err(error) if error.is_io() => found().1.push(error.to_string()),
                    _ => {}
                }
                WalkState::Continue
            })
        });
    let (mut projects, mut problems) = found.into_inner().expect("no walker panics");
    projects.sort();
    problems.sort();
    (projects, problems)
}
