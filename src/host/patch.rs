//! The format of `apply_patch`, which adds, changes, moves and deletes several files in one call.

use super::changes::{self, Views};
use anyhow::{Context, Result};
use std::path::PathBuf;

pub const BEGIN: &str = "*** Begin Patch";
const END: &str = "*** End Patch";
const END_OF_FILE: &str = "*** End of File";
const MOVE_TO: &str = "*** Move to: ";

const NOT_UNDERSTOOD: &str = "The guard of `apply_patch` cannot read this patch. Write it in the format that the tool describes.";

#[derive(Debug, PartialEq)]
pub struct Patch<'a> {
    pub files: Vec<FileChange<'a>>,
}

#[derive(Debug, PartialEq)]
pub enum FileChange<'a> {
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
pub struct Hunk<'a> {
    /// The text after `@@`, which says where to look.
    anchor: &'a str,
    /// Each with its mark: `-`, `+` or a space.
    lines: Vec<(char, &'a str)>,
    is_at_end: bool,
}

/// One thing that a patch does, as the call that Claude Code would have made.
pub struct Action {
    pub views: Views,
    /// An index of `Patch::files`.
    pub file: usize,
    pub kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Addition,
    /// Of a deleted file, or of the start of a move.
    Removal,
    /// The end of a move.
    Arrival,
    /// With its index among the file's hunks.
    Hunk(usize),
}

impl<'a> Patch<'a> {
    /// Fails at any line that is not understood.
    pub fn parse(text: &'a str) -> Result<Self> {
        let files = parse(text).context(NOT_UNDERSTOOD)?;
        Ok(Self { files })
    }

    /// A deletion is shown as emptying the file. A move is shown as a copy, a deletion, and edits
    /// of the copy. `locate` finds the file that the host takes a path for.
    pub fn actions(&self, locate: impl Fn(&str) -> PathBuf) -> Result<Vec<Action>> {
        changes::check_count(self.files.iter().map(FileChange::count).sum())?;
        let mut actions = Vec::new();
        for (file, change) in self.files.iter().enumerate() {
            for (kind, views) in change.actions(&locate) {
                actions.push(Action { views, file, kind });
            }
        }
        Ok(actions)
    }

    pub fn text(&self) -> String {
        let mut lines = vec![BEGIN.to_owned()];
        for change in &self.files {
            change.write(&mut lines);
        }
        lines.push(END.to_owned());
        lines.join("\n")
    }
}

impl FileChange<'_> {
    fn count(&self) -> usize {
        match self {
            Self::Update { move_to, hunks, .. } => hunks.len() + 2 * usize::from(move_to.is_some()),
            _ => 1,
        }
    }

    fn actions(&self, locate: impl Fn(&str) -> PathBuf) -> Vec<(Kind, Views)> {
        match self {
            Self::Add { path, content } => {
                vec![(Kind::Addition, changes::write(&locate(path), content))]
            }
            Self::Delete { path } => vec![(Kind::Removal, changes::write(&locate(path), ""))],
            Self::Update {
                path,
                move_to,
                hunks,
            } => {
                let mut actions = Vec::new();
                let mut path = locate(path);
                if let Some(destination) = move_to {
                    let destination = locate(destination);
                    let content = changes::read_lossy(&path).unwrap_or_default();
                    actions.push((Kind::Arrival, changes::write(&destination, &content)));
                    actions.push((Kind::Removal, changes::write(&path, "")));
                    path = destination;
                }
                for (index, hunk) in hunks.iter().enumerate() {
                    let views = changes::edit(&path, &hunk.without('+'), &hunk.without('-'));
                    actions.push((Kind::Hunk(index), views));
                }
                actions
            }
        }
    }

    fn write(&self, lines: &mut Vec<String>) {
        match self {
            Self::Add { path, content } => {
                lines.push(format!("*** Add File: {path}"));
                let content = content.split_terminator('\n');
                lines.extend(content.map(|line| format!("+{line}")));
            }
            Self::Delete { path } => lines.push(format!("*** Delete File: {path}")),
            Self::Update {
                path,
                move_to,
                hunks,
            } => {
                lines.push(format!("*** Update File: {path}"));
                lines.extend(move_to.map(|path| format!("{MOVE_TO}{path}")));
                for hunk in hunks {
                    hunk.write(lines);
                }
            }
        }
    }
}

impl<'a> Hunk<'a> {
    /// Makes the hunk turn `old` into `new`, and keeps where it looks.
    pub fn replace(&mut self, old: &'a str, new: &'a str) {
        self.lines.clear();
        for (mark, text) in [('-', old), ('+', new)] {
            if !text.is_empty() {
                self.lines.extend(text.split('\n').map(|line| (mark, line)));
            }
        }
    }

    fn without(&self, unwanted: char) -> String {
        let kept = self.lines.iter().filter(|(mark, _)| *mark != unwanted);
        kept.map(|(_, text)| *text).collect::<Vec<_>>().join("\n")
    }

    fn write(&self, lines: &mut Vec<String>) {
        lines.push(format!("@@{}", self.anchor));
        for (mark, text) in &self.lines {
            lines.push(format!("{mark}{text}"));
        }
        if self.is_at_end {
            lines.push(END_OF_FILE.to_owned());
        }
    }
}

fn parse(patch: &str) -> Option<Vec<FileChange<'_>>> {
    let (_, body) = patch.split_once(BEGIN)?;
    let (body, _) = body.rsplit_once(END)?;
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
            Some(FileChange::Update { move_to, .. }) if line.starts_with(MOVE_TO) => {
                *move_to = line.strip_prefix(MOVE_TO);
            }
            Some(FileChange::Update { hunks, .. }) if line.trim() == END_OF_FILE => {
                if let Some(hunk) = hunks.last_mut() {
                    hunk.is_at_end = true;
                }
            }
            _ if ["", END_OF_FILE].contains(&line.trim()) => {}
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
    if let Some(anchor) = line.strip_prefix("@@") {
        hunks.push(Hunk {
            anchor,
            ..Hunk::default()
        });
        return Some(());
    }
    if hunks.is_empty() {
        if line.trim().is_empty() {
            return Some(());
        }
        hunks.push(Hunk::default());
    }
    let marked = match line.split_at_checked(1).unwrap_or((" ", line)) {
        ("-", text) => ('-', text),
        ("+", text) => ('+', text),
        (" ", text) => (' ', text),
        _ => return None,
    };
    hunks.last_mut()?.lines.push(marked);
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
                lines: vec![(' ', "*** Delete File: c"), ('+', "x")],
                ..Hunk::default()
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

    #[test]
    fn a_patch_is_written_as_it_was_read() -> Result<()> {
        let text = "*** Begin Patch\n*** Add File: a\n+x\n+\n*** Update File: b\n*** Move to: c\n\
                    @@ fn main\n keep\n-old\n+new\n*** End of File\n*** Delete File: d\n*** End Patch";
        assert_eq!(Patch::parse(text)?.text(), text);
        Ok(())
    }
}
