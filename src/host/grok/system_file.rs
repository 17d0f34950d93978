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

const BEGIN: &str = "# BEGIN hookmigrate. It replaces all lines up to END.\n";
const END: &str = "# END hookmigrate\n";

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
        let after = match split_at_block(&before) {
            Some(("", "")) if wanted.is_empty() => return Ok(None),
            // The line end before the block is ours too.
            Some((head, "")) if wanted.is_empty() => head.strip_suffix('\n').unwrap_or(head).into(),
            Some((head, tail)) => format!("{head}{}{tail}", block(wanted)),
            None if wanted.is_empty() => before.clone(),
            None => format!("{before}\n{}", block(wanted)),
        };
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

/// What stands before our block, and after it.
fn split_at_block(text: &str) -> Option<(&str, &str)> {
    let (head, rest) = text.split_once(BEGIN)?;
    Some((head, rest.split_once(END)?.1))
}

/// Our handlers hold only ASCII strings and whole numbers, which JSON and TOML spell alike.
fn block(groups: &[Group]) -> String {
    if groups.is_empty() {
        return String::new();
    }
    let mut text = BEGIN.to_owned();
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
    text + END
}
