//! A patch inside a shell command. Codex shows hooks the patch only if the command is nothing else.
//! In any other command a helper program applies it, unseen.

use crate::claude::ToolCall;
use crate::claude::permissions::{command_layers, plain_program};
use crate::json::Fields;
use crate::sys::paths::Style;
use crate::sys::shell::{Script, SimpleCommand};
use std::borrow::Cow;

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
/// With `-c`, they take a command as one argument.
const SHELLS: [&str; 4] = ["sh", "bash", "dash", "zsh"];
/// Each level is parsed anew, so a command that nests more shells counts as a patch.
const MAX_SHELL_DEPTH: usize = 4;
pub const HIDDEN: &str = "The guard on files cannot see a patch inside a longer command. \
                          Send the patch by itself, with the `apply_patch` tool.";

/// Whether the command applies a patch of which no hook will hear.
pub fn is_hidden_in(call: &ToolCall) -> bool {
    let line = call.input.text("command");
    // This spares most commands the parser.
    if !names_helper(line) {
        return false;
    }
    let mut has_helper = starts_helper(call.script(), 0);
    if Style::HERE == Style::Windows {
        has_helper |= starts_helper(&Script::parse_powershell(line), 0);
    }
    has_helper && !is_shown_in(call)
}

/// Whether Codex will take the command for a patch.
pub fn is_shown_in(call: &ToolCall) -> bool {
    let count = plain_command_count(call.input.text("command"));
    count.is_some_and(|count| count == call.script().commands.len())
}

fn names_helper(text: &str) -> bool {
    let mut letters = Cow::from(text);
    if Style::HERE.ignores_case() {
        letters = text.to_ascii_lowercase().into();
    }
    PROGRAMS.iter().any(|program| letters.contains(program))
}

fn starts_helper(script: &Script, depth: usize) -> bool {
    let mut commands = script.commands.iter();
    depth > MAX_SHELL_DEPTH || commands.any(|command| is_or_wraps_helper(command, depth))
}

fn is_or_wraps_helper(command: &SimpleCommand, depth: usize) -> bool {
    let Ok(layers) = command_layers(command.words.clone()) else {
        return true;
    };
    let Some((program, arguments)) = layers.last().and_then(|words| words.split_first()) else {
        return false;
    };
    let program = plain_program(&program.text);
    let has_line = arguments
        .iter()
        .any(|it| it.text.starts_with('-') && it.text.contains('c'));
    if program == "eval" || has_line && SHELLS.contains(&program.as_str()) {
        let mut lines = arguments.iter().filter(|word| names_helper(&word.text));
        return lines.any(|line| starts_helper(&Script::parse(&line.text), depth + 1));
    }
    PROGRAMS.contains(&program.as_str())
}

/// 1 for `apply_patch <<'END'` with its text and nothing more, and 2 with `cd FOLDER &&` before it.
fn plain_command_count(command: &str) -> Option<usize> {
    let (first_line, body) = command.trim().split_once('\n')?;
    let (count, rest) = match first_line.split_once("&&") {
        Some((before, rest)) if is_plain_word(before.strip_prefix("cd ")?.trim()) => (2, rest),
        _ => (1, first_line),
    };
    let (program, delimiter) = rest.split_once("<<")?;
    let delimiter = delimiter.strip_prefix('-').unwrap_or(delimiter);
    let delimiter = delimiter.trim().trim_matches(['\'', '"']);
    let is_word = delimiter
        .chars()
        .all(|it| it.is_alphanumeric() || "_-".contains(it));
    let mut from_delimiter = body
        .lines()
        .skip_while(|line| line.trim_start() != delimiter);
    let ends_there = from_delimiter.next().is_some() && from_delimiter.next().is_none();
    (PROGRAMS.contains(&program.trim()) && is_word && ends_there).then_some(count)
}

/// Codex takes a folder that is one bare or quoted text, with no expansion. A number is neither.
fn is_plain_word(written: &str) -> bool {
    for (quote, special) in [('\'', "'"), ('"', "\"$`")] {
        if let Some(rest) = written.strip_prefix(quote) {
            let inside = rest.strip_suffix(quote).unwrap_or_default();
            return !inside.is_empty() && !inside.contains(|it| special.contains(it));
        }
    }
    let digits = written.trim_start_matches('-').trim_start_matches("0x");
    let is_number = digits.chars().all(|it| it.is_ascii_digit());
    !is_number
        && written
            .chars()
            .all(|it| it.is_alphanumeric() || "/\\._-~:@+,=%".contains(it))
}
