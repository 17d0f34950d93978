//! A patch inside a shell command. Codex shows hooks the patch only if the command is nothing else.
//! In any other command a helper program applies it, unseen.

use crate::claude::ToolCall;
use crate::claude::permissions::plain_program;
use crate::json::Fields;
use crate::sys::paths::Style;
use crate::sys::shell::Script;
use std::borrow::Cow;

const PROGRAMS: [&str; 2] = ["apply_patch", "applypatch"];
pub const HIDDEN: &str = "The guard on files cannot see a patch inside a longer command. \
                          Send the patch by itself, with the `apply_patch` tool.";

/// Whether the command applies a patch of which no hook will hear.
pub fn is_hidden_in(call: &ToolCall) -> bool {
    let line = call.input.text("command");
    // The first test spares most commands the parser.
    let mut letters = Cow::from(line);
    if Style::HERE.ignores_case() {
        letters = line.to_ascii_lowercase().into();
    }
    if !PROGRAMS.iter().any(|program| letters.contains(program)) {
        return false;
    }
    let commands = &call.script().commands;
    let mut has_helper = commands.iter().any(|it| is_helper(it.program()));
    if Style::HERE == Style::Windows {
        let commands = Script::parse_powershell(line).commands;
        has_helper |= commands.iter().any(|it| is_helper(it.program()));
    }
    has_helper && plain_command_count(line) != Some(commands.len())
}

/// Whether Codex will take the command for a patch.
pub fn is_shown_in(call: &ToolCall) -> bool {
    let count = plain_command_count(call.input.text("command"));
    count.is_some_and(|count| count == call.script().commands.len())
}

fn is_helper(program: &str) -> bool {
    PROGRAMS.contains(&plain_program(program).as_str())
}

/// 1 if the first line is like `apply_patch <<'END'`, and 2 if `cd FOLDER &&` comes before that.
fn plain_command_count(command: &str) -> Option<usize> {
    let first_line = command.trim_start().lines().next()?;
    let (count, rest) = match first_line.split_once("&&") {
        Some((before, rest)) if before.starts_with("cd ") => (2, rest),
        _ => (1, first_line),
    };
    let (program, delimiter) = rest.split_once("<<")?;
    let delimiter = delimiter.trim().trim_matches(['\'', '"']);
    let is_word = delimiter
        .chars()
        .all(|it| it.is_alphanumeric() || it == '_');
    (PROGRAMS.contains(&program.trim()) && is_word).then_some(count)
}
