//! One file for each rule. `docs/doctor.md` has a section for each.

mod bridge_not_on_path;
mod claude_hooks_disabled;
mod claude_malformed_entry;
mod claude_unknown_event;
mod claude_unreadable_file;
mod empty_catch;
mod exit_1_does_not_block;
mod gemini_cannot_start;
mod gemini_claude_answer;
mod gemini_expanded_variable;
mod gemini_hook_disabled;
mod gemini_hooks_off;
mod gemini_incomplete_handler;
mod gemini_lifecycle_matcher;
mod gemini_text_before_json;
mod gemini_timeout_in_seconds;
mod gemini_tool_name;
mod gemini_unknown_event;
mod grok_cuts_hook_short;
mod grok_file_skipped;
mod grok_fires_twice;
mod grok_marker_without_bridge;
mod grok_misreads_hook;
mod grok_no_repository;
mod grok_unset_variable;
mod if_never_holds;
mod matcher_never_matches;
mod matcher_too_wide;
mod migration_out_of_date;
mod missing_event_name;
mod not_migrated;
mod old_block_decision;
mod plugin_not_installed;
mod refusal_never_made;
mod relative_script_path;
mod script_crlf;
mod script_missing;
mod script_not_executable;
mod shell_walks_past;
mod timeout_in_milliseconds;
mod unknown_variable;
mod unquoted_project_path;
mod untrusted_folder;
mod url_pathname;

pub static ALL: &[&super::Rule] = &[
    &claude_unreadable_file::RULE,
    &claude_hooks_disabled::RULE,
    &claude_unknown_event::RULE,
    &claude_malformed_entry::RULE,
    &plugin_not_installed::RULE,
    &untrusted_folder::RULE,
    &gemini_cannot_start::RULE,
    &gemini_hooks_off::RULE,
    &gemini_hook_disabled::RULE,
    &gemini_unknown_event::RULE,
    &gemini_incomplete_handler::RULE,
    &grok_no_repository::RULE,
    &grok_file_skipped::RULE,
    &grok_marker_without_bridge::RULE,
    &grok_unset_variable::RULE,
    &migration_out_of_date::RULE,
    &bridge_not_on_path::RULE,
    &not_migrated::RULE,
    &matcher_never_matches::RULE,
    &matcher_too_wide::RULE,
    &if_never_holds::RULE,
    &shell_walks_past::RULE,
    &gemini_tool_name::RULE,
    &gemini_lifecycle_matcher::RULE,
    &script_missing::RULE,
    &script_not_executable::RULE,
    &script_crlf::RULE,
    &relative_script_path::RULE,
    &unquoted_project_path::RULE,
    &timeout_in_milliseconds::RULE,
    &unknown_variable::RULE,
    &refusal_never_made::RULE,
    &exit_1_does_not_block::RULE,
    &missing_event_name::RULE,
    &old_block_decision::RULE,
    &url_pathname::RULE,
    &empty_catch::RULE,
    &gemini_timeout_in_seconds::RULE,
    &gemini_expanded_variable::RULE,
    &gemini_claude_answer::RULE,
    &gemini_text_before_json::RULE,
    &grok_misreads_hook::RULE,
    &grok_cuts_hook_short::RULE,
    &grok_fires_twice::RULE,
];
