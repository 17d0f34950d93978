//! Plans what a host asks for beside its entries: marks in Claude's files, and whole files.

use super::edits::Step;
use super::entries_file;
use super::plan::Draft;
use crate::host::{Companions, Mark};
use crate::jsonc::{Document, Editor, Group};
use anyhow::Result;

pub(super) fn plan(companions: Companions, draft: &mut Draft) -> Result<()> {
    for mark in &companions.marks {
        plan_mark(mark, draft)?;
    }
    for (path, content) in companions.files {
        draft.edits.store(&path, content, Step::Entries)?;
    }
    draft.plan.notes.extend(companions.notes);
    Ok(())
}

fn plan_mark(mark: &Mark, draft: &mut Draft) -> Result<()> {
    let Some(document) = entries_file::read_if_ours(&mark.file, draft)? else {
        return Ok(());
    };
    let is_ours = |group: &Group| group.matcher == mark.group.matcher;
    if !mark.is_wanted {
        if document.hooks.iter().any(|hook| is_ours(&hook.into())) {
            entries_file::restore(&document, &is_ours, Step::Unmark, draft)?;
        }
        return Ok(());
    }

    let editor = Editor::faithful(&document);
    // A file with no room for the mark is one that the host skips anyway.
    if editor
        .set(std::slice::from_ref(&mark.group), is_ours)
        .is_ok()
        && let Some(marked) = editor.finish()
        && marked != document.bytes
    {
        let marked = Document::parse(&mark.file, marked)?;
        draft
            .record
            .note(&document, &marked, Vec::new(), &is_ours)?;
        let after = Some(marked.bytes);
        draft
            .edits
            .change(&mark.file, Some(&document), after, Step::Mark);
    }
    Ok(())
}
