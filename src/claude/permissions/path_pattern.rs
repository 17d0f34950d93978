//! The pattern of `Read(…)` and `Edit(…)`: that of `.gitignore`, without case or braces.

use crate::sys::paths::{self, Style, windows};
use regex_lite::Regex;
use std::path::{Path, PathBuf, is_separator};

/// No system opens a longer path.
pub const MAX_PATH_BYTES: usize = 4096;

/// The folder that a pattern counts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Anchor {
    /// `//x`
    Root,
    /// `~/x`
    Home,
    /// `/x`: the project, or the folder of the user's settings.
    Settings,
    /// `x` and `./x`
    WorkingFolder,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PathPattern {
    pub anchor: Anchor,
    /// A line of a `.gitignore` in that folder.
    pub glob: String,
    /// `!x`, which takes paths out of the rules before it.
    pub is_exception: bool,
}

impl PathPattern {
    pub(crate) fn parse(text: &str) -> Self {
        if Style::HERE == Style::Windows
            && let Some(text) = from_windows_form(text)
        {
            return Self::parse_posix(&text);
        }
        Self::parse_posix(text)
    }

    fn parse_posix(text: &str) -> Self {
        let (anchor, glob) = if text.starts_with("//") {
            (Anchor::Root, &text[1..])
        } else if text.starts_with("~/") {
            (Anchor::Home, &text[1..])
        } else if text.starts_with('/') {
            (Anchor::Settings, text)
        } else {
            (
                Anchor::WorkingFolder,
                text.strip_prefix("./").unwrap_or(text),
            )
        };
        let is_exception = glob.starts_with('!');
        let mut glob = glob[usize::from(is_exception)..].to_owned();
        while glob.contains("//") {
            glob = glob.replace("//", "/");
        }
        while glob.ends_with(' ') && !glob.ends_with("\\ ") {
            glob.pop();
        }
        Self {
            anchor,
            glob,
            is_exception,
        }
    }

    /// `deny` and `ask` read `vault/**` as `vault`: the folder itself too, and at any depth.
    pub(super) fn widened_glob(&self) -> &str {
        if self.glob.ends_with("/**/") {
            return self.glob.trim_end_matches('/');
        }
        match self.glob.strip_suffix("/**") {
            Some(folder) if !folder.is_empty() => folder,
            _ => &self.glob,
        }
    }
}

/// Claude Code on Windows takes a backslash for a separator in `C:\x`, `~\x` and `\x`. In any other
/// pattern it is an escape.
fn from_windows_form(text: &str) -> Option<String> {
    let slashed = text.replace('\\', "/");
    if let Some((drive, rest)) = windows::split_drive(&slashed)
        && rest.starts_with('/')
    {
        return Some(format!("//{drive}{rest}"));
    }
    let is_escape = text.starts_with(r"\!") || text.starts_with(r"\#");
    (text.starts_with(r"~\") || text.starts_with('\\') && !is_escape).then_some(slashed)
}

/// Whether a glob matches a name at any depth.
pub fn floats(glob: &str) -> bool {
    !glob.trim_end_matches('/').contains('/')
}

/// A path as a glob that matches only itself.
pub fn escaped(path: &Path) -> String {
    let mut glob = String::new();
    for letter in Style::HERE.posix(path).trim_end_matches('/').chars() {
        if "*?[]\\".contains(letter) {
            glob.push('\\');
        }
        glob.push(letter);
    }
    glob
}

/// Text that every path under the glob has, in lower case: the last long run of plain letters.
pub fn needle(glob: &str) -> String {
    let runs: Vec<_> = plain_runs(glob).collect();
    let last_long = runs.iter().rfind(|run| run.len() > 2);
    let longest = runs.iter().max_by_key(|run| run.len());
    folded(last_long.or(longest).unwrap_or(&""))
}

/// A test that never misses, and is much cheaper than compiling the glob. `path` is folded.
pub fn has_runs_of(glob: &str, path: &str) -> bool {
    plain_runs(&folded(glob)).all(|run| path.contains(run))
}

fn plain_runs(glob: &str) -> impl Iterator<Item = &str> {
    let before_class = glob.split('[').next().unwrap_or_default();
    before_class.split(['*', '?', '/', '\\'])
}

pub fn folded(text: &str) -> String {
    Style::HERE.folded(text)
}

/// An absolute path as globs meet it: folded, and on Windows as `/c/x`.
pub fn key(path: &Path) -> String {
    Style::HERE.key(path)
}

/// The absolute form of a path that a call names, which may start with `~`, or be Git Bash's `/c/x`.
pub fn resolve(path: &str, cwd: &Path, home: &Path) -> PathBuf {
    if Style::HERE == Style::Windows
        && let Some(path) = windows::from_posix(path)
    {
        return paths::absolute(cwd, path);
    }
    resolve_native(path, cwd, home)
}

/// Like `resolve`, for PowerShell, where `/c/x` is on the current drive.
pub fn resolve_native(path: &str, cwd: &Path, home: &Path) -> PathBuf {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(is_separator) => {
            paths::absolute(home, rest.trim_start_matches(is_separator))
        }
        _ => paths::absolute(cwd, path),
    }
}

/// The part of `path` below `base`. Both are folded.
pub fn below<'a>(path: &'a str, base: &str) -> Option<&'a str> {
    path.strip_prefix(base.trim_end_matches('/'))?
        .strip_prefix('/')
}

/// The folders on the way to a relative path, from the top, and then the path. Each is marked
/// `true` if it is on the way.
pub fn steps_to(path: &str) -> impl Iterator<Item = (&str, bool)> {
    let folders = path.match_indices('/').map(|(at, _)| (&path[..at], true));
    folders.chain([(path, false)])
}

/// `globset` would differ: it expands braces, negates with `[!x]`, and takes `?` for one byte.
pub struct Glob {
    regex: Regex,
    is_for_folders: bool,
}

impl Glob {
    /// `None` for a glob that is not valid, such as one with an open `[`.
    pub fn new(glob: &str) -> Option<Self> {
        let mut regex = String::from(if floats(glob) { "(?s)(?:^|/)" } else { "(?s)^" });
        let glob = folded(glob);
        let mut names = glob.trim_matches('/').split('/').peekable();
        while let Some(name) = names.next() {
            let is_last = names.peek().is_none();
            if name == "**" {
                regex.push_str(if is_last { ".+" } else { "(?:.+/)?" });
            } else {
                push_name(&mut regex, name)?;
                regex.push_str(if is_last { "$" } else { "/" });
            }
        }
        Some(Self {
            regex: Regex::new(&regex).ok()?,
            is_for_folders: glob.ends_with('/'),
        })
    }

    /// Tests one of the [`steps_to`] a folded, relative path.
    pub fn matches(&self, step: &str, is_on_the_way: bool) -> bool {
        (is_on_the_way || !self.is_for_folders) && self.regex.is_match(step)
    }
}

fn push_name(regex: &mut String, name: &str) -> Option<()> {
    let mut letters = name.chars();
    while let Some(letter) = letters.next() {
        match letter {
            '*' => regex.push_str("[^/]*"),
            '?' => regex.push_str("[^/]"),
            '[' => {
                let (class, rest) = letters.as_str().split_once(']')?;
                regex.extend(["[", &class.replace('[', r"\[").replace('&', r"\&"), "]"]);
                letters = rest.chars();
            }
            '\\' => regex.push_str(&regex_lite::escape(&letters.next()?.to_string())),
            _ => regex.push_str(&regex_lite::escape(&letter.to_string())),
        }
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_windows_only_an_anchored_pattern_has_backslashes_between_names() {
        for (text, meant) in [
            (r"C:\a\**\b", Some("//C/a/**/b")),
            ("c:/a", Some("//c/a")),
            (r"~\.ssh\*", Some("~/.ssh/*")),
            (r"\a\b", Some("/a/b")),
            (r"\\server\share\a", Some("//server/share/a")),
            (r"a\b", None),
            (r"\!a", None),
            ("a:b", None),
        ] {
            assert_eq!(from_windows_form(text).as_deref(), meant, "{text}");
        }
    }
}
