use crate::doctor::{DoctorContext, Findings, Rule, Stage};

pub static RULE: Rule = Rule {
    id: "script-missing",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (span, program) in exam.programs() {
        for file in program.missing_files() {
            findings.error(
                span,
                format!("The script {} does not exist.", exam.shown(&file.path)),
                "Restore it, or correct the path.",
            );
        }
    }
}
