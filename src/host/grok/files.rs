//! Grok's files of entries. It loads every JSON file in one folder at the root of a repository.

use super::TABLE;
use crate::places::{self, PROGRAM, Scope};
use crate::sys::git;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use std::path::{Path, PathBuf};

/// Where Grok looks for the hooks of a folder. A repository in the home would make them the user's.
pub fn repository_root(folder: &Path) -> Option<&Path> {
    git::root_of(folder).filter(|root| !places::is_home(root))
}

/// A package of a monorepo has a file of its own, beside the root's.
pub fn project_entries(project: &Path) -> PathBuf {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    let root = repository_root(project).unwrap_or(project);
    let of_root = root.join(TABLE.files.entries);
    if root == project {
        return of_root;
    }
    let mut name = format!("{PROGRAM}.package");
    for part in project.strip_prefix(root).unwrap_or(project) {
        name.push('.');
        name.extend(percent_encode(part.as_encoded_bytes(), ESCAPED));
    }
    of_root.with_file_name(name + ".json")
}

/// Entries that git ignores, for a marker that git does not carry.
pub fn spare_entries(project: &Path, scope: Scope) -> PathBuf {
    let entries = TABLE.entries_file(project, scope);
    entries.with_file_name(format!("{PROGRAM}.local.json"))
}

/// Our files in the folder that Grok loads for this project.
pub fn all_entries(project: &Path, scope: Scope) -> Vec<PathBuf> {
    let folder = TABLE.entries_file(project, scope).with_file_name("");
    let mut files = Vec::new();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let is_ours = entry.file_name().to_string_lossy().starts_with(PROGRAM);
        if is_ours && entry.path().extension().is_some_and(|it| it == "json") {
            files.push(entry.path());
        }
    }
    files
}

/// The package that a session belongs to, if it was started in one below the root.
pub fn package_around(start: &Path, root: &Path) -> Option<PathBuf> {
    start
        .ancestors()
        .take_while(|folder| folder.starts_with(root) && *folder != root)
        .find(|folder| places::has_claude_settings(folder) || project_entries(folder).exists())
        .map(Path::to_owned)
}
