//! Recognises the copies that `gemini hooks migrate --from-claude` leaves.

use super::table::OWN;
use crate::claude::Hook;
use crate::jsonc::RawHook;
use crate::tables::forward;

/// For an entry with the hook's command. One that anyone has touched since is theirs.
pub fn made(hook: &Hook, own: &RawHook) -> bool {
    let event = forward(OWN.importer.event_names, &hook.event_name).unwrap_or(&hook.event_name);
    event == own.event
        && own.has_only(&["type", "command", "timeout"])
        && own.matcher() == imported_matcher(&hook.matcher)
}

fn imported_matcher(matcher: &str) -> String {
    let mut renamed = String::new();
    for piece in matcher.split_inclusive(ends_word) {
        let word = piece.trim_end_matches(ends_word);
        renamed += forward(OWN.importer.tool_names, word).unwrap_or(word);
        renamed += &piece[word.len()..];
    }
    renamed
}

fn ends_word(letter: char) -> bool {
    !letter.is_ascii_alphanumeric() && letter != '_'
}
