//! Carries a hook's rewrite back into a command or a patch.

use super::calls::{self, COMMAND, PATCH, SHELL};
use super::decode::Common;
use super::shell_patch;
use super::table::TABLE;
use crate::claude::ToolCall;
use crate::host::patch::{Action, FileChange, Kind, Patch};
use crate::host::{Incoming, tools};
use crate::json::{Fields, Object, decoded_object, read_fields};
use crate::tables::CLAUDE;
use anyhow::{Context, Result, bail, ensure};
use std::path::Path;

pub fn input(
    incoming: Incoming,
    earlier: Option<Object>,
    shown: &ToolCall,
    updated: &Object,
) -> Result<Object> {
    let original = calls::input_of(incoming.payload).unwrap_or_default();
    let mut input = earlier.unwrap_or_else(|| decoded_object(&original));
    match incoming.envelope.subject.as_str() {
        SHELL if !CLAUDE.runs_commands(&shown.name) => {
            for key in ["file_path", "path"] {
                let is_kept = shown.input.field(key) == updated.field(key);
                ensure!(is_kept, "a command reads the file that it names");
            }
            Ok(input)
        }
        SHELL if is_prefixed_patch(shown, updated.text(COMMAND)) => Ok(input),
        SHELL => tools::rewrite(&TABLE, SHELL, input, shown, updated),
        PATCH => {
            let common: Common = read_fields(incoming.payload)?;
            let text = rewritten_patch(input.text(COMMAND), common.cwd, shown, updated)?;
            input.insert(COMMAND.to_owned(), text.into());
            Ok(input)
        }
        other => bail!("`{other}` takes no rewrite"),
    }
}

/// Codex shows hooks the patch in a command only if nothing comes before it. So the variables of
/// `CLAUDE_ENV_FILE` would hide the patch from its guards.
fn is_prefixed_patch(shown: &ToolCall, updated: &str) -> bool {
    updated.starts_with(". ")
        && updated.ends_with(shown.input.text(COMMAND))
        && shell_patch::is_shown_in(shown)
}

fn rewritten_patch(text: &str, cwd: &Path, shown: &ToolCall, updated: &Object) -> Result<String> {
    let mut patch = Patch::parse(text)?;
    let actions = calls::patch_actions(&patch, cwd)?;
    let position = actions.iter().position(|action| is_shown_as(action, shown));
    let position = position.context("the change is no longer in the patch")?;
    let action = &actions[position];
    let new_path = text_in(updated, "file_path")?;
    match (&mut patch.files[action.file], action.kind) {
        (FileChange::Add { path, content }, _) => {
            *path = new_path;
            text_in(updated, "content")?.clone_into(content);
        }
        (FileChange::Update { hunks, .. }, Kind::Hunk(index)) => {
            let (old, new) = (
                text_in(updated, "old_string")?,
                text_in(updated, "new_string")?,
            );
            hunks[index].replace(old, new);
        }
        _ => bail!("a deletion or a move has no text to change"),
    }

    // Reading it back finds what the format cannot say, such as a line break in a path.
    let text = patch.text();
    let written = calls::patch_actions(&Patch::parse(&text)?, cwd)?;
    ensure!(
        written.len() == actions.len() && says(&written[position].views[0], updated, cwd),
        "a patch cannot hold that change"
    );
    Ok(text)
}

fn text_in<'a>(updated: &'a Object, key: &str) -> Result<&'a str> {
    let text = updated.field(key).as_str();
    text.with_context(|| format!("the new input has no `{key}`"))
}

fn is_shown_as(action: &Action, shown: &ToolCall) -> bool {
    let input = decoded_object(&shown.input);
    let mut views = action.views.iter();
    views.any(|view| view.name == shown.name && decoded_object(&view.input) == input)
}

/// A patch ends every file with a line break, so that difference does not count.
fn says(view: &ToolCall, updated: &Object, cwd: &Path) -> bool {
    let (input, path) = (&view.input, updated.text("file_path"));
    let (content, wanted) = (input.text("content"), updated.text("content"));
    Path::new(input.text("file_path")) == crate::sys::paths::absolute(cwd, path)
        && (content == wanted || content.strip_suffix('\n') == Some(wanted))
        && input.text("old_string") == updated.text("old_string")
        && input.text("new_string") == updated.text("new_string")
        && !updated.is_true("replace_all")
}
