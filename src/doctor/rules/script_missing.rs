//! Finds hooks whose script does not exist.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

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
