use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "unquoted-project-path",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let name = CLAUDE.variables.project;
    for hook in exam.sound().filter(|hook| {
        hook.program
            .syntax
            .variables
            .iter()
            .any(|variable| variable.name == name && variable.is_split)
    }) {
        let message = format!(
            "`${name}` is not in quotes, so this fails in any checkout whose path has a space."
        );
        findings.warning(
            &hook.source.hook.span,
            message,
            format!(r#"Write \"${name}\" in the JSON string."#),
        );
    }
}
