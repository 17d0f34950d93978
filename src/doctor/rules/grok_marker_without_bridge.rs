//! Finds markers that hide hooks from Grok while no bridge runs them.

use crate::doctor::context::SCOPES;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-marker-without-bridge",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = context.host(&TABLE) else {
        return;
    };
    if let Some((span, reason)) = grok.host.lone_marker_in_git(&context.project) {
        findings.reason(Level::Error, &span, &reason);
    }
    for scope in SCOPES {
        for (span, reason) in grok.host.lone_markers(&context.project, scope) {
            findings.reason(Level::Error, &span, &reason);
        }
    }
}
