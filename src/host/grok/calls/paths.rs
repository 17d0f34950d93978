//! Finds the file that Grok opens for a path that the model typed.

pub use crate::host::changes::{read, read_lossy};
use crate::host::grok::table::own_rows;
use crate::sys::paths::{Base, Style, absolute, real};
use std::path::{Component, Path, PathBuf, is_separator};

const QUOTES: [char; 2] = ['"', '\''];
const NO_BREAK_SPACES: [char; 2] = ['\u{a0}', '\u{202f}'];

pub fn locate(tool: &str, cwd: Base, typed: &str) -> PathBuf {
    let path = repair(cwd, typed);
    if own_rows(tool).any(|row| row.finds_lookalikes) {
        lookalike(&path).unwrap_or(path)
    } else {
        path
    }
}

/// Grok forgives quotes and white space around a path, `~`, and a lost leading `/`.
pub fn repair(cwd: Base, typed: &str) -> PathBuf {
    let typed = unquote(typed);
    if let Some(rest) = typed.strip_prefix('~')
        && (rest.is_empty() || rest.starts_with(is_separator))
    {
        return resolve(cwd.env.home(), rest.trim_start_matches(is_separator));
    }
    let from_root = Path::new("/").join(typed);
    if from_root.starts_with(cwd.folder) {
        resolve(cwd.folder, from_root)
    } else {
        resolve(cwd.folder, typed)
    }
}

fn unquote(typed: &str) -> &str {
    let typed = typed.trim();
    let mut inside = typed.trim_matches(QUOTES).trim();
    // Only between two quotes does a written-out `\n` count as white space.
    if typed.starts_with(QUOTES) && typed.ends_with(QUOTES) {
        while let Some(rest) = ["\\n", "\\r", "\\t"]
            .iter()
            .find_map(|escape| inside.strip_suffix(escape))
        {
            inside = rest.trim_end();
        }
    }
    inside
}

/// Grok leaves `..` to the system, where it leads out of a symlink's target, not back to the link.
pub fn resolve(base: &Path, path: impl AsRef<Path>) -> PathBuf {
    // Windows takes `..` out before it looks at any file.
    if Style::HERE == Style::Windows {
        return absolute(base, path);
    }
    let mut whole = PathBuf::new();
    for part in base.join(path).components() {
        if part == Component::ParentDir {
            if whole.is_symlink() {
                whole = real(&whole);
            }
            whole.pop();
        } else {
            whole.push(part);
        }
    }
    whole
}

/// The only file beside a missing one whose name differs just in its kind of spaces.
fn lookalike(path: &Path) -> Option<PathBuf> {
    let wanted = path.file_name()?.to_str()?.replace(NO_BREAK_SPACES, " ");
    if !wanted.contains(' ') || path.symlink_metadata().is_ok() {
        return None;
    }
    let mut found = Vec::new();
    for entry in path.parent()?.read_dir().ok()?.flatten() {
        let name = entry.file_name();
        if name.to_string_lossy().replace(NO_BREAK_SPACES, " ") == wanted {
            found.push(entry.path());
        }
    }
    if found.len() > 1 { None } else { found.pop() }
}
