//! Finds Bash's own syntax in code that `sh` runs.

use crate::claude::{Program, ScriptFile};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::sys::paths::Style;
use crate::sys::shell;

pub static RULE: Rule = Rule {
    id: "bash-syntax-in-sh",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    // Git's `sh` is Bash.
    if Style::HERE == Style::Windows {
        return;
    }
    for hook in context.sound() {
        if hook.program.syntax.is_understood
            && let Some((_, construct)) = shell::first_bashism(&hook.program.line)
        {
            findings.warning(
                &hook.loaded.hook.span,
                message(construct),
                "Move the command into a script that starts with `#!/bin/bash`.",
            );
        }
    }
    for (_, program) in context.programs() {
        for file in program.files.iter().filter(|it| runs_in_sh(it, program)) {
            if let Some(text) = &file.text
                && let Some((offset, construct)) = shell::first_bashism(text)
            {
                findings.warning(
                    &Span::at(&file.path, text[..offset].matches('\n').count() + 1),
                    message(construct),
                    "Run the script with `bash`, and start it with `#!/bin/bash`.",
                );
            }
        }
    }
}

fn message(construct: &str) -> String {
    format!(
        "`{construct}` is Bash's syntax, but `sh` runs this. Where that is not Bash, \
         as on Debian and Ubuntu, it goes wrong."
    )
}

fn runs_in_sh(file: &ScriptFile, program: &Program) -> bool {
    if file.is_started {
        return file.interpreter().is_some_and(is_sh);
    }
    program.syntax.commands.iter().any(|command| {
        let operand = command.words.get(1);
        is_sh(command.program()) && operand.is_some_and(|word| word.text == file.written)
    })
}

fn is_sh(program: &str) -> bool {
    program.rsplit('/').next() == Some("sh")
}
