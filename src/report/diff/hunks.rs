//! Compares two texts line by line, and groups the changes into hunks.

use crate::report::mask::Masked;
use similar::{Algorithm, ChangeTag};
use std::time::{Duration, Instant};

const CONTEXT_LINES: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum View {
    /// For people to read.
    Masked,
    /// For `git apply`, with no more of the user's values than it needs.
    Exact,
}

struct Line<'a> {
    tag: ChangeTag,
    exact: &'a str,
    masked: &'a str,
    /// How many lines of the old text, and of the new one, come before it.
    old_index: usize,
    new_index: usize,
}

impl Line<'_> {
    fn has_users_value(&self) -> bool {
        self.exact != self.masked
    }
}

#[derive(Default)]
pub struct Hunks {
    pub text: String,
    /// How many lines of the text hold one of the user's values or comments.
    pub exposed_lines: usize,
}

pub fn between(before: &Masked, after: &Masked, view: View) -> Hunks {
    let (old_masked, new_masked) = (before.show_all(), after.show_all());
    let lines = compare([&before.text, &after.text], [&old_masked, &new_masked]);
    let is_printed = choose(&lines, view);

    let mut hunks = Hunks::default();
    let mut start = 0;
    for run in is_printed.chunk_by(|a, b| a == b) {
        if run[0] {
            hunks.add(&lines[start..start + run.len()], view);
        }
        start += run.len();
    }
    hunks
}

/// As git does, this ends lines at line feeds only.
fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Each pair is the old text and the new one.
fn compare<'a>(exact: [&'a str; 2], masked: [&'a str; 2]) -> Vec<Line<'a>> {
    let [old, new] = exact.map(split);
    let [old_masked, new_masked] = masked.map(split);
    let deadline = Some(Instant::now() + Duration::from_secs(1));
    let operations = similar::capture_diff_slices_deadline(Algorithm::Myers, &old, &new, deadline);

    let mut lines = Vec::new();
    let (mut old_index, mut new_index) = (0, 0);
    for operation in operations {
        for change in operation.iter_changes(&old, &new) {
            let tag = change.tag();
            let (exact, masked) = match tag {
                ChangeTag::Insert => (new[new_index], new_masked[new_index]),
                _ => (old[old_index], old_masked[old_index]),
            };
            lines.push(Line {
                tag,
                exact,
                masked,
                old_index,
                new_index,
            });
            old_index += usize::from(tag != ChangeTag::Insert);
            new_index += usize::from(tag != ChangeTag::Delete);
        }
    }
    lines
}

/// For each line, whether it is a change or the context of one.
fn choose(lines: &[Line], view: View) -> Vec<bool> {
    let mut is_printed = vec![false; lines.len()];
    for (index, line) in lines.iter().enumerate() {
        if line.tag == ChangeTag::Equal {
            continue;
        }
        let above = context(lines[..index].iter().rev(), view);
        // Git takes a hunk with no line after its change for the end of the file.
        let below = context(lines[index + 1..].iter(), view).max(1);
        is_printed[index - above..lines.len().min(index + below + 1)].fill(true);
    }
    // Git needs an old line in every hunk, which an addition at the very end may lack.
    if let Some(last_old) = lines.iter().rposition(|line| line.tag != ChangeTag::Insert)
        && last_old + 1 < lines.len()
    {
        is_printed[last_old] = true;
    }
    is_printed
}

/// How many of the lines next to a change to print with it.
fn context<'a>(neighbours: impl Iterator<Item = &'a Line<'a>>, view: View) -> usize {
    neighbours
        .take(CONTEXT_LINES)
        .take_while(|line| view == View::Masked || !line.has_users_value())
        .count()
}

impl Hunks {
    fn add(&mut self, lines: &[Line], view: View) {
        let old = range(lines[0].old_index, lines, ChangeTag::Insert);
        let new = range(lines[0].new_index, lines, ChangeTag::Delete);
        self.text.extend(["@@ -", &old, " +", &new, " @@\n"]);
        for line in lines {
            self.text.push(match line.tag {
                ChangeTag::Equal => ' ',
                ChangeTag::Delete => '-',
                ChangeTag::Insert => '+',
            });
            if view == View::Masked {
                self.text += line.masked;
            } else {
                self.text += line.exact;
                self.exposed_lines += usize::from(line.has_users_value());
            }
            if !line.exact.ends_with('\n') {
                self.text += "\n\\ No newline at end of file\n";
            }
        }
    }
}

/// One side's part of a hunk's header. That side lacks the lines tagged `absent`.
fn range(index: usize, lines: &[Line], absent: ChangeTag) -> String {
    match lines.iter().filter(|line| line.tag != absent).count() {
        0 => format!("{index},0"),
        1 => (index + 1).to_string(),
        length => format!("{},{length}", index + 1),
    }
}
