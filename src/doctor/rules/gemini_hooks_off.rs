use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-hooks-off",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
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
