//! Where Codex looks for settings, and which project an entry serves.

use super::table::{OWN, TABLE};
use crate::claude::Scope;
use crate::env::{DEPTH_VARIABLE, Env};
use crate::host::toml_file;
use crate::sys::{git, paths};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// The folders of settings for a session that starts in `start`, from the weakest to the strongest.
pub fn layers(env: &Env, start: &Path) -> Vec<(PathBuf, Scope)> {
    let home = TABLE.home(env);
    let mut layers = Vec::new();
    for folder in start.ancestors().take(depth(start) + 1) {
        let layer = folder.join(TABLE.files.home);
        if layer != home && !env.is_home(folder) {
            layers.push((layer, Scope::Project));
        }
    }
    layers.push((home, Scope::User));
    layers.reverse();
    layers
}

/// Codex resolves links in its variable, but not in the default.
pub fn home_as_codex_names_it(env: &Env) -> PathBuf {
    let home = TABLE.home(env);
    match TABLE.files.home_variable.and_then(|name| env.path(name)) {
        Some(_) => paths::real(&home),
        None => home,
    }
}

/// Empty if the file is absent or damaged.
pub fn config_in(folder: &Path) -> Value {
    toml_file::value_of(&folder.join(OWN.config))
}

/// How many folders lie between the root of a repository and this one.
pub fn depth(folder: &Path) -> usize {
    let root = git::root_of(folder).unwrap_or(folder);
    folder.iter().count() - root.iter().count()
}

/// Codex starts the entries of every folder from the repository's root down to `start`, and tells
/// none where it is from. So the entry of a package says how deep that package lies.
pub fn served_project(env: &Env, start: &Path) -> PathBuf {
    let of_entry = env.var(DEPTH_VARIABLE).and_then(|it| it.parse().ok());
    let steps_up = depth(start).saturating_sub(of_entry.unwrap_or(0));
    let named = start.ancestors().nth(steps_up).unwrap_or(start);
    if has_hooks_file(named) {
        return named.to_owned();
    }
    // The repository's root has moved since the migration.
    let mut below_home = start.ancestors().take_while(|it| !env.is_home(it));
    let nearest = below_home.find(|folder| has_entries_file(folder));
    nearest.unwrap_or(named).to_owned()
}

/// Tells apart the entries of a root and of its packages, which one session may all start.
pub fn entry_key(env: &Env, start: &Path) -> String {
    let depth = env.var(DEPTH_VARIABLE).unwrap_or_default();
    format!("+{depth} {}", start.display())
}

/// The folders whose hooks Codex starts in a session that starts in `start`.
pub fn projects_around(start: &Path) -> Vec<PathBuf> {
    let folders = start.ancestors().take(depth(start) + 1);
    folders
        .filter(|it| has_hooks_file(it))
        .map(Path::to_owned)
        .collect()
}

fn has_hooks_file(folder: &Path) -> bool {
    has_entries_file(folder) || has_entries_file(&git::in_main_checkout(folder))
}

fn has_entries_file(folder: &Path) -> bool {
    folder.join(TABLE.files.entries).exists()
}
