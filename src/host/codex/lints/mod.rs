//! The rules of `doctor` for Codex, one to a file. `docs/doctor.md` has a section for each.

mod change_not_agreed;
mod claude_hook;
mod file_skipped;
mod hook_not_trusted;
mod hooks_off;

pub static ALL: &[&crate::host::Lint] = &[
    &hooks_off::LINT,
    &file_skipped::LINT,
    &hook_not_trusted::LINT,
    &change_not_agreed::LINT,
    &claude_hook::LINT,
];
