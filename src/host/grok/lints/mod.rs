//! The rules of `doctor` for Grok, one to a file. `docs/doctor.md` has a section for each.

mod cuts_hook_short;
mod entry_disabled;
mod file_skipped;
mod fires_twice;
mod managed_hooks_only;
mod marker_without_bridge;
mod misreads_hook;
mod no_repository;
mod unset_variable;

pub static ALL: &[&crate::host::Lint] = &[
    &no_repository::LINT,
    &managed_hooks_only::LINT,
    &entry_disabled::LINT,
    &file_skipped::LINT,
    &marker_without_bridge::LINT,
    &unset_variable::LINT,
    &misreads_hook::LINT,
    &cuts_hook_short::LINT,
    &fires_twice::LINT,
];
