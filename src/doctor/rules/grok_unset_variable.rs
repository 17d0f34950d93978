//! Finds commands that Grok skips, because they use a variable that is not set.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::host::grok::unset_variable;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-unset-variable",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = context.host(&TABLE) else {
        return;
    };

    let own = grok.own.iter().map(|hook| (&hook.listed, &hook.program));
    let from_claude = grok
        .unbridged(context)
        .map(|hook| (&hook.source.listed, &hook.program));
    for (hook, program) in own.chain(from_claude) {
        if let Some(name) = unset_variable(hook, &program.syntax) {
            findings.warning(
                &hook.span,
                format!("Grok skips this command, because `${name}` is not set."),
                format!("Write `${{{name}:-}}`, or move the command into a script."),
            );
        }
    }
}
