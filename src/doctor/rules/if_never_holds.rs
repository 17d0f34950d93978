//! Finds `if` conditions that are malformed or can never hold.

use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::claude::{IF_MALFORMED, IF_NAMES_NO_TOOL, IF_NEVER_HOLDS, IF_TAKES_NO_PATTERN};

pub static RULE: Rule = Rule {
    id: "if-never-holds",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (loaded, problem) in context.dead_hooks(&[
        &IF_MALFORMED,
        &IF_NAMES_NO_TOOL,
        &IF_NEVER_HOLDS,
        &IF_TAKES_NO_PATTERN,
    ]) {
        findings.reason(Level::Error, &loaded.place(), problem);
    }
}
