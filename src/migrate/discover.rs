//! Finds the projects under a folder.

use crate::claude::has_settings;
use crate::env::Env;
use crate::host;
use crate::tables::CLAUDE;
use ignore::{DirEntry, WalkBuilder, WalkState};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

/// Folders with Claude settings or with entries of ours, in order, and folders that could not be
/// searched.
pub fn projects_under(env: &Env, root: &Path) -> (Vec<PathBuf>, Vec<String>) {
    let skipped = Skipped::new(env);
    let walker = WalkBuilder::new(root)
        .hidden(false)
        .ignore(false)
        .filter_entry(move |entry| skipped.lets_through(entry))
        .build_parallel();
    let found = Mutex::new(Found::default());
    walker.run(|| Box::new(|entry| visit(env, entry, &found)));

    let mut found = found.into_inner().expect("no walker panics");
    found.projects.sort();
    found.errors.sort();
    (found.projects, found.errors)
}

#[derive(Default)]
struct Found {
    projects: Vec<PathBuf>,
    errors: Vec<String>,
}

fn visit(env: &Env, entry: Result<DirEntry, ignore::Error>, found: &Mutex<Found>) -> WalkState {
    match entry {
        Ok(entry) if is_project(env, entry.path()) => {
            let mut found = found.lock().expect("no walker panics");
            found.projects.push(entry.into_path());
        }
        Err(error) if error.is_io() => {
            let mut found = found.lock().expect("no walker panics");
            found.errors.push(error.to_string());
        }
        _ => {}
    }
    WalkState::Continue
}

fn is_project(env: &Env, folder: &Path) -> bool {
    (has_settings(folder) || has_entries_file(folder)) && !env.is_home(folder)
}

fn has_entries_file(folder: &Path) -> bool {
    host::ALL
        .iter()
        .any(|host| folder.join(host.table().files.entries).exists())
}

/// Folders that are not searched. The hosts keep worktree copies and plugins in theirs, which
/// look like projects.
struct Skipped {
    names: Vec<&'static str>,
    paths: Vec<PathBuf>,
}

impl Skipped {
    fn new(env: &Env) -> Self {
        let mut names = vec![".git", "node_modules", CLAUDE.files.folder];
        let mut paths = vec![env.claude_home()];
        for host in host::ALL {
            names.push(host.table().files.home);
            paths.push(host.table().home(env));
        }
        Self { names, paths }
    }

    fn lets_through(&self, entry: &DirEntry) -> bool {
        entry.file_type().is_some_and(|kind| kind.is_dir())
            && !self.names.iter().any(|name| entry.file_name() == *name)
            && !self.paths.iter().any(|path| path == entry.path())
    }
}
