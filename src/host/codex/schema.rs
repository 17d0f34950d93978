//! The shape of the `[own]` section of `mappings/codex.toml`.

use crate::tables::{HeadlessTable, HostEventName, List, Pairs, Text};

pub struct Own {
    pub shell: Text,
    /// Why `--native` makes no sense here.
    pub no_native: Text,
    /// The settings file beside each file of hooks.
    pub config: Text,
    pub system_folder: Pairs,
    /// The file there that outranks Codex's arguments.
    pub managed_config: Text,
    /// Where in its home Codex keeps rules for commands.
    pub rules_folder: Text,
    /// The way from the program to the file with its version, where npm did not install it.
    pub package_manifest: Text,
    /// Hooks see a tool's namespace in front of its name, except for these.
    pub unnamed_namespaces: List,
    /// Tools that the model knows by one name, and hooks by another.
    pub hook_tool_names: Pairs,
    pub headless: HeadlessTable,
    /// Where Claude Code keeps a project's MCP servers.
    pub claude_servers: Text,
    pub max_context_chars: usize,
    /// Any other top-level key loses the whole file.
    pub file_keys: List,
    /// Any other type of handler loses the whole file.
    pub handler_types: List,
    /// So does any other value of `onFailure`.
    pub on_failure: List,
    /// Handler keys that must hold a text or null.
    pub text_keys: List,
    /// Handler keys that must hold a whole number or null.
    pub number_keys: List,
    /// Handler keys without a default that are part of the hash which Codex trusts.
    pub hashed_keys: List,
    /// Handler keys that Codex passes over.
    pub unhashed_keys: List,
    /// The handler keys that `/import` writes.
    pub imported_keys: List,
    /// Events on which Codex ignores a matcher.
    pub unmatched_events: &'static [HostEventName],
    /// The Claude names that Codex's own matchers accept, and the tool that each then meets.
    pub matcher_aliases: Pairs,
    pub nested_run: NestedRun,
}

/// The nested run that answers a `prompt` hook.
pub struct NestedRun {
    pub program: Text,
    pub flags: List,
    /// The arguments with which a user can see whether the program works.
    pub check: Text,
    /// The keys that it takes over from the user's config.
    pub kept_keys: List,
    /// The rest of its config, as TOML.
    pub config: Text,
    pub instructions_key: Text,
    pub dropped_variables: List,
    pub login_file: Text,
    pub start_s: f64,
    /// Parts of an error which say that it could not log in.
    pub login_errors: List,
}
