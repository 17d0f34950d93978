//! The shape of the `[own]` section of `mappings/gemini.toml`.

use crate::tables::{HeadlessTable, HostEventName, HostToolName, Json, List, Pairs, Text};

pub struct Own {
    /// Settings that are no longer read, each with its successor.
    pub old_settings: Pairs,
    pub shell: Text,
    pub powershell_suffix: Text,
    /// Variables that every entry sets.
    pub entry_env: Pairs,
    /// Variables that only the `SessionStart` entry sets.
    pub start_entry_env: Pairs,
    /// With one of these it runs inside an editor, and fires no tool events.
    pub editor_flags: List,
    /// Stands between a prompt and the files that it attaches.
    pub attachments_start: Text,
    pub attachment_heading: Text,
    /// With one of these, nobody can answer a question.
    pub unattended_flags: List,
    /// Events whose matcher must be one exact value.
    pub exact_matchers: &'static [HostEventName],
    pub files: Files,
    pub headless: HeadlessTable,
    pub settings: SettingPointers,
    pub variables: Variables,
    pub subagents: Subagents,
    pub compaction: Compaction,
    pub nested_run: NestedRun,
    pub importer: Importer,
}

pub struct Files {
    pub trust: Text,
    pub trust_variable: Text,
    pub system_variable: Text,
}

/// JSON pointers into the settings.
pub struct SettingPointers {
    pub added_folders: Text,
    pub ide_mode: Text,
    pub compaction_threshold: Text,
}

pub struct Variables {
    pub plans: Text,
    pub session: Text,
    pub trusted: Text,
    pub ide_folders: Text,
    /// With `true` in one of these, nobody can answer a question.
    pub unattended: List,
    pub set_for_hooks: List,
    /// In GitHub Actions, all others are hidden from hooks.
    pub kept_in_actions: List,
}

pub struct Subagents {
    pub start_tool: HostToolName,
    pub stop_tool: HostToolName,
}

pub struct Compaction {
    pub window_tokens: f64,
    pub threshold: f64,
    pub acknowledgement: Text,
}

/// The nested run that answers a `prompt` or `agent` hook.
pub struct NestedRun {
    pub program: Text,
    pub flags: List,
    pub variables: Pairs,
    pub instructions_variable: Text,
    pub settings: Json,
    /// JSON pointers to the settings that it takes over from the session.
    pub kept_settings: List,
    pub login_files: List,
    pub reading_tools: &'static [HostToolName],
    pub start_s: f64,
    /// Exit statuses, and parts of an error, which say that it could not log in.
    pub login_statuses: List,
    pub login_errors: List,
    /// Exit statuses which say that it could not start.
    pub start_statuses: List,
}

/// How `gemini hooks migrate --from-claude` rewrites a hook.
pub struct Importer {
    pub event_names: &'static [(Text, HostEventName)],
    pub tool_names: Pairs,
}
