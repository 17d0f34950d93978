//! Marks Claude's files, so that a host which loads them itself leaves their hooks to the bridge.

use super::edits::{Edits, Step};
use super::plan::Draft;
use super::record::Record;
use crate::git;
use crate::hosts::entries;
use crate::json::{Document, Editor, FlawKind, Group};
use crate::outcome::Assessment;
use crate::places::{self, Scope};
use crate::tables::{CLAUDE, HostTable};
use anyhow::Result;
use std::path::Path;

pub(super) fn is_marker_of(host: &HostTable) -> impl Fn(&Group) -> bool {
    |group| entries::is_marker(host, group.matcher.as_deref().unwrap_or_default())
}

pub(super) fn plan(
    host: &'static HostTable,
    entries_file: &Path,
    has_entries: bool,
    assessments: &mut [Assessment],
    draft: &mut Draft,
) -> Result<()> {
    let (scope, is_ours) = (draft.request.scope, is_marker_of(host));
    let own_folder = draft.plan.project.join(CLAUDE.files.folder);
    let documents = draft
        .settings
        .layers_of(scope)
        .iter()
        .map(|layer| &*layer.document);
    let mut is_any_added = false;
    for document in
        documents.filter(|document| scope == Scope::User || document.path.starts_with(&own_folder))
    {
        let path = &document.path;
        let is_marked = document
            .hooks
            .iter()
            .any(|listed| entries::is_marker(host, listed.matcher()));
        let is_in_file = |index: &usize| draft.hooks[*index].0.hook.span.file == *path;
        let own_hooks: Vec<_> = (0..assessments.len()).filter(is_in_file).collect();
        let is_readable = !document
            .flaws
            .iter()
            .any(|flaw| flaw.kind == FlawKind::Utf16);
        let is_needed = has_entries && is_readable && !own_hooks.is_empty();

        if is_needed && travels_alone(path, entries_file, scope, &draft.plan.project) {
            let named = [
                ("file", &*draft.plan.shown(path)),
                ("entries", &draft.plan.shown(entries_file)),
            ];
            let running = own_hooks
                .into_iter()
                .filter(|index| assessments[*index].outcome.runs())
                .collect::<Vec<_>>();
            running
                .into_iter()
                .for_each(|index| assessments[index].add(host.gap("no-marker").reason(&named)));
        } else if is_needed {
            let editor = Editor::faithful(document);
            // A file with no room for a marker is one that the host skips anyway.
            let marked = editor
                .set(&[entries::marker(host)], &is_ours)
                .ok()
                .and_then(|()| editor.finish());
            if let Some(marked) = marked.filter(|marked| *marked != document.bytes) {
                let marked = Document::parse(path, marked)?;
                draft
                    .record
                    .note(Some(document), &marked, Vec::new(), &is_ours)?;
                draft
                    .edits
                    .change(path, Some(document), Some(marked.bytes), Step::Mark);
                is_any_added = true;
            }
            continue;
        }
        if is_marked {
            unmark(document, host, &mut draft.record, &mut draft.edits)?;
        }
    }
    draft
        .plan
        .notes
        .extend(is_any_added.then(|| host.gap("marker").reason(&[])));
    Ok(())
}

pub(super) fn unmark(
    document: &Document,
    host: &HostTable,
    record: &mut Record,
    edits: &mut Edits,
) -> Result<()> {
    let restored = record
        .restored(document, &is_marker_of(host))?
        .unwrap_or_else(|| b"{}\n".to_vec());
    record.forget(&document.path);
    edits.change(&document.path, Some(document), Some(restored), Step::Unmark);
    Ok(())
}

/// A marker that arrives somewhere without its entries turns every hook off there.
fn travels_alone(file: &Path, entries_file: &Path, scope: Scope, project: &Path) -> bool {
    let [file, entries_file] = [file, entries_file].map(places::real);
    let may_serve_other_projects = scope == Scope::Project && !file.starts_with(project);
    may_serve_other_projects
        || git::carrier_of(&file)
            .is_some_and(|repository| Some(repository) != git::carrier_of(&entries_file))
}
