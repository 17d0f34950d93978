//! `apply_patch`, which adds, changes, moves and deletes several files in one call.

use super::{Views, changes, paths};
use crate::json::{Fields, LazyObject};
use anyhow::{Context, Result};
use std::path::Path;

pub const TOOL: &str = "apply_patch";

const NOT_UNDERSTOOD: &str = "The guard of `apply_patch` cannot read this patch. Write it in the format that the tool describes.";

#[derive(Debug, PartialEq)]
enum FileChange<'a> {
    Add {
        path: &'a str,
        content: String,
    },
    Delete {
        path: &'a str,
    },
    Update {
        path: &'a str,
        move_to: Option<&'a str>,
        hunks: Vec<Hunk<'a>>,
    },
}

#[derive(Debug, Default, PartialEq)]
struct Hunk<'a> {
    old: Vec<&'a str>,
    new: Vec<&'a str>,
}

/// A deletion is shown as emptying the file. This tool does not repair paths.
pub fn actions(input: &LazyObject, cwd: &Path) -> Result<Vec<Views>> {
    let file_changes = parse(input.text("patch")).context(NOT_UNDERSTOOD)?;
    changes::check_count(file_changes.iter().map(FileChange::count).sum())?;
    let mut actions = Vec::new();
    for change in file_changes {
        match change {
            FileChange::Add { path, content } => {
                actions.push(changes::write(&paths::resolve(cwd, path), &content));
            }
            FileChange::Delete { path } => {
                actions.push(changes::write(&paths::resolve(cwd, path), ""));
            }
            FileChange::Update {
                path,
                move_to,
                hunks,
            } => {
                let mut path = paths::resolve(cwd, path);
                // A move is shown as a copy, a deletion, and edits of the copy.
                if let Some(destination) = move_to {
                    let destination = paths::resolve(cwd, destination);
                    let content = paths::read_lossy(&path).unwrap_or_default();
                    actions.push(changes::write(&destination, &content));
                    actions.push(changes::write(&path, ""));
                    path = destination;
                }
                for Hunk { old, new } in hunks {
                    actions.push(changes::edit(&path, &old.join("\n"), &new.join("\n")));
                }
            }
        }
    }
    Ok(actions)
}

impl FileChange<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Update { move_to, hunks, .. } => hunks.len() + 2 * usize::from(move_to.is_some()),
            _ => 1,
        }
    }
}

/// `None` at any line that is not understood.
fn parse(patch: &str) -> Option<Vec<FileChange<'_>>> {
    let (_, body) = patch.split_once("*** Begin Patch")?;
    let (body, _) = body.rsplit_once("*** End Patch")?;
    let mut file_changes = Vec::new();
    for line in body.lines() {
        match file_changes.last_mut() {
            Some(FileChange::Add { content, .. }) if line.starts_with('+') => {
                content.push_str(&line[1..]);
                content.push('\n');
            }
            Some(FileChange::Update { hunks, .. }) if !line.starts_with("***") => {
                add_line(hunks, line)?;
            }
            Some(FileChange::Update { move_to, .. }) if line.starts_with("*** Move to: ") => {
                *move_to = line.strip_prefix("*** Move to: ");
            }
            _ if ["", "*** End of File"].contains(&line.trim()) => {}
            _ => file_changes.push(header(line.trim())?),
        }
    }
    Some(file_changes)
}

fn header(line: &str) -> Option<FileChange<'_>> {
    match line.split_once(" File: ")? {
        ("*** Add", path) => Some(FileChange::Add {
            path,
            content: String::new(),
        }),
        ("*** Delete", path) => Some(FileChange::Delete { path }),
        ("*** Update", path) => Some(FileChange::Update {
            path,
            move_to: None,
            hunks: Vec::new(),
        }),
        _ => None,
    }
}

fn add_line<'a>(hunks: &mut Vec<Hunk<'a>>, line: &'a str) -> Option<()> {
    if line.starts_with("@@") {
        hunks.push(Hunk::default());
        return Some(());
    }
    if hunks.is_empty() {
        if line.trim().is_empty() {
            return Some(());
        }
        hunks.push(Hunk::default());
    }
    let hunk = hunks.last_mut()?;
    match line.split_at_checked(1).unwrap_or((" ", line)) {
        ("-", text) => hunk.old.push(text),
        ("+", text) => hunk.new.push(text),
        (" ", text) => {
            hunk.old.push(text);
            hunk.new.push(text);
        }
        _ => return None,
    }
    Some(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_indented_header_is_context_only_inside_an_update() {
        let patch = "<<EOF\n*** Begin Patch\n*** Delete File: a\n  *** Update File: b\n *** Delete File: c\n+x\n*** End Patch\nEOF";
        let update = FileChange::Update {
            path: "b",
            move_to: None,
            hunks: vec![Hunk {
                old: vec!["*** Delete File: c"],
                new: vec!["*** Delete File: c", "x"],
            }],
        };
        assert_eq!(
            parse(patch),
            Some(vec![FileChange::Delete { path: "a" }, update])
        );
    }

    #[test]
    fn an_unknown_header_is_not_passed_over() {
        assert_eq!(
            parse("*** Begin Patch\n*** Copy File: a\n*** End Patch"),
            None
        );
    }
}
