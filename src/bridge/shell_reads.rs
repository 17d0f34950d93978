//! On a host that reads through the shell, shows `Read` and `Grep` hooks the files of a command.

use super::serve::Call;
use super::snapshot::Section;
use crate::claude::permissions::{Access, Folders, files_of_call, plain_program};
use crate::claude::{HookEvent, ToolCall};
use crate::json::{lazy_object, object};
use crate::limits;
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, Event};
use anyhow::Result;
use indexmap::IndexSet;
use serde_json::json;
use std::path::Path;

const TOO_MUCH: &str = "This command is too long, or reads too many files, for the guard on reads. \
                        Split it into smaller ones.";

/// An event for each file that the command of `event` reads. None if no hook would get one.
pub(super) fn of(call: &Call, event: &HookEvent) -> Result<Vec<HookEvent>> {
    let Some(command) = event.views.first() else {
        return Ok(Vec::new());
    };
    let is_due = call.host.reads_through_shell() && event.kind == Event::PreToolUse;
    if !is_due || command.name != "Bash" || !is_wanted(call)? {
        return Ok(Vec::new());
    }
    let folders = Folders {
        home: call.incoming.env.home(),
        project: &call.session.place.project,
        cwd: call.cwd_of(event),
        monorepo: None,
    };
    let Some(reads) = reads(command, folders) else {
        let mut unknown = implied_by(event, views(folders.cwd, Some("")));
        unknown.views.extend(views(folders.cwd, None));
        unknown.why_unknown = Some(TOO_MUCH.to_owned());
        return Ok(vec![unknown]);
    };
    Ok(reads.into_iter().map(|it| implied_by(event, it)).collect())
}

fn is_wanted(call: &Call) -> Result<bool> {
    let section = Section::Hooks(Event::PreToolUse);
    let hooks = call.snapshot.candidates(section, &["Read", "Grep"])?;
    Ok(hooks.iter().any(|it| !it.hook.takes_every_command()))
}

fn implied_by(event: &HookEvent, views: Vec<ToolCall>) -> HookEvent {
    let mut read = HookEvent::before_tool(views)
        .by(event.agent.clone())
        .with("tool_use_id", event.text("tool_use_id"));
    read.cwd.clone_from(&event.cwd);
    read.is_part_of_command = true;
    read
}

/// `None` past the limits.
fn reads(command: &ToolCall, folders: Folders) -> Option<Vec<Vec<ToolCall>>> {
    let mut paths = IndexSet::new();
    for file in files_of_call(command, folders).ok()? {
        if file.access == Access::Read && !is_a_count(&file.path) {
            paths.insert(file.path);
        }
    }
    if paths.is_empty() {
        return Some(Vec::new());
    }
    if paths.len() > limits::TARGETS_PER_CALL {
        return None;
    }
    let pattern = search_pattern(
        command
            .powershell_script()
            .unwrap_or_else(|| command.script()),
    );
    Some(paths.iter().map(|path| views(path, pattern)).collect())
}

/// The reading of a command takes the `5` of `head -n 5` for a file.
fn is_a_count(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.parse::<i64>().is_ok() && !path.exists()
}

/// What the first search of a script looks for. `None` if it has no search.
fn search_pattern(script: &Script) -> Option<&str> {
    for command in &script.commands {
        let mut words = command.words.iter().map(|word| word.text.as_str());
        if words.any(is_search_program) {
            let mut operands = words.filter(|word| !word.starts_with('-'));
            let pattern = operands.find(|word| word.parse::<u64>().is_err());
            return Some(pattern.unwrap_or_default());
        }
    }
    None
}

fn is_search_program(word: &str) -> bool {
    CLAUDE
        .search_programs
        .contains(&plain_program(word).as_str())
}

/// A search of one file reads it, so it meets the hooks of both tools.
fn views(path: &Path, pattern: Option<&str>) -> Vec<ToolCall> {
    let (mut views, name) = (Vec::new(), path.to_string_lossy());
    if pattern.is_none() || !path.is_dir() {
        let input = json!({ "file_path": name });
        views.push(ToolCall::new("Read", lazy_object(object(input))));
    }
    if let Some(pattern) = pattern {
        let input = json!({ "pattern": pattern, "path": name, "output_mode": "content" });
        views.push(ToolCall::new("Grep", lazy_object(object(input))));
    }
    views
}
