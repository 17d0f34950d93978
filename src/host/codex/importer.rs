//! Recognises the copies that Codex's `/import` leaves.

use super::table::{OWN, TABLE};
use crate::claude::Hook;
use crate::jsonc::{RawHook, read_bytes};
use crate::tables::CLAUDE;
use std::path::Path;

/// An entry that anyone has touched since is theirs.
pub fn made(hook: &Hook, own: &RawHook) -> bool {
    let Some(command) = hook.command() else {
        return false;
    };
    let has_same_matcher =
        own.matcher() == hook.matcher || OWN.unmatched_events.contains(&own.event.as_str());
    own.event == hook.event_name
        && has_same_matcher
        && own.has_only(OWN.imported_keys)
        && command.args.is_none()
        && hook.handler.condition.is_none()
        && is_copy_of(&command.line, own.command(), &hook.span.file)
}

/// It copies the scripts of Claude's folder, and names each copy by its quoted, absolute path.
fn is_copy_of(line: &str, copy: &str, settings: &Path) -> bool {
    if line == copy {
        return true;
    }
    let (Some(words), Some(copies)) = (shlex::split(line), shlex::split(copy)) else {
        return false;
    };
    let mut pairs = words.iter().zip(&copies);
    words.len() == copies.len()
        && pairs.all(|(word, copy)| word == copy || is_moved(word, copy, settings))
}

/// `settings` is the Claude file that names the script.
fn is_moved(script: &str, copy: &str, settings: &Path) -> bool {
    let Some(folder) = TABLE.files.imported_scripts else {
        return false;
    };
    let of_claude = folder.replace(TABLE.files.home, CLAUDE.files.folder);
    let (Some((_, name)), Some((_, name_of_copy))) =
        (script.split_once(&of_claude), copy.split_once(folder))
    else {
        return false;
    };
    let original = settings.with_file_name("..").join(of_claude).join(name);
    name == name_of_copy && !have_parted(&original, Path::new(copy))
}

/// Either may have been edited since, and the copy may now block what the original does not.
fn have_parted(original: &Path, copy: &Path) -> bool {
    match (read_bytes(original), read_bytes(copy)) {
        (Ok(Some(original)), Ok(Some(copy))) => original != copy,
        _ => false,
    }
}
