use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;

pub static RULE: Rule = Rule {
    id: "claude-hooks-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    if let Some((span, reason)) = exam.settings.disabled().filter(|_| !exam.hooks.is_empty()) {
        findings.reason(Level::Warning, &span, &reason);
    }
}
