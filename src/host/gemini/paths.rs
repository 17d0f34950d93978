//! Finds the file that a Gemini CLI tool will really open for the path that the model typed.

mod braces;
mod glob;
mod name_pattern;
mod workspace;

pub use glob::expand;
pub use workspace::{ListedFolders, Workspace};

use super::table::OWN;
use crate::env::Env;
use crate::sys::paths::absolute;
use anyhow::{Result, ensure};
use indexmap::IndexSet;
use std::collections::VecDeque;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

/// How many folders Gemini CLI looks through for a missing file, in each workspace folder.
const SEARCHED_FOLDERS: usize = 50;
const IGNORE_FILE: &str = ".geminiignore";

/// Each tool repairs a path in its own way.
pub fn locate(tool: &str, cwd: &Path, typed: &str) -> PathBuf {
    let clean = typed.replace('\0', "");
    match tool {
        "list_directory" => absolute(cwd, typed),
        // It decodes first, so an escaped slash counts when `..` is resolved.
        "replace" if Path::new(typed).has_root() => absolute(cwd, decoded(clean.into())),
        "read_file" | "write_file" | "replace" => decoded(absolute(cwd, without_at(cwd, &clean))),
        _ => decoded(absolute(cwd, typed)),
    }
}

/// A leading `@` is dropped, unless a file or folder is really named so.
fn without_at<'a>(cwd: &Path, typed: &'a str) -> &'a str {
    let Some(rest) = typed.strip_prefix('@') else {
        return typed;
    };
    let stripped = rest.trim_start_matches(['/', '\\']);
    let first = rest.split(['/', '\\']).next().unwrap_or_default();
    let is_a_name = !first.is_empty() && cwd.join(format!("@{first}")).exists();
    if stripped.is_empty() || is_a_name || absolute(cwd, typed).exists() {
        typed
    } else {
        stripped
    }
}

/// Like JavaScript's `decodeURIComponent`: all of it or nothing.
fn decoded(path: PathBuf) -> PathBuf {
    let text = path.to_string_lossy();
    if !text.contains('%') || !text.split('%').skip(1).all(starts_with_hex_byte) {
        return path;
    }
    match percent_encoding::percent_decode_str(&text).decode_utf8() {
        Ok(plain) => absolute(Path::new("/"), &*plain),
        Err(_) => path.clone(),
    }
}

fn starts_with_hex_byte(text: &str) -> bool {
    matches!(text.as_bytes(), [high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit())
}

/// The file of a plan, which may be named from the project or from the folder of plans.
pub fn plan_file(env: &Env, typed: &str) -> Option<PathBuf> {
    let folder = env.path(OWN.variables.plans)?;
    let typed = Path::new(typed.trim());
    let inside = absolute(&folder, typed);
    if inside.starts_with(&folder) && inside.is_file() {
        return Some(inside);
    }
    Some(folder.join(typed.file_name()?))
}

/// An edit of a missing relative path goes to a file of the workspace whose path ends that way.
pub fn edit_targets(workspace: &mut Workspace, typed: &str) -> Result<Vec<PathBuf>> {
    let direct = locate("replace", workspace.cwd, typed);
    if Path::new(typed).has_root() {
        return Ok(vec![direct]);
    }
    // Gemini CLI decodes what it has found once more.
    if direct.exists() {
        return Ok(vec![decoded(direct)]);
    }
    let clean = typed.replace('\0', "");
    let ending = without_at(workspace.cwd, &clean);
    let folders = workspace.folders();
    let mut found = IndexSet::new();
    for folder in &folders {
        found.extend(search(folder, ending, true));
    }
    // Two matches fail the edit. So one match here rules out the folders that we do not know of.
    ensure!(
        !found.is_empty(),
        "There is no such file here, and Gemini CLI would look in folders that its guard does not see. \
         Give the file's absolute path."
    );
    // A setting makes it search ignored folders too.
    for folder in &folders {
        found.extend(search(folder, ending, false));
    }
    Ok(found.into_iter().map(decoded).collect())
}

fn search(root: &Path, ending: &str, skips_ignored: bool) -> Vec<PathBuf> {
    let name = Path::new(ending).file_name();
    let ending = ending.replace('\\', "/");
    let mut found = Vec::new();
    let mut queue = VecDeque::from([root.to_owned()]);
    for _ in 0..SEARCHED_FOLDERS {
        let Some(folder) = queue.pop_front() else {
            break;
        };
        for entry in children(&folder, skips_ignored) {
            let Some(kind) = entry.file_type() else {
                continue;
            };
            if kind.is_dir() {
                queue.push_back(entry.into_path());
            } else if kind.is_file() && Some(entry.file_name()) == name {
                let path = entry.path().to_string_lossy().replace('\\', "/");
                if path.ends_with(&ending) {
                    found.push(entry.into_path());
                }
            }
        }
    }
    found
}

/// In the order in which Node lists them.
fn children(folder: &Path, skips_ignored: bool) -> impl Iterator<Item = ignore::DirEntry> + use<> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .max_depth(Some(1))
        .sort_by_file_name(OsStr::cmp);
    if skips_ignored {
        walk.parents(true)
            .git_ignore(true)
            .git_exclude(true)
            .add_custom_ignore_filename(IGNORE_FILE)
            .filter_entry(|entry| entry.file_name() != ".git");
    }
    walk.build().flatten().filter(|entry| entry.depth() == 1)
}

/// Gemini CLI's file tools refuse every path in these folders.
fn is_off_limits(name: &OsStr) -> bool {
    name == ".git" || name == "node_modules"
}
