//! The shape of the tables in `mappings/`. `build/tables.rs` reads this file, and compiles them into
//! these types. A key may be left out only if it is an `Option`, a list or a `bool`.

use super::Event;

pub type Text = &'static str;
pub type List = &'static [Text];
pub type Pairs = &'static [(Text, Text)];

// The build checks that a text with one of these types is what the name says.
pub type ClaudeToolName = Text;
pub type HostToolName = Text;
pub type HostEventName = Text;
pub type Json = Text;
/// `EVENT` or `EVENT TOOL`, in the host's words. `{tools}` stands for those that a hook matches.
pub type SubscriptionText = Text;

#[derive(Debug)]
pub struct ClaudeTable {
    pub title: Text,
    pub version: Text,
    pub shell: Text,
    pub default_timeout_s: f64,
    pub max_stop_blocks: u64,
    pub max_context_chars: usize,
    pub mcp_prefix: Text,
    pub stop_feedback: Text,
    /// Old names that still match, with today's.
    pub old_tool_names: &'static [(Text, ClaudeToolName)],
    /// Names that no longer match, with their successors.
    pub removed_tools: &'static [(Text, ClaudeToolName)],
    pub other_tools: List,
    pub path_fields: List,
    pub non_text_fields: List,
    /// Input fields whose rewrite may be lost without changing what a call does.
    pub cosmetic_fields: List,
    pub exit_1_is_no_failure: List,
    /// Programs that do in a shell what `Grep` does.
    pub search_programs: List,
    pub launchers: List,
    pub utilities: List,
    pub model_handlers: List,
    pub group_keys: List,
    pub handler_keys: List,
    pub files: ClaudeFiles,
    pub variables: ClaudeVariables,
    pub windows: ClaudeWindows,
    pub powershell: ClaudePowerShell,
    pub judges: ClaudeJudges,
    pub tools: &'static [ClaudeTool],
    pub events: &'static [ClaudeEvent],
    pub permissions: ClaudePermissions,
    pub wrappers: &'static [ClaudeWrapper],
    pub file_programs: &'static [ClaudeFileProgram],
    pub powershell_commands: ClaudePowerShellCommands,
    /// In lower case. The first of the names is the cmdlet's, and the others are its aliases.
    pub cmdlets: &'static [ClaudeFileProgram],
    pub gaps: &'static [&'static Gap],
}

#[derive(Debug)]
pub struct ClaudePermissions {
    /// Tools that a `Read(path)` rule stops in that path, besides `Read`.
    pub search_tools: &'static [ClaudeToolName],
    /// Tools that an `Edit(path)` rule stops.
    pub edit_tools: &'static [ClaudeToolName],
    /// Tools on which a plain pattern does nothing, with the tool on which it works.
    pub pattern_belongs_to: Pairs,
    /// The input field that a plain pattern tests, for each tool.
    pub main_fields: Pairs,
    /// Fields that `Tool(field:text)` can name where the pattern is otherwise a command or a path.
    pub other_fields: List,
    /// In `Agent(a:b)` and `Skill(a:b)`, any other `a` is a plugin's name.
    pub agent_fields: List,
    pub skill_fields: List,
    pub default_agent: Text,
    /// A pattern `/name/…` with one of these was meant from the root, unless the project has it.
    pub system_folders: List,
}

/// All in lower case, and parameters without their dash.
#[derive(Debug)]
pub struct ClaudePowerShellCommands {
    /// `git` also starts `git.exe`.
    pub program_endings: List,
    /// The value of these is a file or folder.
    pub path_parameters: List,
    /// Other parameters that take a value.
    pub valued_parameters: List,
}

/// A program that starts the command in its arguments.
#[derive(Debug)]
pub struct ClaudeWrapper {
    pub names: List,
    /// Options that take a value.
    pub valued: List,
    /// Options whose value is the command.
    pub command_options: List,
    /// With one of these flags it only describes the command.
    pub starts_nothing: List,
    /// How many operands of its own come before the command.
    pub operands: Option<usize>,
    /// A number before the command is its own.
    pub takes_number: bool,
}

/// A program whose operands are files.
#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct ClaudeFileProgram {
    pub names: List,
    /// Rows such as `git diff` describe it.
    pub has_subcommands: bool,
    pub reads: bool,
    /// It reads their names or attributes only.
    pub lists: bool,
    pub writes: bool,
    /// Its operand becomes the working folder.
    pub enters: bool,
    /// It writes its last operand, or the value of one of `destination_options`.
    pub has_destination: bool,
    pub destination_options: List,
    /// With a flag that is not one of these letters, its sources count as written too.
    pub plain_flags: Option<Text>,
    pub default_operand: Option<Text>,
    /// For a cmdlet: only its first operand is a file.
    pub takes_content: bool,
    /// How many first operands are a pattern or a script, unless one of `script_options` gives it.
    pub script_operands: Option<usize>,
    pub script_options: List,
    /// Options whose value is a file that it reads.
    pub file_options: List,
    /// Options that take a name and then a value.
    pub pair_options: List,
    /// Other options that take a value.
    pub valued: List,
    /// With one of these, none of `in_place_flags` and a script like `1,5p`, it does not write.
    pub quiet_flags: List,
    pub in_place_flags: List,
}

#[derive(Debug)]
pub struct ClaudeFiles {
    pub folder: Text,
    pub shared: Text,
    pub local: Text,
    pub home_variable: Text,
    /// By operating system.
    pub managed_folder: Pairs,
    pub managed: Text,
    pub managed_drop_ins: Text,
    pub agents: Text,
    pub front_matter: List,
    pub installed_plugins: Text,
    pub marketplaces: Text,
    pub plugin_data: Text,
    /// Files in the settings folder where people put hooks, and that are never read.
    pub misplaced: List,
    pub plugin_hooks: Text,
    pub plugin_manifest: Text,
    pub marketplace_manifest: Text,
    pub plugin_servers: Text,
    /// A folder in here that has a plugin manifest is a plugin, and is on.
    pub skills: Text,
}

#[derive(Debug)]
pub struct ClaudeVariables {
    pub project: Text,
    pub session: Text,
    pub env_file: Text,
    pub plugin_root: Text,
    pub plugin_data: Text,
    pub plugin_option: Text,
    pub fixed: Pairs,
    /// Prefixes of variables that people expect and Claude Code does not set.
    pub never_set: List,
}

/// How hooks start on Windows. Paths that start with `/` are on the system's drive.
#[derive(Debug)]
pub struct ClaudeWindows {
    /// Git Bash is the first that exists of this variable's value and the next two.
    pub bash_variable: Text,
    pub bash_paths: List,
    /// From the `git.exe` on `PATH`.
    pub bash_from_git: Text,
    /// A first word with this ending gets `bash ` in front.
    pub script_ending: Text,
    /// For when none is on `PATH`.
    pub powershell_paths: List,
    /// Without Git Bash, a hook on these that fails blocks, unless `onFailure` says otherwise.
    pub strict_events: &'static [Event],
    /// Set for every hook.
    pub variables: Pairs,
}

#[derive(Debug)]
pub struct ClaudePowerShell {
    pub flags: List,
    /// Follows every command, since PowerShell turns a program's exit status 2 into 1.
    pub keeps_exit_2: Text,
    /// Follows that in a guard that was written for bash.
    pub keeps_failure: Text,
}

/// `prompt` and `agent` hooks.
#[derive(Debug)]
pub struct ClaudeJudges {
    pub prompt_timeout_s: f64,
    pub agent_timeout_s: f64,
    /// The events on which the bridge asks a model.
    pub events: &'static [Event],
    /// The events on which Claude Code asks none.
    pub ignored_events: &'static [Event],
    /// Here a `prompt` hook's refusal ends the turn, unless it has `continueOnBlock`.
    pub halting_events: &'static [Event],
}

#[derive(Debug)]
pub struct ClaudeTool {
    pub name: Text,
    /// The input field that an `if` rule tests. Without one, a rule with a pattern never holds.
    pub if_field: Option<Text>,
    /// On Windows, a host's call that is one of this other tool is one of this tool too.
    pub twin_of: Option<ClaudeToolName>,
    /// Other input fields that every call has.
    pub required: List,
    pub runs_commands: bool,
    /// Where the tool's response holds what the model reads.
    pub output: Option<Text>,
}

#[derive(Debug)]
#[expect(clippy::struct_excessive_bools, reason = "they are independent facts")]
pub struct ClaudeEvent {
    pub name: Event,
    /// The payload field that a matcher tests. Without one, matchers are ignored.
    pub subject: Option<Text>,
    /// Every value of the subject, where the set is closed.
    pub values: List,
    pub timeout_s: Option<f64>,
    /// Exit 2 stops the action.
    pub blocks: bool,
    /// Exit 2 only tells the model.
    pub complains: bool,
    /// Its hooks protect something, so losing one is said loudly.
    pub guards: bool,
    /// A block sends the agent back to work.
    pub gates: bool,
    pub text_is_context: bool,
    pub malformed_voids_file: bool,
    /// What to do on a host without this event.
    pub instead: Option<Text>,
}

/// What the rest of the program may know of a host. Its other facts are in the table's `[own]`
/// section, which only its folder can read.
#[derive(Debug)]
#[allow(
    clippy::struct_excessive_bools,
    reason = "each is an independent key of a table"
)]
pub struct HostTable {
    pub id: Text,
    pub title: Text,
    pub version: Text,
    pub trust_step: Text,
    pub restart_step: Text,
    pub timeout_units_per_s: u32,
    pub default_timeout_s: f64,
    pub event_timeouts_s: &'static [(HostEventName, f64)],
    /// The host cuts a longer timeout down to this, with a warning.
    pub longest_timeouts_s: &'static [(HostEventName, u64)],
    /// On Windows it may start an entry in `cmd`, and not in PowerShell.
    pub may_use_cmd: bool,
    /// It runs the hooks of Claude's files itself, until a migration stops that.
    pub loads_claude_files: bool,
    /// Its folder implements `NestedRunner`, so `prompt` and `agent` hooks can ask its model.
    pub runs_judges: bool,
    /// It runs the skills and agents of Claude's folders, and the agents' hooks too.
    pub loads_skills_and_agents: bool,
    /// It loads the skills, agents and servers of the plugins that Claude Code has installed.
    pub loads_installed_plugins: bool,
    pub own_events: List,
    pub event_aliases: &'static [(Text, HostEventName)],
    /// Events that get an entry as soon as there is any hook.
    pub always: &'static [HostEventName],
    /// Entries that carry the late answer of an `async` hook.
    pub async_subscribes: &'static [SubscriptionText],
    /// Matches the name of any MCP tool.
    pub mcp_pattern: Text,
    pub mcp_prefix: Text,
    pub mcp_separator: Text,
    /// Tools with no Claude counterpart. Hooks see them under these names.
    pub other_tools: List,
    /// Tools whose call is an event of another kind. No hook sees them as tools.
    pub event_tools: List,
    /// Input fields that every tool accepts, and that no hook is shown.
    pub private_fields: List,
    /// The host's types of subagent, with Claude's.
    pub agent_types: Pairs,
    pub files: HostFiles,
    pub variables: HostVariables,
    pub events: &'static [HostEvent],
    pub tools: &'static [HostTool],
    pub gaps: &'static [&'static Gap],
}

#[derive(Debug)]
pub struct HostFiles {
    /// Where a project's entries go.
    pub entries: Text,
    pub home: Text,
    /// Replaces the host's home folder.
    pub home_variable: Option<Text>,
    /// Replaces the folder that holds the host's home folder.
    pub home_parent_variable: Option<Text>,
    /// Where the user's entries go, in the host's home folder.
    pub user_entries: Text,
    /// Where the host's own importer copies scripts to.
    pub imported_scripts: Option<Text>,
    /// Where the entries for all users go, by operating system.
    pub system_entries: Pairs,
    pub allows_comments: bool,
    /// A session that starts in a subfolder loads none of the project's files.
    pub only_in_start_folder: bool,
}

#[derive(Debug)]
pub struct HostVariables {
    /// Gives a hook the project's folder.
    pub project: Option<Text>,
    /// The host sets these for its own Git Bash, and Claude Code's has none of them.
    pub for_git_bash: List,
}

/// One way in which the bridge recognises a Claude event.
#[derive(Debug)]
pub struct HostEvent {
    pub claude: Event,
    pub host: HostEventName,
    /// The host's values of the subject, with Claude's.
    pub values: Pairs,
    /// The entries that a hook needs.
    pub subscribes: &'static [SubscriptionText],
    /// More entries, for a hook that may give context or end the turn.
    pub context_subscribes: &'static [SubscriptionText],
    /// More entries, for a hook that may write to its env file.
    pub env_file_subscribes: &'static [SubscriptionText],
    /// Its context travels as a rewrite, of which the host keeps one. The user's entry then yields
    /// to the project's, and sends its own later through these entries.
    pub late_subscribes: &'static [SubscriptionText],
    /// The host event means the same without the bridge.
    pub native: bool,
}

#[derive(Debug)]
pub struct HostTool {
    pub host: Text,
    pub old_name: Option<Text>,
    pub claude: ClaudeToolName,
    /// The row applies only to calls in which this host field is empty.
    pub when_empty: Option<Text>,
    /// The host's input fields, with Claude's.
    pub fields: Pairs,
    /// Like `fields`, for those that the host's default tools do not offer.
    pub other_fields: Pairs,
    /// Renames inside the items of a list.
    pub item_fields: Pairs,
    /// The host's words for a `status`, with Claude's. It may be a field of the call or of an item.
    pub statuses: Pairs,
    /// Claude fields that the host lacks or may omit.
    pub defaults: &'static [(Text, Json)],
    /// Host fields that Claude lacks or may omit.
    pub required: &'static [(Text, Json)],
}

/// Something that differs, with what to do about it. `{name}` marks a blank to fill.
/// A gap with conditions applies by itself to each running hook that meets all of them.
#[derive(Debug)]
pub struct Gap {
    pub id: Text,
    pub why: Text,
    pub fix: Option<Text>,
    pub events: &'static [Event],
    /// The command or its scripts contain each of these. `|` separates alternatives.
    pub when_text: List,
    /// The handler sets this key.
    pub when_key: Option<Text>,
    /// The matcher includes this value.
    pub when_value: Option<Text>,
    /// The matcher spells out this value.
    pub when_named: Option<Text>,
    pub when_narrowed: bool,
    /// The hook may print something.
    pub when_prints: bool,
    pub when_native: bool,
    /// Holds only on this family of systems: `unix` or `windows`.
    pub only_on: Option<Text>,
}

/// How `verify` starts a host with no login, telemetry or MCP server.
pub struct HeadlessTable {
    pub program: Text,
    /// Its name on npm.
    pub package: Text,
    pub flags: List,
    pub variables: Pairs,
    /// Variables that point the host at a model.
    pub url_variables: List,
    /// Variables that carry a login, or name a file that the host would write.
    pub unset_variables: List,
    /// What in the host's home bears on hooks and tools. Logins and sessions are not among it.
    pub kept_files: List,
    /// JSON pointers to what is left out of the user's settings.
    pub dropped_settings: List,
    /// What is laid over the user's settings.
    pub settings: Json,
}
