//! Entries that are written, but that the host will not start.

use super::outcomes::Outcomes;
use super::plan::{Draft, Source};
use super::rules::PlannedRule;
use crate::claude::{Origin, Scope};
use crate::compat::Outcome;
use crate::host::{Host, Setup};
use crate::jsonc::Span;
use crate::sys::{Readers, git, paths};
use crate::tables::{Reason, claude as gaps};
use std::path::Path;

pub(super) fn why(host: &dyn Host, setup: &Setup, file: &Path, source: &Source) -> Option<Reason> {
    let target = source.target();
    if is_private_system_file(file, target.scope) {
        let blanks = [("file", &*target.shown(file)), ("host", host.table().title)];
        return Some(gaps::SYSTEM_FILE_PRIVATE.reason(&blanks));
    }
    host.why_entries_never_run(target, setup)
}

/// Windows gives rights to lists of users, which do not tell whether everyone is on them.
fn is_private_system_file(file: &Path, scope: Scope) -> bool {
    if cfg!(windows) || scope != Scope::Managed || !file.exists() {
        return false;
    }
    let real = paths::real(file);
    Readers::of(&real, &real) != Readers::Everyone
}

/// In another scope, managed hooks and rules are left alone: the system's entries may run them.
pub(super) fn mark_unsupported(
    reason: &Reason,
    outcomes: &mut Outcomes,
    rules: &mut [PlannedRule],
    source: &Source,
) {
    let is_system = source.request.scope == Scope::Managed;
    for ((loaded, _), assessment) in source.hooks.iter().zip(&mut outcomes.hooks) {
        if assessment.outcome.runs() && (is_system || loaded.hook.origin != Origin::Managed) {
            assessment.outcome = Outcome::Unsupported;
            assessment.reasons = vec![reason.clone()];
        }
    }
    for row in rules {
        if row.outcome.runs() && (is_system || row.rule.origin != Origin::Managed) {
            row.outcome = Outcome::Unsupported;
            row.reasons = vec![reason.clone()];
        }
    }
}

/// A project's check fails only for a cause in its repository, so that every clone gets one answer.
pub(super) fn fail_check(
    reason: Reason,
    setup: &Setup,
    file: &Path,
    source: &Source,
    draft: &mut Draft,
) {
    if !source.request.as_team {
        return;
    }
    if source.request.scope != Scope::Project {
        draft.plan.failures.push((Span::at(file, 1), reason));
        return;
    }
    let root = git::root_of(source.project).unwrap_or(source.project);
    if let Some(span) = setup.switch_of_entries()
        && span.file.starts_with(root)
        && !source.request.env.is_home(root)
    {
        draft.plan.failures.push((span.clone(), reason));
    }
}
