//! The shape of the `[own]` section of `mappings/grok.toml`, and of its tools' `own` keys.

use crate::tables::{Event, HeadlessTable, HostToolName, Json, List, Pairs, Text};

pub struct Own {
    /// Spellings of the policy that turns off all hooks but an organisation's.
    pub managed_only_keys: List,
    pub shell: Text,
    /// Why `--native` makes no sense here.
    pub no_native: Text,
    pub max_reason_chars: usize,
    pub max_context_chars: usize,
    pub max_answer_bytes: usize,
    pub max_output_chars: usize,
    /// Ends a field that Grok has cut off.
    pub cut_mark: Text,
    /// With one of these, nobody can answer a question.
    pub unattended_flags: List,
    /// Tools through which a model calls an MCP tool.
    pub mcp_wrappers: &'static [HostToolName],
    /// Claude's yes-or-no fields, for which Grok also takes a word or a digit.
    pub lenient_flags: List,
    /// Claude's numeric fields, for which Grok also takes text.
    pub lenient_numbers: List,
    /// How the id of a prompt starts if Grok wrote that prompt itself.
    pub wake_prompt_ids: List,
    /// Payload keys that are repeated under a second name.
    pub twin_fields: Pairs,
    pub matcher_aliases: Pairs,
    /// Claude's payload fields that Grok omits, or fills with something else.
    pub misread_fields: List,
    /// Claude's handler keys that Grok passes over.
    pub ignored_keys: List,
    pub files: Files,
    pub headless: HeadlessTable,
    pub variables: Variables,
    pub nested_run: NestedRun,
    pub marker: Marker,
}

pub struct Files {
    pub trust: Text,
    pub config: Text,
    /// The first is the weaker. Both may be in the home and in `system_folder`.
    pub policies: List,
    pub system_folder: Text,
    /// The names of hooks that are turned off, one to a line.
    pub disabled_hooks: Text,
    /// The program that its installer puts into its home.
    pub own_program: Text,
    pub history: Text,
    /// The tools that a session offers, beside its history.
    pub offered_tools: Text,
    /// The log of all sessions, in Grok's home folder.
    pub log: Text,
}

pub struct Variables {
    pub trusted: Text,
    pub claude_hooks: Text,
    /// Tells which entry started a hook.
    pub hook_name: Text,
    pub hook_event: Text,
    pub session: Text,
    pub set_for_hooks: List,
}

/// The nested run that answers a `prompt` or `agent` hook.
pub struct NestedRun {
    pub program: Text,
    pub flags: List,
    pub no_tool_flags: List,
    pub reading_flags: List,
    /// Variables that are set to `0`.
    pub switches: List,
    pub dropped_variables: List,
    /// The tables that it takes over from the user's config.
    pub kept_tables: List,
    pub login_file: Text,
    pub login_variable: Text,
    pub start_s: f64,
    /// Parts of an error which say that it could not log in.
    pub login_errors: List,
    /// How an error begins if it could not start. A failed request may have any text.
    pub start_errors: List,
}

/// A Claude entry that stops Grok from loading that file's hooks itself.
pub struct Marker {
    pub event: Event,
    pub matcher: Text,
    pub timeout: f64,
    pub command: Text,
}

pub struct OwnTool {
    /// Fields that one tool of this name obeys and another ignores.
    pub unshared_fields: List,
    /// The field that names the folder in which a command runs.
    pub folder_field: Option<Text>,
    /// If a file is missing, the tool takes one whose name differs only in its kind of spaces.
    pub finds_lookalikes: bool,
    /// Where the result holds text. The first is read, and all are replaced.
    pub output: List,
    /// A result to fill in when the real one was cut off.
    pub blank_result: Option<Json>,
}
