use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::tables::claude::{IF_MALFORMED, IF_NEVER_HOLDS};

pub static RULE: Rule = Rule {
    id: "if-never-holds",
    stage: Stage::NeverMatched,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (source, fault) in exam.faults(&[&IF_MALFORMED, &IF_NEVER_HOLDS]) {
        findings.reason(Level::Error, &source.place(), fault);
    }
}
