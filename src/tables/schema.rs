//! The shape of the tables in `mappings/`. `build/tables.rs` compiles them into these types.

use super::Event;

pub type Text = &'static str;
pub type List = &'static [Text];
pub type Pairs = &'static [(Text, Text)];

/// The value of a key that a table leaves out.
pub trait Blank {
    const BLANK: Self;
}

macro_rules! blanks {
    ($($kind:ty = $value:expr),*) => { $(impl Blank for $kind { const BLANK: Self = $value; })* };
}
blanks!(
    Text = "",
    bool = false,
    u64 = 0,
    usize = 0,
    f64 = 0.0,
    Event = Event::PreToolUse
);

impl<T> Blank for &'static [T] {
    const BLANK: Self = &[];
}

macro_rules! tables {
    ($($(#[$doc:meta])* $name:ident { $($(#[$about:meta])* $field:ident: $kind:ty,)* })*) => { $(
        $(#[$doc])*
        #[derive(Debug)]
        pub struct $name { $($(#[$about])* pub $field: $kind,)* }

        impl Blank for $name {
            const BLANK: Self = Self { $($field: Blank::BLANK,)* };
        }
    )* };
}

tables! {
    ClaudeTable {
        title: Text,
        version: Text,
        shell: Text,
        default_timeout_s: f64,
        max_stop_blocks: u64,
        max_context_chars: usize,
        mcp_prefix: Text,
        stop_feedback: Text,
        /// Old names that still match, with today's.
        old_tool_names: Pairs,
        /// Names that no longer match, with their successors.
        removed_tools: Pairs,
        other_tools: List,
        path_fields: List,
        non_text_fields: List,
        /// Input fields whose rewrite may be lost without changing what a call does.
        cosmetic_fields: List,
        exit_1_is_no_failure: List,
        command_wrappers: List,
        launchers: List,
        utilities: List,
        model_handlers: List,
        group_keys: List,
        handler_keys: List,
        files: ClaudeFiles,
        variables: ClaudeVariables,
        tools: &'static [ClaudeTool],
        moments: &'static [ClaudeMoment],
        gaps: &'static [&'static Gap],
    }
    ClaudeFiles {
        folder: Text,
        shared: Text,
        local: Text,
        home_variable: Text,
        managed: List,
        front_matter: List,
        installed_plugins: Text,
        marketplaces: Text,
        plugin_data: Text,
        plugin_hooks: Text,
        plugin_manifest: Text,
        marketplace_manifest: Text,
        plugin_servers: Text,
        /// A folder in here that has a plugin manifest is a plugin, and is on.
        skills: Text,
    }
    ClaudeVariables {
        project: Text,
        session: Text,
        env_file: Text,
        plugin_root: Text,
        plugin_data: Text,
        plugin_option: Text,
        fixed: Pairs,
        /// Prefixes of variables that people expect and Claude Code does not set.
        never_set: List,
    }
    ClaudeTool {
        name: Text,
        /// The input field that an `if` rule tests.
        if_field: Text,
        /// Other input fields that every call has.
        required: List,
        runs_commands: bool,
        /// Where the tool's response holds what the model reads.
        output: Text,
    }
    ClaudeMoment {
        event: Event,
        /// The payload field that a matcher tests. Without one, matchers are ignored.
        subject: Text,
        /// Every value of the subject, where the set is closed.
        values: List,
        timeout_s: f64,
        /// Exit 2 stops the action.
        blocks: bool,
        /// Exit 2 only tells the model.
        complains: bool,
        /// Its hooks protect something, so losing one is said loudly.
        guards: bool,
        /// A block sends the agent back to work.
        gates: bool,
        text_is_context: bool,
        malformed_voids_file: bool,
        /// What to do on a host without this moment.
        instead: Text,
    }

    HostTable {
        id: Text,
        title: Text,
        version: Text,
        shell: Text,
        trust_step: Text,
        restart_step: Text,
        /// Why `--native` makes no sense for this host.
        no_native: Text,
        timeout_units_per_s: u64,
        default_timeout_s: u64,
        event_timeouts_s: &'static [(Text, f64)],
        deny_decision: Text,
        max_reason_chars: usize,
        max_context_chars: usize,
        max_answer_bytes: usize,
        max_output_chars: usize,
        /// Ends a field that the host has cut off.
        cut_mark: Text,
        enforces_deny_rules: bool,
        /// The first prompt can arrive before `SessionStart` has.
        starts_without_waiting: bool,
        own_events: List,
        event_aliases: Pairs,
        /// Events that get an entry as soon as there is any hook.
        always: List,
        narrows_by_matcher: bool,
        /// Variables that every entry sets.
        entry_env: Pairs,
        /// The host takes a shell's "not found" for a denial, so an entry that guards nothing exits 0.
        denies_on_failure: bool,
        /// With one of these flags the host runs inside an editor, and fires no tool events.
        editor_flags: List,
        /// Events whose matcher must be one exact value.
        exact_matchers: List,
        mcp_pattern: Text,
        mcp_prefix: Text,
        mcp_separator: Text,
        /// Tools through which a model calls an MCP tool.
        mcp_wrappers: List,
        /// Claude's yes-or-no fields, for which the host also takes a word or a digit.
        lenient_flags: List,
        /// Claude's numeric fields, for which the host also takes text.
        lenient_numbers: List,
        /// How the id of a prompt starts if the host wrote that prompt itself.
        own_prompt_ids: List,
        /// Tools with no Claude counterpart. Hooks see them under these names.
        other_tools: List,
        private_fields: List,
        /// Payload keys that are repeated under a second name.
        twin_fields: Pairs,
        matcher_aliases: Pairs,
        /// Claude's payload fields that the host omits, or fills with something else.
        misread_fields: List,
        /// Claude's handler keys that the host passes over.
        ignored_keys: List,
        agent_types: Pairs,
        files: HostFiles,
        variables: HostVariables,
        subagents: HostSubagents,
        compaction: HostCompaction,
        importer: HostImporter,
        marker: HostMarker,
        background: HostBackground,
        moments: &'static [HostMoment],
        tools: &'static [HostTool],
        gaps: &'static [&'static Gap],
    }
    HostFiles {
        /// Where a project's entries go.
        entries: Text,
        home: Text,
        /// Replaces the host's home folder.
        home_variable: Text,
        /// Replaces the folder that holds the host's home folder.
        home_parent_variable: Text,
        user_entries: Text,
        trust: Text,
        trust_variable: Text,
        config: Text,
        history: Text,
        /// The tools that a session offers, beside its history.
        offered_tools: Text,
        /// The log of all sessions, in the host's home folder.
        log: Text,
        system: List,
        system_variable: Text,
        allows_comments: bool,
        git_root_only: bool,
    }
    HostVariables {
        project: Text,
        plans: Text,
        trusted: Text,
        claude_hooks: Text,
        /// Tells which entry started a hook.
        hook_name: Text,
        set_for_hooks: List,
        /// If not empty, the host hides all other variables in GitHub Actions.
        kept_in_actions: List,
    }
    HostSubagents {
        start_tool: Text,
        stop_tool: Text,
    }
    HostCompaction {
        window_tokens: f64,
        threshold: f64,
        threshold_setting: Text,
        acknowledgement: Text,
    }
    /// The host's own migration command.
    HostImporter {
        command: Text,
        event_names: Pairs,
        tool_names: Pairs,
    }
    /// A Claude entry that stops the host from loading that file's hooks itself.
    HostMarker {
        event: Event,
        matcher: Text,
        timeout: f64,
        command: Text,
    }
    HostBackground {
        /// Entries that carry the late answer of an `async` hook.
        needs: List,
    }
    HostMoment {
        event: Event,
        /// The host event in which the bridge recognises the moment.
        host: Text,
        /// The host's values of the subject, with Claude's.
        values: Pairs,
        /// Entries that a hook needs, as `EVENT` or `EVENT TOOL`. `{tools}` stands for those it matches.
        needs: List,
        /// Its context travels as a rewrite, of which the host keeps one. The user's entry then yields to the
        /// project's, and sends its own later through these entries.
        late_needs: List,
        /// The host event means the same without the bridge.
        native: bool,
    }
    HostTool {
        host: Text,
        old_name: Text,
        claude: Text,
        /// The row applies only to calls in which this host field is empty.
        when_empty: Text,
        /// The host's input fields, with Claude's.
        fields: Pairs,
        /// Like `fields`, for those that the host's default tools do not offer.
        other_fields: Pairs,
        /// Host fields that one tool of this name obeys and another ignores.
        unshared_fields: List,
        /// The host field that names the folder in which a command runs.
        folder_field: Text,
        /// If a file is missing, the tool takes one whose name differs only in its kind of spaces.
        finds_lookalikes: bool,
        /// Renames inside the items of a list.
        item_fields: Pairs,
        /// The host's words for a `status`, with Claude's. It may be a field of the call or of an item.
        statuses: Pairs,
        /// Claude fields that the host lacks or may omit, with a JSON value.
        defaults: Pairs,
        /// Host fields that Claude lacks or may omit, with a JSON value.
        required: Pairs,
        /// Where the host's result holds text. The first is read, and all are replaced.
        output: List,
        /// A result to fill in when the real one was cut off.
        blank_result: Text,
    }

    /// Something that differs, with what to do about it. `{name}` marks a blank to fill.
    /// A gap with conditions applies by itself to each running hook that meets all of them.
    Gap {
        id: Text,
        why: Text,
        fix: Text,
        events: &'static [Event],
        /// The command or its scripts contain each of these. `|` separates alternatives.
        when_text: List,
        /// The handler sets this key.
        when_key: Text,
        /// The matcher includes this value.
        when_value: Text,
        /// The matcher spells out this value.
        when_named: Text,
        when_narrowed: bool,
        when_native: bool,
    }
}
