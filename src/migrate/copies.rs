//! Hooks that the host already runs from its own files, and that would then run twice.

use super::edits::Step;
use super::plan::{Draft, Source};
use crate::claude::{Hook, Origin};
use crate::compat::{Assessment, Likeness, OwnHooks, OwnPrograms};
use crate::env::Env;
use crate::host::{Host, Setup, Target};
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
    setup: &Setup,
    entries_file: &Path,
    assessments: &mut [Assessment],
    source: &Source,
) -> Copies {
    let (table, target) = (host.table(), source.target());
    let own_hooks = OwnHooks::new(table, setup.own_hooks());
    let mut copies = Copies::new();
    let mut not_replaced = Vec::new();
    let mut fates = Fates {
        env: target.env,
        known: BTreeMap::new(),
    };
    for (index, (loaded, _)) in source.hooks.iter().enumerate() {
        if !assessments[index].outcome.runs() {
            continue;
        }
        let mut similar = Vec::new();
        for (own, likeness) in
            own_hooks.like(&loaded.hook, |own| host.is_imported_copy(&loaded.hook, own))
        {
            let is_replaced = match likeness {
                Likeness::Imported => {
                    own.span.file == entries_file && fates.reaches_as_far(&loaded.hook, own)
                }
                Likeness::SameHook => {
                    is_editable(own)
                        && is_beside(own, entries_file, table, target)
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
                similar.push((own, likeness));
            }
        }
        not_replaced.push((index, similar));
    }

    let mut staying = setup.own_hooks();
    staying.retain(|own| !is_among(own, &copies));
    let programs = OwnPrograms::new(table, staying);
    for (index, mut similar) in not_replaced {
        let hook = &source.hooks[index].0.hook;
        similar.retain(|(own, _)| !is_among(own, &copies));
        for own in programs.shared_with(hook) {
            if !similar.iter().any(|(copy, _)| std::ptr::eq(*copy, own)) {
                similar.push((own, Likeness::SameProgram));
            }
        }
        similar.sort_by_key(|(own, _)| position_of(own, setup));
        for (own, likeness) in similar {
            assessments[index].add(kept_copy(table, hook, own, likeness, target));
        }
    }
    copies
}

fn is_among(own: &RawHook, copies: &Copies) -> bool {
    let of_file = copies.get(&own.span.file);
    of_file.is_some_and(|groups| groups.contains(&Group::from(own)))
}

/// In the order in which the host loads its hooks.
fn position_of(own: &RawHook, setup: &Setup) -> (Option<usize>, usize, usize) {
    let mut files = setup.files.iter();
    let file = files.position(|file| file.document.path == own.span.file);
    (file, own.span.line, own.span.column)
}

fn is_editable(own: &RawHook) -> bool {
    own.span.file.extension() != Some("toml".as_ref())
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

    /// Whether everyone who has the copy also has the hook.
    fn reaches_as_far(&mut self, hook: &Hook, copy: &RawHook) -> bool {
        self.of(&copy.span.file).is_none()
            || hook.origin != Origin::Personal && self.are_shared(&copy.span.file, &hook.span.file)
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
        .note(&document, &written, Vec::from_iter(groups), &|_| false)?;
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
