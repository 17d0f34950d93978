//! Puts the wanted entries into the host's file, and leaves all else in it alone.

use super::copies;
use super::edits::Step;
use super::plan::{Draft, Source};
use crate::host::entries::{self, Installed};
use crate::host::{self, Host, Target};
use crate::jsonc::{Document, Editor, Group, Unreadable};
use crate::sys::paths;
use crate::tables::claude as gaps;
use anyhow::{Result, bail};
use indexmap::IndexSet;
use std::path::Path;

pub(super) fn is_entry(group: &Group) -> bool {
    entries::mode_of(&group.handler).is_some()
}

pub(super) fn read(
    host: &dyn Host,
    path: &Path,
    source: &Source,
    draft: &Draft,
) -> Result<Option<Document>> {
    if let Some(format) = host.entries_format(draft.plan.scope) {
        return Ok(format.read(path)?);
    }
    refuse_link_to_other_host(host, path, source.target())?;
    let document = match draft.edits.document(path) {
        Ok(Some(document)) => document,
        // With nothing to write, a broken file is not our concern.
        Err(error) if source.has_work() || super::policy::lacks_required_plugin(source) => {
            return Err(error.into());
        }
        _ => return Ok(None),
    };
    // Our entries in a Claude file would change what Claude Code does.
    for layer in source.settings.layers() {
        let other = &layer.document;
        if other.bytes == document.bytes && paths::real(&other.path) == paths::real(path) {
            bail!(shared_with(&other.path, host, path, source.target()));
        }
    }
    Ok(Some(document))
}

/// Each host's entries would replace the other's.
fn refuse_link_to_other_host(host: &dyn Host, path: &Path, target: Target) -> Result<()> {
    if !path.is_symlink() {
        return Ok(());
    }
    for other in host::ALL.iter().map(|it| it.entries_file(target)) {
        if other != path && paths::real(&other) == paths::real(path) {
            bail!(shared_with(&other, host, path, target));
        }
    }
    Ok(())
}

fn shared_with(other: &Path, host: &dyn Host, path: &Path, target: Target) -> Unreadable {
    let (other, host) = (target.shown(other), host.table().title);
    let cause = format!("this is the same file as {other}, and {host} needs one of its own");
    Unreadable::new(path, 1, cause)
}

/// `copies` are other entries of the file that ours replace.
pub(super) fn write(
    host: &dyn Host,
    path: &Path,
    document: Option<&Document>,
    wanted: &[Group],
    copies: IndexSet<Group>,
    draft: &mut Draft,
) -> Result<()> {
    if let Some(format) = host.entries_format(draft.plan.scope) {
        let after = format.with_entries(path, wanted)?;
        return Ok(draft.edits.store(path, after, Step::Entries)?);
    }
    let table = host.table();
    if wanted.is_empty() {
        if Installed::read(table, document).mode.is_none() {
            return Ok(());
        }
        if let Some(document) = document
            && !draft.record.has_replaced_groups(path)
        {
            return restore(document, &is_entry, Step::Entries, draft);
        }
    }

    let editor = Editor::repairing(document, table.accepted_flaws());
    editor.set(wanted, |group| is_entry(group) || copies.contains(group))?;
    let after = editor.finish().unwrap_or_else(|| b"{}\n".to_vec());
    let Some(document) = document else {
        draft.record.note_new(path, &draft.plan.project);
        draft.edits.change(path, None, Some(after), Step::Entries);
        return Ok(());
    };
    if document.bytes == after {
        return ensure_loadable(host, document);
    }
    let written = Document::parse(path, after)?;
    ensure_loadable(host, &written)?;

    if let Some(flaw) = document.flaw_besides(table.accepted_flaws()) {
        draft.plan.notes.push(gaps::REPAIRED.reason(&[
            ("file", &draft.plan.shown(path)),
            ("host", table.title),
            ("cause", &flaw.kind.to_string()),
        ]));
    }
    if !copies.is_empty() {
        let note = copies::note(path, copies.len(), draft);
        draft.plan.notes.push(note);
    }
    draft
        .record
        .note(document, &written, Vec::from_iter(copies), &is_entry)?;
    let after = Some(written.bytes);
    draft
        .edits
        .change(path, Some(document), after, Step::Entries);
    Ok(())
}

fn ensure_loadable(host: &dyn Host, document: &Document) -> Result<()> {
    if let Some(rejection) = host.rejection(document) {
        let (host, cause) = (host.table().title, rejection.cause);
        let cause = format!("{host} would not load this file, because of {cause}");
        bail!(Unreadable::new(&document.path, rejection.line, cause));
    }
    Ok(())
}

/// Adds a note if the edits so far change how the host treats its own hooks in the file.
pub(super) fn note_moved_hooks(
    host: &dyn Host,
    target: Target,
    before: &Document,
    draft: &mut Draft,
) {
    if host.needs_agreement()
        && let Ok(Some(after)) = draft.edits.document(&before.path)
    {
        draft
            .plan
            .notes
            .extend(host.note_on_moved_hooks(target, before, &after));
    }
}

/// Takes what is ours out of a file, and brings back what it replaced.
pub(super) fn restore(
    document: &Document,
    is_ours: &dyn Fn(&Group) -> bool,
    step: Step,
    draft: &mut Draft,
) -> Result<()> {
    let mut restored = draft.record.restored(document, is_ours)?;
    // Only a file of entries can be one that we created.
    if step != Step::Entries {
        restored.get_or_insert_with(|| b"{}\n".to_vec());
    }
    let path = &document.path;
    draft.record.forget(path);
    draft.edits.change(path, Some(document), restored, step);
    Ok(())
}

/// A broken file that never had anything of ours need not stop an undoing.
pub(super) fn read_if_ours(path: &Path, draft: &Draft) -> Result<Option<Document>, Unreadable> {
    let document = draft.edits.document(path);
    if document.is_err() {
        let bytes = if path.is_file() {
            std::fs::read(path).ok()
        } else {
            None
        };
        let name = crate::env::PROGRAM.as_bytes();
        if bytes.is_none_or(|bytes| memchr::memmem::find(&bytes, name).is_none()) {
            return Ok(None);
        }
    }
    document
}
