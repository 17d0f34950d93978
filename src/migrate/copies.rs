//! Hooks that the host already runs from its own files, and that would then run twice.

use super::edits::Step;
use super::plan::Draft;
use crate::claude::{Hook, Origin};
use crate::compat::{Assessment, Likeness, OwnHooks};
use crate::host::Host;
use crate::jsonc::{Document, Editor, Group, RawHook};
use crate::places;
use crate::sys::git;
use crate::tables::{HostTable, Reason, claude as gaps};
use anyhow::Result;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The copies to take out, by file.
pub(super) type Copies = BTreeMap<PathBuf, Vec<Group>>;

/// A hook whose copy stays `differs`.
pub(super) fn find(
    host: &dyn Host,
    entries_file: &Path,
    assessments: &mut [Assessment],
    draft: &Draft,
) -> Copies {
    let table = host.table();
    let setup = host.setup(&draft.plan.project);
    let own_hooks = OwnHooks::new(table, setup.own_hooks(table));
    let mut copies = Copies::new();
    let mut similar = Vec::new();
    let mut fates = Fates::default();
    for (index, (source, _)) in draft.hooks.iter().enumerate() {
        if !assessments[index].outcome.runs() {
            continue;
        }
        for (own, likeness) in own_hooks.like(&source.hook) {
            let is_replaced = match likeness {
                Likeness::Imported => own.span.file == entries_file,
                Likeness::SameHook => {
                    is_beside(own, entries_file, table, draft)
                        && source.hook.origin != Origin::Personal
                        && fates.are_shared(&own.span.file, entries_file)
                        && fates.are_shared(&own.span.file, &source.hook.span.file)
                }
                Likeness::SameProgram => false,
            };
            if is_replaced {
                let of_file = copies.entry(own.span.file.clone()).or_default();
                of_file.push(Group::from(own));
            } else {
                similar.push((index, own, likeness));
            }
        }
    }
    for (index, own, likeness) in similar {
        let replaced = copies.get(&own.span.file);
        if replaced.is_none_or(|groups| !groups.contains(&Group::from(own))) {
            let hook = &draft.hooks[index].0.hook;
            let reason = kept_copy(table, hook, own, likeness, &draft.plan.project);
            assessments[index].add(reason);
        }
    }
    copies
}

/// Whether the entries serve every session that the copy does. A package's serve fewer.
fn is_beside(own: &RawHook, entries_file: &Path, host: &HostTable, draft: &Draft) -> bool {
    own.span.file.parent() == entries_file.parent()
        && (entries_file.starts_with(&draft.plan.project) || entries_file.starts_with(host.home()))
}

/// Which repository carries each file, asked once.
#[derive(Default)]
struct Fates(BTreeMap<PathBuf, Option<PathBuf>>);

impl Fates {
    fn are_shared(&mut self, one: &Path, other: &Path) -> bool {
        one == other || self.of(one) == self.of(other)
    }

    fn of(&mut self, file: &Path) -> Option<PathBuf> {
        let fate = self.0.entry(file.to_owned());
        fate.or_insert_with(|| git::carrier_of(&places::real(file)).map(Path::to_owned))
            .clone()
    }
}

fn kept_copy(
    host: &HostTable,
    hook: &Hook,
    own: &RawHook,
    likeness: Likeness,
    project: &Path,
) -> Reason {
    let gap = if likeness == Likeness::SameProgram || hook.is_guard() {
        &gaps::OWN_COPY
    } else {
        &gaps::LEFT_TO_COPY
    };
    let place = format!(
        "{}:{}",
        places::shown(&own.span.file, project),
        own.span.line
    );
    gap.reason(&[("place", &place), ("host", host.title)])
}

/// Takes the copies out of a file that holds none of our entries.
pub(super) fn remove(path: &Path, groups: Vec<Group>, draft: &mut Draft) -> Result<()> {
    let Some(document) = draft.edits.document(path)? else {
        return Ok(());
    };
    let editor = Editor::faithful(&document);
    editor.set(&[], |group| groups.contains(group))?;
    let written = Document::parse(path, editor.finish().unwrap_or_else(|| b"{}\n".to_vec()))?;
    draft.plan.notes.push(note(path, groups.len(), draft));
    draft
        .record
        .note(Some(&document), &written, groups, &|_| false)?;
    // Like a marker, this turns a hook off, so it follows the entries.
    draft
        .edits
        .change(path, Some(&document), Some(written.bytes), Step::Mark);
    Ok(())
}

pub(super) fn note(path: &Path, count: usize, draft: &Draft) -> Reason {
    gaps::COPIES.reason(&[
        ("file", &draft.plan.shown(path)),
        ("count", &count.to_string()),
    ])
}
