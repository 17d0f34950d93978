//! Finds a setting that turns all Claude hooks off.

use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "claude-hooks-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    if let Some((span, reason)) = context.settings.disabled()
        && (context.hooks.iter()).any(|it| context.settings.disabled_in(it.scope).is_some())
    {
        findings.reason(Level::Warning, &span, &reason);
    }
}
