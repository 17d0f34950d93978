//! Unified diffs of edits: masked for people, and exact for `git apply`.

mod hunks;

use super::mask::{Masked, is_fixed_text};
use super::text::{BOLD, CYAN, GREEN, Page, RED, paint};
use crate::compat::ProjectConfig;
use crate::env::PROGRAM;
use crate::migrate::Edit;
use crate::sys::paths::{self, Base};
use anstyle::Style;
pub use hunks::{Hunks, View};
use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

/// With paths from `base`, to the file that is really written. Empty if only the mode changes.
pub fn unified(edit: &Edit, base: Base, view: View) -> Hunks {
    let [before, after] = masked_sides(edit);
    let mut diff = hunks::between(&before, &after, view);
    if !diff.text.is_empty() {
        let path = path_from(base, edit);
        let old = header_name("a", &path, edit.before.is_some());
        let new = header_name("b", &path, edit.after.is_some());
        diff.text.insert_str(0, &format!("--- {old}\n+++ {new}\n"));
    }
    diff
}

pub fn show(page: &mut Page, edit: &Edit, base: Base) {
    page.gap();
    for (index, line) in unified(edit, base, View::Masked).text.lines().enumerate() {
        let style = match line.chars().next() {
            _ if index < 2 => BOLD,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        page.0 += &paint(style, line);
        page.0.push('\n');
    }
}

fn masked_sides(edit: &Edit) -> [Masked; 2] {
    let sides = [text(edit.before.as_deref()), text(edit.after.as_deref())];
    let is_our_config = edit
        .path
        .ends_with(ProjectConfig::shared_path(Path::new("")));
    if is_our_config && sides.iter().all(|side| is_only_config(side)) || !edit.holds_users_text() {
        return sides.map(Masked::nothing);
    }
    if edit.path.extension() == Some("json".as_ref()) {
        return sides.map(Masked::json);
    }
    if edit.path.extension() == Some("toml".as_ref()) {
        // Even our own block may hold a line of the user's, so only new lines are known to be ours.
        let old_lines = sides[0].lines().map(str::trim);
        let old_lines = old_lines.filter(|line| !is_fixed_text(line)).collect();
        return sides.clone().map(|side| Masked::lines(side, &old_lines));
    }
    // In a list such as an ignore file, the lines that we add or remove are ours.
    let new_lines: HashSet<_> = sides[1].lines().map(str::trim).collect();
    let users_lines: HashSet<_> = sides[0]
        .lines()
        .map(str::trim)
        .filter(|line| new_lines.contains(line) && !line.contains(PROGRAM))
        .collect();
    sides.clone().map(|side| Masked::lines(side, &users_lines))
}

/// Whether the text is just as we would write it, with no comment or key of the user's.
fn is_only_config(text: &str) -> bool {
    text.is_empty()
        || serde_json::from_str::<ProjectConfig>(text)
            .is_ok_and(|config| config.bytes().as_deref() == Some(text.as_bytes()))
}

/// A byte order mark is part of the first line to git, so only UTF-16 is decoded.
fn text(bytes: Option<&[u8]>) -> String {
    let bytes = bytes.unwrap_or_default();
    match str::from_utf8(bytes) {
        Ok(text) => text.to_owned(),
        Err(_) => encoding_rs::UTF_8.decode(bytes).0.into_owned(),
    }
}

fn path_from(base: Base, edit: &Edit) -> PathBuf {
    for path in [&edit.real, &edit.path] {
        if let Ok(inside) = path.strip_prefix(base.folder) {
            return inside.to_owned();
        }
    }
    base.way_up(&edit.path).unwrap_or_else(|| edit.path.clone())
}

fn header_name(side: &str, path: &Path, exists: bool) -> String {
    if !exists {
        return "/dev/null".to_owned();
    }
    let name = format!("{side}/{}", paths::slashed(path).trim_start_matches('/'));
    if name.bytes().all(is_plain) {
        return name;
    }
    let mut escaped = String::new();
    for byte in name.bytes() {
        if is_plain(byte) || byte == b' ' {
            escaped.push(char::from(byte));
        } else {
            write!(escaped, "\\{byte:03o}").ok();
        }
    }
    format!("\"{escaped}\"")
}

fn is_plain(byte: u8) -> bool {
    byte.is_ascii_graphic() && byte != b'"' && byte != b'\\'
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::migrate::Step;

    #[test]
    fn no_old_line_of_a_toml_file_is_shown() {
        let kept = "args = ['/opt/hookmigrate/x', 'SECRET']\n";
        let before = format!("{kept}token = 'SECRET'\n# END hookmigrate\n");
        let after = format!("{kept}[[hooks.Stop]]\n# END hookmigrate\n");
        let path = Path::new("requirements.toml");
        let edit = Edit::new(path, Some(before.into()), Some(after.into()), Step::Entries);
        let [before, after] = masked_sides(&edit);
        let shown = hunks::between(&before, &after, View::Masked).text;
        assert!(!shown.contains("SECRET"), "{shown}");
        assert!(
            shown.contains("+[[hooks.Stop]]\n # END hookmigrate"),
            "{shown}"
        );
    }
}
