//! Finds scripts that are started directly but are not executable.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::sys::shell;

pub static RULE: Rule = Rule {
    id: "script-not-executable",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (span, program) in context.programs() {
        for file in program.unstartable_files() {
            let path = context.shown(&file.path);
            findings.error(
                span,
                format!("{path} is not executable, so the hook fails to start."),
                format!("Run: chmod +x {}", shell::quote(&path)),
            );
        }
    }
}
