//! Finds `deny` and `ask` rules that Claude Code reads, and that stop nothing.

use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "permission-dead",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for rule in context.settings.rules() {
        if let Err(fault) = &rule.parsed
            && !fault.is_of_syntax()
        {
            findings.reason(Level::Error, &rule.span, &fault.reason(&rule.label));
        }
    }
}
