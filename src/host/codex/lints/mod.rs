//! The rules of `doctor` for Codex, one to a file. `docs/doctor.md` has a section for each.

mod claude_hook;
mod file_skipped;
mod hook_not_trusted;
mod hooks_off;
mod not_agreed;

pub static ALL: &[&crate::host::Lint] = &[
    &hooks_off::LINT,
    &file_skipped::LINT,
    &hook_not_trusted::LINT,
    &not_agreed::LINT,
    &claude_hook::LINT,
];
