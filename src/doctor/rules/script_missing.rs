//! Finds hooks whose script does not exist.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};

pub static RULE: Rule = Rule {
    id: "script-missing",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (span, program) in context.programs() {
        for file in program.missing_files() {
            findings.error(
                span,
                format!("The script {} does not exist.", context.shown(&file.path)),
                "Restore it, or correct the path.",
            );
        }
    }
}
