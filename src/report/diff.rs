//! Unified diffs, as `git apply` takes them and in colour.

use super::text::{BOLD, CYAN, GREEN, Page, RED};
use crate::migrate::Edit;
use anstyle::Style;
use std::borrow::Cow;
use std::path::Path;
use std::time::Duration;

/// With paths from `base`, to the file that is really written.
pub fn unified(edit: &Edit, base: &Path) -> String {
    let path = edit
        .real
        .strip_prefix(base)
        .or(edit.path.strip_prefix(base))
        .unwrap_or(&edit.path)
        .to_string_lossy();
    let name = |side: &str, content: &Option<Vec<u8>>| match content {
        None => "/dev/null".to_owned(),
        Some(_) => quoted(&format!("{side}/{}", path.trim_start_matches('/'))),
    };
    let (before, after) = (text(&edit.before), text(&edit.after));
    let diff = similar::TextDiff::configure()
        .timeout(Duration::from_secs(1))
        .diff_lines(&*before, &*after);
    diff.unified_diff()
        .header(&name("a", &edit.before), &name("b", &edit.after))
        .to_string()
}

/// A byte order mark is part of the first line to git, so only UTF-16 is decoded.
fn text(bytes: &Option<Vec<u8>>) -> Cow<'_, str> {
    let bytes = bytes.as_deref().unwrap_or_default();
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::UTF_8.decode(bytes).0, Cow::Borrowed)
}

fn quoted(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_graphic() && byte != b'"' && byte != b'\\';
    let escaped = |byte: u8| {
        if is_plain(byte) || byte == b' ' {
            char::from(byte).to_string()
        } else {
            format!("\\{byte:03o}")
        }
    };
    if name.bytes().all(is_plain) {
        name.to_owned()
    } else {
        format!("\"{}\"", name.bytes().map(escaped).collect::<String>())
    }
}

pub fn show(page: &mut Page, edit: &Edit, base: &Path) {
    page.gap();
    for (index, line) in unified(edit, base).lines().enumerate() {
        let style = match line.chars().next() {
            _ if index < 2 => BOLD,
            Some('+') => GREEN,
            Some('-') => RED,
            Some('@') => CYAN,
            _ => Style::new(),
        };
        page.0 += &(super::text::paint(style, line) + "\n");
    }
}
