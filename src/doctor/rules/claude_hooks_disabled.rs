//! Finds a setting that turns all Claude hooks off.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;

pub static RULE: Rule = Rule {
    id: "claude-hooks-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    if let Some((span, reason)) = context.settings.disabled()
        && !context.hooks.is_empty()
    {
        findings.reason(Level::Warning, &span, &reason);
    }
}
