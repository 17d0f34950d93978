//! Recognises the copies that Codex's `/import` leaves.

use super::table::{OWN, TABLE};
use crate::claude::Hook;
use crate::jsonc::RawHook;
use crate::tables::CLAUDE;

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
        && is_copy_of(&command.line, own.command())
}

/// It copies the scripts of Claude's folder, and names each copy by its quoted, absolute path.
fn is_copy_of(line: &str, copy: &str) -> bool {
    if line == copy {
        return true;
    }
    let (Some(words), Some(copies)) = (shlex::split(line), shlex::split(copy)) else {
        return false;
    };
    let mut pairs = words.iter().zip(&copies);
    words.len() == copies.len() && pairs.all(|(word, copy)| word == copy || is_moved(word, copy))
}

fn is_moved(script: &str, copy: &str) -> bool {
    let Some(folder) = TABLE.files.imported_scripts else {
        return false;
    };
    let of_claude = folder.replace(TABLE.files.home, CLAUDE.files.folder);
    match (script.split_once(&of_claude), copy.split_once(folder)) {
        (Some((_, name)), Some((_, name_of_copy))) => name == name_of_copy,
        _ => false,
    }
}
