//! Carries `CLAUDE_ENV_FILE` to shell commands, by sourcing it at the start of each.

use crate::claude::{Hook, Origin, ToolCall};
use crate::json::{Fields, Lazy, Object, decoded_object};
use crate::sys::{self, OrLog, shell};
use crate::tables::CLAUDE;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

/// Each hook has a file of its own, as in Claude Code, so one that overwrites loses nothing of
/// another's.
pub fn file_for(hook: &Hook, session_folder: &Path) -> PathBuf {
    let folder = session_folder.join("env");
    sys::make_private_folder(&folder).or_log("make the folder of env files");
    // The files are sourced in the order of their names, so that later settings win.
    let rank = match hook.origin {
        Origin::User => 0,
        Origin::Shared => 1,
        Origin::Personal => 2,
        Origin::Managed => 3,
    };
    folder.join(format!("{rank}-{:07}-{}.sh", hook.span.line, hook.id))
}

fn combined(session_folder: &Path) -> PathBuf {
    session_folder.join("env.sh")
}

/// Writes one script that sources every file to which a hook has written.
pub fn gather(session_folder: &Path) {
    // The files are for bash, and there the hosts' commands are for PowerShell.
    if cfg!(windows) {
        return;
    }
    let Ok(entries) = session_folder.join("env").read_dir() else {
        return;
    };
    let mut files: Vec<_> = entries.flatten().map(|entry| entry.path()).collect();
    files.sort();
    let mut script = String::new();
    for file in &files {
        if fs::metadata(file).is_ok_and(|metadata| metadata.len() > 0) {
            writeln!(script, ". {}", shell::quote(&file.to_string_lossy())).ok();
        }
    }
    if !script.is_empty() {
        sys::write_private(&combined(session_folder), script.as_bytes())
            .or_log("write the env file");
    }
}

fn prefix(session_folder: &Path) -> String {
    format!(
        ". {}; ",
        shell::quote(&combined(session_folder).to_string_lossy())
    )
}

/// The input with the variables in front of its command. `None` if there are none, or it is no
/// command.
pub fn applied(call: &ToolCall, updated: Option<&Object>, session_folder: &Path) -> Option<Object> {
    if !CLAUDE.runs_commands(&call.name) || !combined(session_folder).exists() {
        return None;
    }
    let mut input = updated
        .cloned()
        .unwrap_or_else(|| decoded_object(&call.input));
    let command = prefix(session_folder) + input.text("command");
    input.insert("command".into(), command.into());
    Some(input)
}

/// Hooks see the command as the model or a hook wrote it.
pub fn hide(call: &mut ToolCall, session_folder: &Path) {
    let command = call.input.text("command");
    // The first test spares most commands the work of building the prefix.
    if command.starts_with(". '")
        && let Some(own) = command.strip_prefix(&prefix(session_folder))
    {
        call.input.insert("command".into(), Lazy::of(own));
    }
}
