//! `hashline_edit`, which names lines by anchors such as `12:abc:def` and not by their text.

use super::{Views, changes, paths};
use crate::claude::ToolCall;
use crate::host::grok::table::TABLE;
use crate::host::tools;
use crate::json::{Fields, LazyObject, Object, decoded_object, parse_wire};
use crate::limits;
use crate::sys::paths::Base;
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::path::PathBuf;

pub const TOOL: &str = "hashline_edit";

const NOT_UNDERSTOOD: &str = "The guard of `hashline_edit` cannot read this call. Give `file_path`, and `edits` as a list of `replace`, `insert_after` or `write` operations.";
const NO_SUCH_LINE: &str = "An anchor of this edit names no line of the file, so its guard cannot see what changes. Read the file again, and give whole anchors with their line numbers.";

#[derive(Deserialize, Serialize)]
#[serde(tag = "op", rename_all = "snake_case")]
enum Operation {
    Replace {
        anchor: String,
        #[serde(skip_serializing_if = "Option::is_none")]
        end_anchor: Option<String>,
        content: String,
    },
    InsertAfter {
        anchor: String,
        content: String,
    },
    Write {
        content: String,
    },
}

/// Grok also takes one operation alone, and the list as JSON in a string.
fn operations(input: &LazyObject) -> Result<Vec<Operation>> {
    let operations: Option<Vec<Operation>> = match input.field("edits") {
        Value::String(json) => parse_wire(json.as_bytes()).ok(),
        one @ Value::Object(_) => Operation::deserialize(one).ok().map(|one| vec![one]),
        list => Vec::deserialize(list).ok(),
    };
    let operations = operations.context(NOT_UNDERSTOOD)?;
    changes::check_count(operations.len())?;
    Ok(operations)
}

fn target(input: &LazyObject, cwd: Base) -> Result<PathBuf> {
    let typed = input.field("file_path").as_str().context(NOT_UNDERSTOOD)?;
    Ok(paths::locate(TOOL, cwd, typed))
}

/// Looks up the text that each operation replaces. Grok rejects an anchor whose line has changed.
pub fn actions_before(input: &LazyObject, cwd: Base) -> Result<Vec<Views>> {
    let (path, operations) = (target(input, cwd)?, operations(input)?);
    if let [Operation::Write { content }] = operations.as_slice() {
        return Ok(vec![changes::write(&path, content)]);
    }
    let text = paths::read_lossy(&path).unwrap_or_default();
    let lines: Vec<_> = text.split('\n').collect();
    let mut actions = Vec::new();
    let mut shown_bytes = 0;
    for operation in operations {
        let (old, new) = old_and_new(operation, &lines).context(NO_SUCH_LINE)?;
        shown_bytes += old.len();
        ensure!(
            shown_bytes <= limits::PAYLOAD_BYTES,
            "These edits touch more than {}, which is too much for their guard. Send fewer at a time.",
            limits::describe(limits::PAYLOAD_BYTES)
        );
        actions.push(changes::edit(&path, &old, &new));
    }
    Ok(actions)
}

fn old_and_new(operation: Operation, lines: &[&str]) -> Option<(String, String)> {
    match operation {
        Operation::Replace {
            anchor,
            end_anchor,
            content,
        } => {
            let first = line_index(&anchor)?;
            let last = line_index(end_anchor.as_ref().unwrap_or(&anchor))?;
            Some((lines.get(first..=last)?.join("\n"), content))
        }
        Operation::InsertAfter { anchor, content } if anchor == "0:" => {
            let line = lines.first()?;
            Some(((*line).to_owned(), format!("{content}\n{line}")))
        }
        Operation::InsertAfter { anchor, content } => {
            let line = if anchor == "EOF" {
                lines.iter().rfind(|line| !line.is_empty()).unwrap_or(&"")
            } else {
                lines.get(line_index(&anchor)?)?
            };
            Some(((*line).to_owned(), format!("{line}\n{content}")))
        }
        Operation::Write { content } => Some((lines.join("\n"), content)),
    }
}

fn line_index(anchor: &str) -> Option<usize> {
    let (number, _) = anchor.split_once(':')?;
    number.parse::<usize>().ok()?.checked_sub(1)
}

/// The file has changed by now, so only Grok's result can tell the former text.
pub fn actions_after(input: &LazyObject, cwd: Base, result: &Value) -> Result<Vec<Views>> {
    let (path, operations) = (target(input, cwd)?, operations(input)?);
    let details = result["EditsApplied"]["edits"].items("details");
    let mut actions = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        actions.push(match (operation, details.get(index)) {
            (Operation::Write { content }, _) => changes::write(&path, content),
            (_, Some(done)) => {
                changes::edit(&path, done.text("old_string"), done.text("new_string"))
            }
            (Operation::Replace { content, .. } | Operation::InsertAfter { content, .. }, None) => {
                changes::edit(&path, "", content)
            }
        });
    }
    Ok(actions)
}

/// New text can be carried over only to a lone operation whose content is all that the hook saw.
pub fn rewrite(input: &LazyObject, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let mut operations = operations(input)?;
    let mut rest = updated.clone();
    let key = if shown.name == "Write" {
        "content"
    } else {
        "new_string"
    };
    if let [Operation::Write { content } | Operation::Replace { content, .. }] =
        operations.as_mut_slice()
        && let Some(text) = updated.field(key).as_str()
    {
        text.clone_into(content);
        rest.insert(key.to_owned(), shown.input.field(key).clone());
    }
    let mut input = decoded_object(input);
    input.insert("edits".to_owned(), serde_json::to_value(operations)?);
    tools::rewrite(&TABLE, TOOL, input, shown, &rest)
}
