//! The rules that concern no one host, one to a file. `docs/doctor.md` has a section for each.

mod bash_syntax_in_sh;
mod bridge_behind_script;
mod bridge_not_on_path;
mod claude_hooks_disabled;
mod claude_malformed_entry;
mod claude_misplaced_hooks;
mod claude_unknown_event;
mod claude_unreadable_file;
mod empty_catch;
mod entry_needs_sh;
mod exit_1_does_not_block;
mod if_never_holds;
mod input_never_read;
mod invalid_decision;
mod matcher_never_matches;
mod matcher_too_wide;
mod migration_out_of_date;
mod missing_event_name;
mod no_git_bash;
mod not_migrated;
mod old_block_decision;
mod permission_dead;
mod permission_malformed;
mod plugin_not_installed;
mod program_not_found;
mod refusal_never_made;
mod relative_script_path;
mod script_crlf;
mod script_missing;
mod script_not_executable;
mod shell_walks_past;
mod started_in_subfolder;
mod timeout_in_milliseconds;
mod unknown_variable;
mod unquoted_project_path;
mod untested_host_version;
mod untrusted_folder;
mod url_pathname;
mod worktree_lacks_settings;

pub(super) use no_git_bash::is_for_bash;

pub static ALL: &[&super::Rule] = &[
    &claude_unreadable_file::RULE,
    &claude_hooks_disabled::RULE,
    &claude_unknown_event::RULE,
    &claude_malformed_entry::RULE,
    &claude_misplaced_hooks::RULE,
    &permission_malformed::RULE,
    &plugin_not_installed::RULE,
    &untrusted_folder::RULE,
    &started_in_subfolder::RULE,
    &worktree_lacks_settings::RULE,
    &migration_out_of_date::RULE,
    &entry_needs_sh::RULE,
    &bridge_not_on_path::RULE,
    &bridge_behind_script::RULE,
    &untested_host_version::RULE,
    &not_migrated::RULE,
    &matcher_never_matches::RULE,
    &matcher_too_wide::RULE,
    &if_never_holds::RULE,
    &permission_dead::RULE,
    &shell_walks_past::RULE,
    &script_missing::RULE,
    &no_git_bash::RULE,
    &program_not_found::RULE,
    &script_not_executable::RULE,
    &script_crlf::RULE,
    &bash_syntax_in_sh::RULE,
    &relative_script_path::RULE,
    &unquoted_project_path::RULE,
    &timeout_in_milliseconds::RULE,
    &unknown_variable::RULE,
    &input_never_read::RULE,
    &refusal_never_made::RULE,
    &exit_1_does_not_block::RULE,
    &missing_event_name::RULE,
    &invalid_decision::RULE,
    &old_block_decision::RULE,
    &url_pathname::RULE,
    &empty_catch::RULE,
];
