use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::hosts::grok::unset_variable;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-unset-variable",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    let own = grok.own.iter().map(|hook| (&hook.listed, &hook.program));
    for (hook, program) in own.chain(
        grok.unbridged(exam)
            .map(|hook| (&hook.source.listed, &hook.program)),
    ) {
        if let Some(name) = unset_variable(hook, &program.syntax) {
            findings.warning(
                &hook.span,
                format!("Grok skips this command, because `${name}` is not set."),
                format!("Write `${{{name}:-}}`, or move the command into a script."),
            );
        }
    }
}
