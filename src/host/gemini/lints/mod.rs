//! The rules of `doctor` for Gemini CLI, one to a file. `docs/doctor.md` has a section for each.

mod cannot_start;
mod claude_answer;
mod expanded_variable;
mod hook_disabled;
mod hooks_off;
mod incomplete_handler;
mod lifecycle_matcher;
mod old_setting;
mod text_before_json;
mod timeout_in_seconds;
mod tool_name;
mod unknown_event;

pub static ALL: &[&crate::host::Lint] = &[
    &cannot_start::LINT,
    &hooks_off::LINT,
    &old_setting::LINT,
    &hook_disabled::LINT,
    &unknown_event::LINT,
    &incomplete_handler::LINT,
    &tool_name::LINT,
    &lifecycle_matcher::LINT,
    &timeout_in_seconds::LINT,
    &expanded_variable::LINT,
    &claude_answer::LINT,
    &text_before_json::LINT,
];
