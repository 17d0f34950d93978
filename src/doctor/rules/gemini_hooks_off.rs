//! Finds the setting that turns all Gemini CLI hooks off.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-hooks-off",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    if let Some(span) = &gemini.setup.all_off {
        findings.error(
            span,
            "`hooksConfig.enabled` is false, so Gemini CLI runs no hooks.",
            "Remove the setting, or set it to true.",
        );
    }
}
