//! Finds uses of the project variable outside quotes.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "unquoted-project-path",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let name = CLAUDE.variables.project;
    for hook in context.sound() {
        let variables = &hook.program.syntax.variables;
        if !variables
            .iter()
            .any(|used| used.name == name && used.is_split)
        {
            continue;
        }
        let message = format!(
            "`${name}` is not in quotes, so this fails in any checkout whose path has a space."
        );
        findings.warning(
            &hook.loaded.hook.span,
            message,
            format!(r#"Write \"${name}\" in the JSON string."#),
        );
    }
}
