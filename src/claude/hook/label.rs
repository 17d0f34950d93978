//! A name for a hook that is safe to log.

use crate::json::Fields;
use serde_json::Value;

const SCRIPT_ENDINGS: &[&str] = &[
    "sh", "bash", "zsh", "py", "js", "mjs", "cjs", "ts", "mts", "rb", "pl", "php", "ps1", "lua",
    "go",
];
const LABEL_CHARS: usize = 48;

pub fn has_script_ending(word: &str) -> bool {
    word.rsplit_once('.')
        .is_some_and(|(stem, ending)| !stem.is_empty() && SCRIPT_ENDINGS.contains(&ending))
}

/// Only a script's or program's own name qualifies: any other word could be a secret.
pub fn label(handler: &Value) -> String {
    let line = handler.text("command");
    let mut words = shlex::split(line)
        .unwrap_or_else(|| line.split_whitespace().take(1).map(str::to_owned).collect());
    words.extend(handler.texts("args").map(str::to_owned));

    let mut name = script_name(&words).or_else(|| program_name(&words));
    if name.is_none() && line.is_empty() {
        name = plain_name(handler.text("type"));
    }
    name.unwrap_or_else(|| "inline".into())
}

fn script_name(words: &[String]) -> Option<String> {
    let mut previous = "";
    for word in words {
        // The value of a long option, as in `--token abc.js`, is a script only if it is a path.
        let is_option_value = previous.starts_with("--") && !word.contains('/');
        if !is_option_value
            && let Some(name) = plain_name(word)
            && has_script_ending(&name)
        {
            return Some(name);
        }
        previous = word;
    }
    None
}

fn program_name(words: &[String]) -> Option<String> {
    // After `KEY=$(`, the next word is an argument of the inner command.
    let program = words
        .iter()
        .take_while(|word| !word.contains("=$") && !word.contains("=`"))
        .find(|word| !word.contains('='))?;
    plain_name(program)
}

/// The last part of a path, unless the word could be an assignment or a URL.
fn plain_name(word: &str) -> Option<String> {
    let name = word.trim_end_matches(';').rsplit('/').next()?;
    let is_plain = name
        .chars()
        .all(|letter| letter.is_alphanumeric() || "._-[".contains(letter));
    if !is_plain || name.is_empty() || word.contains(['=', ':', '@']) {
        return None;
    }
    Some(name.chars().take(LABEL_CHARS).collect())
}
