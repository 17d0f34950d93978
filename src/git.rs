//! What git would carry to other people, read from its files so that a large batch starts no process.

use crate::places;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

pub fn root_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// The folder that a repository's worktrees share.
fn common_folder(root: &Path) -> PathBuf {
    let dot_git = root.join(".git");
    let pointer = fs::read_to_string(&dot_git).ok();
    let Some(own) =
        pointer.and_then(|text| Some(places::absolute(root, text.strip_prefix("gitdir:")?.trim())))
    else {
        return dot_git;
    };
    fs::read_to_string(own.join("commondir"))
        .map(|common| places::absolute(&own, common.trim()))
        .unwrap_or(own)
}

/// The root of the repository around `folder`, or of the main checkout if that is a linked worktree.
pub fn main_checkout(folder: &Path) -> Option<PathBuf> {
    let root = root_of(folder)?;
    let common = common_folder(root);
    Some(
        common
            .parent()
            .filter(|_| common.ends_with(".git"))
            .unwrap_or(root)
            .to_owned(),
    )
}

pub fn is_ignored(file: &Path) -> bool {
    file.parent()
        .and_then(root_of)
        .is_some_and(|root| is_ignored_in(root, file))
}

fn is_ignored_in(root: &Path, file: &Path) -> bool {
    matches_ignore_rules(root, file) && !is_tracked(root, file)
}

/// The repository that would commit the file at this real path.
pub fn carrier_of(file: &Path) -> Option<&Path> {
    root_of(file.parent()?).filter(|root| !is_ignored_in(root, file))
}

fn matches_ignore_rules(root: &Path, file: &Path) -> bool {
    static GLOBAL: LazyLock<Option<PathBuf>> =
        LazyLock::new(ignore::gitignore::gitconfig_excludes_path);
    let Ok(relative) = file.strip_prefix(root) else {
        return false;
    };
    let outer = GLOBAL
        .iter()
        .cloned()
        .chain([common_folder(root).join("info/exclude")]);
    let mut layers: Vec<_> = outer.filter_map(|list| rules(root, &list, file)).collect();
    let mut path = root.to_owned();
    for part in relative {
        layers.extend(rules(&path, &path.join(".gitignore"), file));
        path.push(part);
        let mut verdicts = layers
            .iter()
            .rev()
            .map(|layer| layer.matched(&path, path != file));
        if verdicts
            .find(|verdict| !verdict.is_none())
            .is_some_and(|verdict| verdict.is_ignore())
        {
            return true;
        }
    }
    false
}

/// Compiling a long ignore file costs more than a migration, so rules that cannot concern `file` are left out.
fn rules(folder: &Path, list: &Path, file: &Path) -> Option<Gitignore> {
    let text = fs::read(list).ok()?;
    let (text, path) = (encoding_rs::UTF_8.decode(&text).0, file.to_string_lossy());
    let could_match = |rule: &&str| {
        let plain = rule
            .trim_end()
            .trim_start_matches('!')
            .split(['[', '\\'])
            .next()
            .unwrap_or_default();
        plain
            .split(['*', '?', '/'])
            .all(|piece| path.contains(piece))
    };
    let mut builder = GitignoreBuilder::new(folder);
    for rule in text.lines().filter(could_match) {
        builder.add_line(None, rule).ok();
    }
    builder.build().ok()
}

fn is_tracked(root: &Path, file: &Path) -> bool {
    let mut git = Command::new("git");
    // A repository's own configuration can name a program for git to start.
    git.args([
        "-c",
        "core.fsmonitor=false",
        "--literal-pathspecs",
        "ls-files",
        "--",
    ])
    .arg(file)
    .current_dir(root);
    git.stdin(Stdio::null())
        .output()
        .is_ok_and(|listed| !listed.stdout.is_empty())
}
