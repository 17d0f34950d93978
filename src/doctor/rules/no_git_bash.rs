//! Finds hooks that are written for bash, on a Windows that has none.

use crate::claude::{Command, Program, ScriptFile};
use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::sys::shell;
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "no-git-bash",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    if !context.lacks_bash() {
        return;
    }
    for hook in context.sound() {
        let Some(command) = hook.loaded.hook.command() else {
            continue;
        };
        if !is_for_bash(command, &hook.program) {
            continue;
        }
        let (level, effect) = if hook.is_guard() {
            (Level::Error, "the guard cannot do its job")
        } else {
            (Level::Warning, "it fails")
        };
        findings.add(
            level,
            &hook.loaded.hook.span,
            format!("This hook is written for bash, and Git Bash is not found, so {effect}."),
            format!(
                "Install Git for Windows, or set {} to its bash.exe.",
                CLAUDE.windows.bash_variable
            ),
        );
    }
}

/// A plain command such as `node guard.js` means the same in PowerShell.
pub fn is_for_bash(command: &Command, program: &Program) -> bool {
    if command.args.is_some() || command.in_powershell {
        return false;
    }
    command.needs_bash
        || program.files.iter().any(needs_bash)
        || program
            .syntax
            .commands
            .iter()
            .any(|it| matches!(it.program(), "sh" | "bash" | "[" | "export"))
        || program
            .syntax
            .variables
            .iter()
            .any(|it| is_bash_variable(&it.name, &command.line[it.range.clone()]))
        || program.syntax.is_understood && shell::first_bashism(&command.line).is_some()
}

/// PowerShell heeds no `#!` line.
fn needs_bash(file: &ScriptFile) -> bool {
    file.is_shell() || file.is_started && file.interpreter().is_some()
}

/// For PowerShell, Claude Code rewrites its variables only where they have braces.
fn is_bash_variable(name: &str, written: &str) -> bool {
    let variables = &CLAUDE.variables;
    [variables.project, variables.plugin_root].contains(&name) && !written.contains('{')
}
