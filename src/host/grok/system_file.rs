//! Grok's system-wide hooks are in a TOML file. Our entries are one block at its end, so that no
//! other byte changes.

use crate::env::PROGRAM;
use crate::host::EntriesFormat;
use crate::host::entries;
use crate::host::toml_file::{parse, read_text};
use crate::json::Fields;
use crate::jsonc::{Document, Editor, Group, Unreadable};
use serde_json::Value;
use std::fmt::Write;
use std::path::Path;

pub const BEGIN: &str = "# BEGIN hookmigrate. It replaces all lines up to END.";
pub const END: &str = "# END hookmigrate";

pub struct SystemFile;

impl EntriesFormat for SystemFile {
    fn read(&self, path: &Path) -> Result<Option<Document>, Unreadable> {
        let Some(text) = read_text(path)? else {
            return Ok(None);
        };
        let groups = our_groups(&parse(path, &text)?);
        Document::parse(path, Editor::new_file(&groups)).map(Some)
    }

    fn with_entries(&self, path: &Path, wanted: &[Group]) -> Result<Option<Vec<u8>>, Unreadable> {
        let Some(before) = read_text(path)? else {
            return Ok((!wanted.is_empty()).then(|| block(wanted).into_bytes()));
        };
        let line_end = if before.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let block = block(wanted).replace('\n', line_end);
        let after = match split_at_block(&before) {
            Some(("", _, "")) if wanted.is_empty() => return Ok(None),
            // The line end before the block is ours too.
            Some((head, _, "")) if wanted.is_empty() => without_line_end(head).into(),
            Some((_, old, _)) if old.lines().eq(block.lines()) => before.clone(),
            Some((head, _, tail)) => format!("{head}{block}{tail}"),
            None if wanted.is_empty() => before.clone(),
            None => format!("{before}{line_end}{block}"),
        };
        if !wanted.is_empty() {
            refuse_key_after_block(path, &before)?;
        }
        if after != before {
            parse::<Value>(path, &before)?;
        }
        let Ok(root) = parse(path, &after) else {
            if after == before {
                return Ok(Some(after.into_bytes()));
            }
            let cause = "no hooks can be added to an inline list; write it as `[[hooks.EVENT]]`";
            return Err(Unreadable::new(path, 1, cause));
        };
        if our_groups(&root).len() != wanted.len() {
            let cause = format!("an entry of {PROGRAM} stands outside its block; remove it");
            return Err(Unreadable::new(path, 1, cause));
        }
        Ok(Some(after.into_bytes()))
    }
}

fn our_groups(root: &Value) -> Vec<Group> {
    let mut groups = Vec::new();
    for (event, of_event) in root.entries("hooks") {
        for group in of_event.as_array().into_iter().flatten() {
            for handler in group.items("hooks") {
                if entries::mode_of(handler).is_some() {
                    groups.push(Group {
                        event: event.clone(),
                        matcher: group["matcher"].as_str().map(str::to_owned),
                        handler: handler.clone(),
                    });
                }
            }
        }
    }
    groups
}

/// What stands before our block, the block, and what stands after it.
fn split_at_block(text: &str) -> Option<(&str, &str, &str)> {
    let (head, rest) = text.split_at(text.find(BEGIN)?);
    let last_line = rest.find(END)?;
    let length = rest[last_line..].split_inclusive('\n').next()?.len();
    let (block, tail) = rest.split_at(last_line + length);
    Some((head, block, tail))
}

fn without_line_end(text: &str) -> &str {
    let mut ends = ["\r\n", "\n"].into_iter();
    ends.find_map(|end| text.strip_suffix(end)).unwrap_or(text)
}

/// TOML takes such a key for a field of our last entry, so a policy there would not count.
fn refuse_key_after_block(path: &Path, text: &str) -> Result<(), Unreadable> {
    let Some((head, block, tail)) = split_at_block(text) else {
        return Ok(());
    };
    for (index, line) in tail.lines().map(str::trim).enumerate() {
        if line.starts_with('[') {
            break;
        }
        if !line.is_empty() && !line.starts_with('#') {
            let number = head.lines().count() + block.lines().count() + index + 1;
            let cause = format!("this key would belong to an entry of {PROGRAM}; move it up");
            return Err(Unreadable::new(path, number, cause));
        }
    }
    Ok(())
}

/// Our handlers hold only ASCII strings and whole numbers, which JSON and TOML spell alike.
fn block(groups: &[Group]) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let mut text = format!("{BEGIN}\n");
    for group in groups {
        let fields = group.handler.as_object().into_iter().flatten();
        let fields: Vec<_> = fields.map(|(key, it)| format!("{key} = {it}")).collect();
        let (event, fields) = (&group.event, fields.join(", "));
        writeln!(text, "[[hooks.{event}]]").ok();
        if let Some(matcher) = &group.matcher {
            writeln!(text, "matcher = {}", Value::from(matcher.as_str())).ok();
        }
        writeln!(text, "hooks = [{{ {fields} }}]").ok();
    }
    text + END + "\n"
}
