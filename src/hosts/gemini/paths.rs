//! Finds the file that a Gemini CLI tool will really open for the path that the model typed.

use crate::limits::TARGETS_PER_CALL;
use crate::places::absolute;
use anyhow::{Result, ensure};
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use std::collections::VecDeque;
use std::path::{Path, PathBuf};

/// Gemini CLI looks through 50 folders that are not ignored. Looking further can only show a guard more.
const SEARCHED_FOLDERS: usize = 2000;

pub fn locate(cwd: &Path, typed: &str) -> PathBuf {
    decoded(absolute(cwd, without_at(cwd, &typed.replace('\0', ""))))
}

fn without_at<'a>(cwd: &Path, typed: &'a str) -> &'a str {
    let Some(rest) = typed
        .strip_prefix('@')
        .filter(|_| !absolute(cwd, typed).exists())
    else {
        return typed;
    };
    let stripped = rest.trim_start_matches(['/', '\\']);
    let first = rest.split(['/', '\\']).next().unwrap_or_default();
    if stripped.is_empty() || !first.is_empty() && cwd.join(format!("@{first}")).exists() {
        typed
    } else {
        stripped
    }
}

/// Like JavaScript's `decodeURIComponent`: all of it or nothing.
fn decoded(path: PathBuf) -> PathBuf {
    let text = path.to_string_lossy();
    let is_escape = |after: &str| {
        after
            .get(..2)
            .is_some_and(|digits| digits.bytes().all(|digit| digit.is_ascii_hexdigit()))
    };
    let is_whole = text.contains('%') && text.split('%').skip(1).all(is_escape);
    let plain = percent_encoding::percent_decode_str(&text)
        .decode_utf8()
        .ok()
        .filter(|_| is_whole);
    plain
        .map(|plain| absolute(Path::new("/"), &*plain))
        .unwrap_or(path)
}

/// An edit of a missing relative path goes to a file whose path ends that way.
pub fn edit_targets(cwd: &Path, typed: &str) -> Vec<PathBuf> {
    let direct = locate(cwd, typed);
    if Path::new(typed).is_absolute() {
        return vec![direct];
    }
    let found = if direct.exists() {
        vec![direct.clone()]
    } else {
        ending_in(cwd, without_at(cwd, &typed.replace('\0', "")))
    };
    // What the search finds is decoded once more.
    if found.is_empty() {
        vec![direct]
    } else {
        found.into_iter().map(decoded).collect()
    }
}

fn ending_in(cwd: &Path, ending: &str) -> Vec<PathBuf> {
    let (name, ending) = (Path::new(ending).file_name(), ending.replace('\\', "/"));
    let (mut found, mut folders) = (Vec::new(), VecDeque::from([cwd.to_owned()]));
    for _ in 0..SEARCHED_FOLDERS {
        let Some(folder) = folders.pop_front() else {
            break;
        };
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend(
                    (entry.file_name() != ".git" && entry.file_name() != "node_modules")
                        .then(|| entry.path()),
                );
            } else if Some(&*entry.file_name()) == name
                && entry.path().to_string_lossy().ends_with(&ending)
            {
                found.push(entry.path());
            }
        }
    }
    found
}

/// Every file that a list of names and globs may stand for.
pub fn expand<'a>(
    cwd: &Path,
    include: impl Iterator<Item = &'a str>,
    exclude: impl Iterator<Item = &'a str>,
) -> Result<Vec<PathBuf>> {
    let include: Vec<_> = include
        .map(|pattern| absolute(cwd, pattern.replace('\\', "/")))
        .collect();
    let (mut files, patterns): (Vec<_>, Vec<_>) =
        include.into_iter().partition(|path| path.is_file());
    let text = |pattern: &Path| {
        pattern
            .strip_prefix(cwd)
            .unwrap_or(pattern)
            .to_string_lossy()
            .into_owned()
    };
    ensure!(
        !patterns
            .iter()
            .any(|pattern| text(pattern).contains('(') || !pattern.starts_with(cwd)),
        "its patterns are too involved to list"
    );
    if !patterns.is_empty() {
        let wanted = globs(patterns.iter().map(|pattern| text(pattern)), true)?;
        let unwanted = globs(exclude.map(str::to_owned), false).unwrap_or_default();
        let mut walk = ignore::WalkBuilder::new(cwd);
        let walk = walk.standard_filters(false).filter_entry(|entry| {
            entry.file_name() != ".git" && entry.file_name() != "node_modules"
        });
        let paths = walk.build().flatten().map(ignore::DirEntry::into_path);
        let matching = paths.filter(|path| {
            wanted.is_match(text(path)) && !unwanted.is_match(text(path)) && !path.is_dir()
        });
        files.extend(matching.take(TARGETS_PER_CALL + 1));
    }
    Ok(files)
}

fn globs(patterns: impl Iterator<Item = String>, ignore_case: bool) -> Result<GlobSet> {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns {
        set.add(
            GlobBuilder::new(&pattern)
                .literal_separator(true)
                .case_insensitive(ignore_case)
                .build()?,
        );
    }
    Ok(set.build()?)
}
