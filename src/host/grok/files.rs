//! Where Grok's hook files are. It loads every JSON file in one folder at a repository's root.

use super::table::TABLE;
use crate::claude::{self, Scope};
use crate::env::{Env, PROGRAM};
use crate::host::Target;
use crate::sys::{git, paths};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use std::path::{Path, PathBuf};

const PACKAGE_PREFIX: &str = concat!(env!("CARGO_PKG_NAME"), ".package");

/// A repository in the home does not count: its hooks would be the user's, for every folder.
pub fn repository_root<'a>(env: &Env, folder: &'a Path) -> Option<&'a Path> {
    git::root_of(folder).filter(|root| !env.is_home(root))
}

/// The same target, at the root of its repository.
pub fn at_root(target: Target) -> Target {
    let root = repository_root(target.env, target.project);
    Target {
        project: root.unwrap_or(target.project),
        ..target
    }
}

pub fn is_package(target: Target) -> bool {
    target.scope == Scope::Project && at_root(target).project != target.project
}

/// A package of a monorepo has a file of its own, beside the root's.
pub fn entries(target: Target) -> PathBuf {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let root = at_root(target);
    let of_root = TABLE.default_entries_file(root);
    let inside = target.project.strip_prefix(root.project);
    let parts: Vec<_> = inside.into_iter().flatten().collect();
    if target.scope != Scope::Project || parts.is_empty() {
        return of_root;
    }
    let mut name = PACKAGE_PREFIX.to_owned();
    for part in parts {
        name.push('.');
        name.extend(percent_encode(part.as_encoded_bytes(), ESCAPED));
    }
    of_root.with_file_name(name + ".json")
}

/// Entries that git ignores, for a marker that git does not carry.
pub fn spare_entries(target: Target) -> PathBuf {
    entries(target).with_file_name(format!("{PROGRAM}.local.json"))
}

/// In the order in which Grok loads them.
pub fn hook_files(target: Target) -> Vec<PathBuf> {
    let folder = entries(target).with_file_name("");
    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        if entry.path().extension().is_some_and(|it| it == "json") {
            files.push(entry.path());
        }
    }
    files.sort_by(|a, b| a.as_os_str().cmp(b.as_os_str()));
    files
}

pub fn is_ours(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with(PROGRAM)
}

pub fn is_of_a_package(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default();
    name.to_string_lossy().starts_with(PACKAGE_PREFIX)
}

/// The package that a session belongs to, if it was started in one below the root.
pub fn package_around(root: Target, start: &Path) -> Option<PathBuf> {
    let start = paths::as_stored(start, root.project);
    for project in start.ancestors() {
        if project == root.project || !project.starts_with(root.project) {
            break;
        }
        if claude::has_settings(project) || entries(Target { project, ..root }).exists() {
            return Some(project.to_owned());
        }
    }
    None
}
