//! The command line of an entry. It means the same in a POSIX shell and in PowerShell.

use super::refusal;
use crate::compat::{ANY_TOOL, ToolList};
use crate::places::{PROGRAM, Scope};
use crate::tables::HostTable;

const GUARDS_FLAG: &str = " --guards";
/// An empty value after `=` survives PowerShell, which drops an empty argument.
const NO_GUARDS_FLAG: &str = " --guards=";

pub fn start(host: &HostTable) -> String {
    format!("{PROGRAM} run {}", host.id)
}

/// An entry whose failure lets the event go on.
pub fn ordinary(host: &HostTable, scope: Scope, is_before_tool: bool) -> String {
    let flag = if is_before_tool { NO_GUARDS_FLAG } else { "" };
    let ending = if host.denies_on_failure {
        ";exit 0"
    } else {
        ""
    };
    format!("{}{}{flag}{ending}", start(host), scope.flag())
}

/// An entry that refuses the call if the bridge is missing, cannot start or dies.
///
/// Each shell runs its own half. To sh the backticks hold a comment and `#>` starts another, and to
/// PowerShell `<# … #>` is a comment.
pub fn guarding(host: &HostTable, scope: Scope, guards: &ToolList) -> String {
    // `|` would become a pipe in a `.cmd` shim.
    let flags = format!("{}{GUARDS_FLAG} '{}'", scope.flag(), guards.joined("+"));
    let run = start(host) + &flags;
    let mut spare_others = String::new();
    if !host.narrows_by_matcher && !guards.has_any_tool() {
        // A bridge that died has used up the payload. Only a whole one, which starts with a brace,
        // can show that the tool has no guard.
        let names = guards.joined("|").replace(ANY_TOOL, "[^\"]*");
        spare_others = format!("grep -Ev '\"tool_name\": ?\"({names})\"'|grep -q '^{{'&&exit 1;");
    }
    let reason = format!("This call has a guard, and {PROGRAM} could not run. Install it on PATH.");
    let refuse = format!("echo '{}';exit 2", refusal(host, &reason));
    format!("echo `# <#`;{run}||{{ {spare_others}{refuse};}} #>|out-null;{run};if(!$?){{{refuse}}}")
}

/// The tools after `--guards`.
pub fn guards_in(command: &str) -> ToolList {
    let (_, rest) = command.split_once(GUARDS_FLAG).unwrap_or_default();
    let quoted = rest.strip_prefix(" '").unwrap_or_default();
    ToolList::parse(quoted.split('\'').next().unwrap_or_default())
}
