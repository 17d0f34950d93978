use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::shell;

pub static RULE: Rule = Rule {
    id: "script-not-executable",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (span, program) in exam.programs() {
        for file in program.unstartable_files() {
            let path = exam.shown(&file.path);
            findings.error(
                span,
                format!("{path} is not executable, so the hook fails to start."),
                format!("Run: chmod +x {}", shell::quote(&path)),
            );
        }
    }
}
