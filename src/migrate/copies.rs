//! Recognises the copies of Claude hooks that a host's own migration command left behind.

use crate::claude::{LoadedHook, Matcher};
use crate::json::{Fields, Group};
use crate::tables::{CLAUDE, HostTable, forward};

pub fn is_same_command(host: &HostTable, source: &LoadedHook, group: &Group) -> bool {
    let (line, copied) = (source.listed.command(), group.handler.text("command"));
    let renamed = || {
        line.replace(
            &format!("${}", CLAUDE.variables.project),
            &format!("${}", host.variables.project),
        )
    };
    let event = forward(host.importer.event_names, &source.hook.event_name)
        .unwrap_or(&source.hook.event_name);
    !line.is_empty() && event == group.event && (copied == line || copied == renamed())
}

/// An entry that anyone has touched since is theirs, and stays.
pub fn is_copy(host: &HostTable, source: &LoadedHook, group: &Group) -> bool {
    let is_untouched = || {
        group.handler.as_object().is_some_and(|fields| {
            fields
                .keys()
                .all(|key| ["type", "command", "timeout"].contains(&key.as_str()))
        })
    };
    !host.importer.command.is_empty()
        && is_same_command(host, source, group)
        && is_untouched()
        && group.matcher.as_deref().unwrap_or_default()
            == imported_matcher(host, &source.hook.matcher)
}

fn imported_matcher(host: &HostTable, matcher: &str) -> String {
    let is_boundary = |letter: char| {
        Matcher::words(letter.encode_utf8(&mut [0; 4]))
            .next()
            .is_none()
            || letter == '-'
    };
    let renamed = |piece: &str| {
        let word = piece.trim_end_matches(is_boundary);
        format!(
            "{}{}",
            forward(host.importer.tool_names, word).unwrap_or(word),
            &piece[word.len()..]
        )
    };
    matcher.split_inclusive(is_boundary).map(renamed).collect()
}
