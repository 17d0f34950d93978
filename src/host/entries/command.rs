//! The command line of an entry. It means the same in a POSIX shell, in PowerShell and in `cmd`.

use crate::claude::Scope;
use crate::compat::{ANY_TOOL, ToolList};
use crate::env::PROGRAM;
use crate::host::Host;
use crate::tables::{Event, HostTable};

const GUARDED: &str = "Guarded tools: ";
const GUARDS_FLAG: &str = " --guards";
/// An empty value after `=` survives PowerShell, which drops an empty argument.
const NO_GUARDS_FLAG: &str = " --guards=";
/// It stands in a command, so it has no quote, `$` or backtick.
const HOW_TO_INSTALL: &str =
    "Install it on PATH: in a clone of its repository, run cargo install --path . --locked";

pub fn start_command(host: &HostTable) -> String {
    format!("{PROGRAM} run {}", host.id)
}

/// Starts the bridge for an event that goes on when the bridge fails.
pub fn ordinary_command(host: &HostTable, scope: Scope, event: &str) -> String {
    let is_before_tool = host.host_event(Event::PreToolUse) == Some(event);
    let flag = if is_before_tool { NO_GUARDS_FLAG } else { "" };
    format!("{}{}{flag}", start_command(host), scope.flag())
}

/// Starts the bridge at the start of a session, and tells the user how to install a missing one.
pub fn warning_command(host: &dyn Host, scope: Scope) -> String {
    let run = start_command(host.table()) + scope.flag();
    let message = format!("{PROGRAM} could not run, so no Claude Code hook will. {HOW_TO_INSTALL}");
    let warn = format!("echo '{}';exit 0", host.go_on(Some(&message)));
    with_fallback(host.table(), &run, &run, "", &warn)
}

/// Refuses the call if the bridge is missing, cannot start or dies. `gets_other_tools` says that
/// the entry's matcher also takes tools that have no guard.
pub fn guarding_command(
    host: &dyn Host,
    scope: Scope,
    guards: &ToolList,
    gets_other_tools: bool,
) -> String {
    // `|` would become a pipe in a `.cmd` shim.
    let flags = format!("{}{GUARDS_FLAG} '{}'", scope.flag(), guards.joined("+"));
    let run = start_command(host.table()) + &flags;
    let mut spare_others = String::new();
    if gets_other_tools && !guards.has_any_tool() {
        let names = guards.joined("|").replace(ANY_TOOL, "[^\"]*");
        spare_others = sparing(&format!("'\"tool_name\": ?\"({names})\"'"));
    }
    refusing_command(host, scope, &run, &spare_others)
}

/// Like `guarding_command`, but the same whichever tools have guards. Only when the bridge fails
/// does it look them up, in the `description` of the entry in `file`. `file` is shell text that
/// prints that file, and without it every tool is refused.
pub fn constant_guarding_command(host: &dyn Host, scope: Scope, file: Option<&str>) -> String {
    let run = guarding_every_tool(host.table(), scope);
    let mut spare_others = String::new();
    if let Some(file) = file {
        // With no list the pattern is empty, and takes every tool.
        let script = format!(r#"s/.*{GUARDED}\(([^)]*)\).*/"tool_name": ?"\1"/p"#);
        spare_others = sparing(&format!("\"$({file}|sed -n '{script}')\""));
    }
    refusing_command(host, scope, &run, &spare_others)
}

/// The flag tells the bridge to refuse even where it cannot read which event this is.
fn guarding_every_tool(host: &HostTable, scope: Scope) -> String {
    format!("{}{}{GUARDS_FLAG}", start_command(host), scope.flag())
}

/// What a `description` says for `constant_guarding_command`.
pub fn guards_sentence(guards: &ToolList) -> String {
    format!("{GUARDED}({}).", guards.joined("|"))
}

/// Lets the call go on unless its payload matches the pattern. A bridge that died has used the
/// payload up, so only a whole one, which starts with a brace, can show that the tool has no guard.
fn sparing(quoted_pattern: &str) -> String {
    format!("grep -Ev {quoted_pattern}|grep -q '^{{'&&exit 1;")
}

fn refusing_command(host: &dyn Host, scope: Scope, run: &str, spare_others: &str) -> String {
    let reason = format!("This call has a guard, and {PROGRAM} could not run. {HOW_TO_INSTALL}");
    let refuse = format!("echo '{}';exit 2", host.refusal(&reason));
    // A host escapes the double quotes that it hands to `cmd`, so no JSON can be printed there.
    let in_cmd = guarding_every_tool(host.table(), scope) + "||exit 2";
    with_fallback(host.table(), run, &in_cmd, spare_others, &refuse)
}

/// Runs `fallback` if `run` fails. A POSIX shell runs `first_in_sh` before it. `cmd` runs only
/// `in_cmd`, which must have no quote.
///
/// Each shell runs its own part. To sh, `\'` is a letter, so `<#` is quoted, and `#>` starts a
/// comment. To PowerShell `''` is a whole string, so `<# … #>` is a comment. `set` is silent in
/// both, and costs no process. `cmd` finds no file `#`, goes on after `&`, and skips from `rem` on.
fn with_fallback(
    host: &HostTable,
    run: &str,
    in_cmd: &str,
    first_in_sh: &str,
    fallback: &str,
) -> String {
    let mut cmd_part = String::new();
    if host.may_use_cmd {
        cmd_part = format!("&{in_cmd}&rem ");
    }
    let in_sh = format!("{run}||{{ {first_in_sh}{fallback};}}");
    format!("set \\'' <#{cmd_part}';{in_sh} #>;{run};if(!$?){{{fallback}}}")
}

/// The tools after `--guards`.
pub(super) fn guards_in(command: &str) -> ToolList {
    let (_, quoted) = command
        .split_once(&format!("{GUARDS_FLAG} '"))
        .unwrap_or_default();
    ToolList::parse(quoted.split('\'').next().unwrap_or_default())
}

/// The tools that `guards_sentence` has named.
pub(super) fn guards_in_description(description: &str) -> ToolList {
    let (_, rest) = description.split_once(GUARDED).unwrap_or_default();
    let list = rest.strip_prefix('(').unwrap_or_default();
    ToolList::parse(list.split(')').next().unwrap_or_default())
}
