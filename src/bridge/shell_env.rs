//! Carries `CLAUDE_ENV_FILE` to shell commands, by sourcing it at the start of each.

use crate::claude::{Hook, ToolCall};
use crate::json::{Fields, Lazy, Object, decoded_object};
use crate::tables::CLAUDE;
use crate::{platform, shell};
use std::fs;
use std::path::{Path, PathBuf};

/// Each hook has a file of its own, as in Claude Code, so one that overwrites loses nothing of another's.
pub fn file_for(hook: &Hook, session_folder: &Path) -> PathBuf {
    let folder = session_folder.join("env");
    platform::make_private_folder(&folder).ok();
    // The user's first, then shared before local, then by line: later settings win.
    folder.join(format!(
        "{}-{:07}-{}.sh",
        (hook.origin as u8 + 1) % 3,
        hook.span.line,
        hook.id
    ))
}

fn combined(session_folder: &Path) -> PathBuf {
    session_folder.join("env.sh")
}

pub fn gather(session_folder: &Path) {
    let mut files: Vec<_> = session_folder
        .join("env")
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect();
    files.sort();
    let written = files
        .iter()
        .filter(|file| fs::metadata(file).is_ok_and(|about| about.len() > 0));
    let script: String = written
        .map(|file| format!(". {}\n", shell::quote(&file.to_string_lossy())))
        .collect();
    if !script.is_empty() {
        platform::write_private(&combined(session_folder), script.as_bytes()).ok();
    }
}

fn prefix(session_folder: &Path) -> String {
    format!(
        ". {}; ",
        shell::quote(&combined(session_folder).to_string_lossy())
    )
}

/// The input with the variables in front of its command. `None` if there are none, or it is no command.
pub fn applied(call: &ToolCall, updated: Option<&Object>, session_folder: &Path) -> Option<Object> {
    (CLAUDE.tool(&call.name).runs_commands && combined(session_folder).exists()).then(|| {
        let mut input = updated
            .cloned()
            .unwrap_or_else(|| decoded_object(&call.input));
        input.insert(
            "command".into(),
            (prefix(session_folder) + input.text("command")).into(),
        );
        input
    })
}

/// Hooks see the command as the model or a hook wrote it.
pub fn hide(call: &mut ToolCall, session_folder: &Path) {
    let command = call.input.text("command");
    if let Some(own) = command
        .starts_with(". '")
        .then(|| command.strip_prefix(&prefix(session_folder)))
        .flatten()
    {
        call.input.insert("command".into(), Lazy::of(own));
    }
}
