//! Finds matchers that equal none of a Gemini CLI event's values.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Span;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-lifecycle-matcher",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        let values = TABLE.matched_values(&hook.event);
        if !values.is_empty()
            && !values
                .iter()
                .any(|value| gemini.host.matches(hook.matcher(), &hook.event, value))
        {
            let message = format!(
                "On `{}` Gemini CLI compares the matcher whole, and `{}` is none of: {}.",
                hook.event,
                hook.matcher(),
                values.join(", ")
            );
            findings.error(
                &Span::at(&hook.span.file, hook.matcher_line),
                message,
                "Write one entry for each value, or remove the matcher to take all.",
            );
        }
    }
}
