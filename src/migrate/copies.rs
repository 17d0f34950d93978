//! Hooks that the host already runs from its own files, and that would then run twice.

use super::edits::Step;
use super::plan::{Draft, Source};
use crate::claude::{Hook, Origin};
use crate::compat::{Assessment, Likeness, OwnHooks};
use crate::env::Env;
use crate::host::{Host, Target};
use crate::jsonc::{Document, Editor, Group, RawHook};
use crate::sys::{git, paths};
use crate::tables::{HostTable, Reason, claude as gaps};
use anyhow::Result;
use indexmap::IndexSet;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The copies to take out, by file.
pub(super) type Copies = BTreeMap<PathBuf, IndexSet<Group>>;

/// A hook whose copy stays `differs`.
pub(super) fn find(
    host: &dyn Host,
    entries_file: &Path,
    assessments: &mut [Assessment],
    source: &Source,
) -> Copies {
    let (table, target) = (host.table(), source.target());
    let setup = host.setup(target.env, target.project);
    let own_hooks = OwnHooks::new(table, setup.own_hooks());
    let mut copies = Copies::new();
    let mut similar = Vec::new();
    let mut fates = Fates {
        env: target.env,
        known: BTreeMap::new(),
    };
    for (index, (loaded, _)) in source.hooks.iter().enumerate() {
        if !assessments[index].outcome.runs() {
            continue;
        }
        for (own, likeness) in
            own_hooks.like(&loaded.hook, |own| host.is_imported_copy(&loaded.hook, own))
        {
            let is_replaced = match likeness {
                Likeness::Imported => own.span.file == entries_file,
                Likeness::SameHook => {
                    is_beside(own, entries_file, table, target)
                        && loaded.hook.origin != Origin::Personal
                        && fates.are_shared(&own.span.file, entries_file)
                        && fates.are_shared(&own.span.file, &loaded.hook.span.file)
                }
                Likeness::SameProgram => false,
            };
            if is_replaced {
                let of_file = copies.entry(own.span.file.clone()).or_default();
                of_file.insert(Group::from(own));
            } else {
                similar.push((index, own, likeness));
            }
        }
    }
    for (index, own, likeness) in similar {
        let replaced = copies.get(&own.span.file);
        if replaced.is_none_or(|groups| !groups.contains(&Group::from(own))) {
            let hook = &source.hooks[index].0.hook;
            let reason = kept_copy(table, hook, own, likeness, target);
            assessments[index].add(reason);
        }
    }
    copies
}

/// Whether the entries serve every session that the copy does. A package's serve fewer.
fn is_beside(own: &RawHook, entries_file: &Path, host: &HostTable, target: Target) -> bool {
    own.span.file.parent() == entries_file.parent()
        && (entries_file.starts_with(target.project)
            || entries_file.starts_with(host.home(target.env)))
}

/// Which repository carries each file, asked once.
struct Fates<'a> {
    env: &'a Env,
    known: BTreeMap<PathBuf, Option<PathBuf>>,
}

impl Fates<'_> {
    fn are_shared(&mut self, one: &Path, other: &Path) -> bool {
        one == other || self.of(one) == self.of(other)
    }

    fn of(&mut self, file: &Path) -> Option<PathBuf> {
        let fate = self.known.entry(file.to_owned());
        fate.or_insert_with(|| git::carrier_of(self.env, &paths::real(file)).map(Path::to_owned))
            .clone()
    }
}

fn kept_copy(
    host: &HostTable,
    hook: &Hook,
    own: &RawHook,
    likeness: Likeness,
    target: Target,
) -> Reason {
    let gap = if likeness == Likeness::SameProgram || hook.is_guard() {
        &gaps::OWN_COPY
    } else {
        &gaps::LEFT_TO_COPY
    };
    let place = format!("{}:{}", target.shown(&own.span.file), own.span.line);
    gap.reason(&[("place", &place), ("host", host.title)])
}

/// Takes the copies out of a file that holds none of our entries.
pub(super) fn remove(path: &Path, groups: IndexSet<Group>, draft: &mut Draft) -> Result<()> {
    let Some(document) = draft.edits.document(path)? else {
        return Ok(());
    };
    let editor = Editor::faithful(&document);
    editor.set(&[], |group| groups.contains(group))?;
    let written = Document::parse(path, editor.finish().unwrap_or_else(|| b"{}\n".to_vec()))?;
    draft.plan.notes.push(note(path, groups.len(), draft));
    draft
        .record
        .note(Some(&document), &written, Vec::from_iter(groups), &|_| {
            false
        })?;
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
