//! Finds `if` conditions that are malformed or can never hold.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::tables::claude::{IF_MALFORMED, IF_NEVER_HOLDS};

pub static RULE: Rule = Rule {
    id: "if-never-holds",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (loaded, problem) in context.faults(&[&IF_MALFORMED, &IF_NEVER_HOLDS]) {
        findings.reason(Level::Error, &loaded.place(), problem);
    }
}
