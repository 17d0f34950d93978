//! Finds script paths that break when the working directory changes.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::{CLAUDE, Event};

pub static RULE: Rule = Rule {
    id: "relative-script-path",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound() {
        // At a session's start the working directory is still the project.
        if hook.is(Event::SessionStart) || hook.is(Event::Setup) {
            continue;
        }
        // A command with `args` runs without a shell, which would leave quotes in the path.
        let has_args = hook
            .loaded
            .hook
            .command()
            .is_some_and(|command| command.args.is_some());
        let quote = if has_args { "" } else { "\"" };
        for file in &hook.program.files {
            if !file.is_certain || !file.is_relative() {
                continue;
            }
            let help = format!(
                "Start the path with {quote}${{{}}}{quote}/.",
                CLAUDE.variables.project
            );
            findings.warning(
                &hook.loaded.hook.span,
                format!(
                    "Once the model runs `cd`, Claude Code no longer finds `{}`.",
                    file.written
                ),
                help,
            );
        }
    }
}
