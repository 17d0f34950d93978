//! Marks Claude's files, so that a host which loads them itself leaves their hooks to the bridge.
//!
//! A marker that arrives somewhere without entries turns every hook of its file off there. So it
//! shares its fate in git with entries: the team's, or a spare file that git ignores.

use super::edits::{Edits, Step};
use super::plan::Draft;
use super::record::Record;
use crate::compat::{Assessment, Subscriptions};
use crate::host::{Host, entries};
use crate::jsonc::{Document, Editor, FlawKind, Group, read_bytes};
use crate::places::{self, Scope};
use crate::sys::git;
use crate::tables::{CLAUDE, HostTable};
use anyhow::Result;
use std::path::{Path, PathBuf};
use std::time::Duration;

/// It ignores itself too, so no checkout or stash takes it away.
const IGNORE_RULES: &str = "# Written by hookmigrate.\n/.gitignore\n/hookmigrate.local.json\n";

/// What keeps a marker from standing alone.
#[derive(PartialEq)]
enum Backing {
    Entries,
    SpareEntries,
    Nothing,
}

fn is_marker_of(host: &HostTable) -> impl Fn(&Group) -> bool {
    |group| entries::is_marker(host, group.matcher.as_deref().unwrap_or_default())
}

pub(super) fn plan(
    host: &dyn Host,
    entries_file: &Path,
    has_entries: bool,
    assessments: &mut [Assessment],
    draft: &mut Draft,
) -> Result<()> {
    let (table, scope, settings) = (host.table(), draft.request.scope, draft.settings);
    let Some(spare_file) = host.spare_entries(&draft.plan.project, scope) else {
        return Ok(());
    };
    let own_folder = draft.plan.project.join(CLAUDE.files.folder);
    let mut spare: Option<Subscriptions> = None;
    let mut is_any_added = false;
    for layer in settings.layers_of(scope) {
        let document = &*layer.document;
        if scope == Scope::Project && !document.path.starts_with(&own_folder) {
            continue;
        }
        let in_file: Vec<_> = (0..assessments.len())
            .filter(|index| draft.hooks[*index].0.hook.span.file == document.path)
            .collect();
        let is_loaded = !document.flaws.iter().any(|it| it.kind == FlawKind::Utf16);
        if has_entries && is_loaded && !in_file.is_empty() {
            let backing = backing(&document.path, entries_file, &spare_file, draft);
            if backing == Backing::SpareEntries {
                let needs = in_file.iter().flat_map(|it| assessments[*it].needs.iter());
                spare.get_or_insert_default().extend(needs.cloned());
            }
            if backing != Backing::Nothing {
                is_any_added |= mark(document, table, draft)?;
                continue;
            }
            let reason = table.gap("no-marker").reason(&[
                ("file", &draft.plan.shown(&document.path)),
                ("entries", &draft.plan.shown(entries_file)),
            ]);
            for index in in_file {
                if assessments[index].outcome.runs() {
                    assessments[index].add(reason.clone());
                }
            }
        }
        if entries::marker_in(table, document).is_some() {
            unmark(document, table, &mut draft.record, &mut draft.edits)?;
        }
    }
    if is_any_added {
        draft.plan.notes.push(table.gap("marker").reason(&[]));
    }

    match spare {
        _ if draft.request.as_team && scope == Scope::Project => Ok(()),
        Some(needs) => write_spare(table, &spare_file, needs, draft),
        None => remove_spare(&spare_file, &mut draft.edits),
    }
}

fn backing(file: &Path, entries_file: &Path, spare_file: &Path, draft: &Draft) -> Backing {
    let (real, entries_file) = (places::real(file), places::real(entries_file));
    // Through a symlink, the file may serve other projects too.
    if draft.request.scope == Scope::Project && !real.starts_with(&draft.plan.project) {
        return Backing::Nothing;
    }
    let (of_file, of_entries) = (git::carrier_of(&real), git::carrier_of(&entries_file));
    if of_file.is_some() && of_file != of_entries {
        return Backing::Nothing;
    }
    // People leave the local file uncommitted even where git does not ignore it.
    let stays_behind = of_file.is_none() || file.ends_with(CLAUDE.files.local);
    if of_entries.is_none() || !stays_behind {
        return Backing::Entries;
    }
    let rules = read_bytes(&ignore_file(spare_file)).ok().flatten();
    let are_rules_ours = rules.is_none_or(|rules| rules == IGNORE_RULES.as_bytes());
    if are_rules_ours || git::is_ignored(&places::real(spare_file)) {
        Backing::SpareEntries
    } else {
        Backing::Nothing
    }
}

/// False if it has the marker already, or no room for one. The host skips such a file anyway.
fn mark(document: &Document, host: &HostTable, draft: &mut Draft) -> Result<bool> {
    let (editor, is_ours) = (Editor::faithful(document), is_marker_of(host));
    if editor.set(&[entries::marker(host)], &is_ours).is_err() {
        return Ok(false);
    }
    let Some(marked) = editor.finish().filter(|marked| *marked != document.bytes) else {
        return Ok(false);
    };
    let path = &document.path;
    let marked = Document::parse(path, marked)?;
    draft
        .record
        .note(Some(document), &marked, Vec::new(), &is_ours)?;
    draft
        .edits
        .change(path, Some(document), Some(marked.bytes), Step::Mark);
    Ok(true)
}

pub(super) fn unmark(
    document: &Document,
    host: &HostTable,
    record: &mut Record,
    edits: &mut Edits,
) -> Result<()> {
    let restored = record.restored(document, &is_marker_of(host))?;
    let restored = restored.unwrap_or_else(|| b"{}\n".to_vec());
    record.forget(&document.path);
    edits.change(&document.path, Some(document), Some(restored), Step::Unmark);
    Ok(())
}

fn ignore_file(spare_file: &Path) -> PathBuf {
    spare_file.with_file_name(".gitignore")
}

fn write_spare(
    host: &HostTable,
    path: &Path,
    mut needs: Subscriptions,
    draft: &mut Draft,
) -> Result<()> {
    needs.extend(Subscriptions::always(host).iter().cloned());
    let timeouts = draft.hooks.iter().map(|(source, _)| source.hook.timeout());
    let groups = entries::bridge_entries(
        host,
        draft.request.scope,
        &Subscriptions::always(host),
        &needs,
        timeouts.max().unwrap_or(Duration::ZERO),
    );
    let editor = Editor::repairing(None, &[]);
    editor.set(&groups, |_| true)?;

    if !ignore_file(path).exists() {
        let rules = Some(IGNORE_RULES.into());
        draft
            .edits
            .store(&ignore_file(path), rules, Step::Entries)?;
    }
    if !path.exists() {
        let note = host.gap("spare-entries");
        let note = note.reason(&[("file", &draft.plan.shown(path))]);
        draft.plan.notes.push(note);
    }
    Ok(draft.edits.store(path, editor.finish(), Step::Entries)?)
}

pub(super) fn remove_spare(path: &Path, edits: &mut Edits) -> Result<()> {
    edits.store(path, None, Step::Entries)?;
    let rules = read_bytes(&ignore_file(path))?;
    if rules.is_some_and(|rules| rules == IGNORE_RULES.as_bytes()) {
        edits.store(&ignore_file(path), None, Step::Entries)?;
    }
    Ok(())
}
