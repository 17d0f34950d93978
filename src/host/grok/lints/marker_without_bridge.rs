//! Finds markers that hide hooks from Grok while no bridge runs them.

use crate::claude::Scope;
use crate::compat::{Findings, Level, Stage};
use crate::host::grok::markers;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "grok-marker-without-bridge",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    if let Some((span, reason)) = markers::staged_alone(grok.target(Scope::Project)) {
        findings.reason(Level::Error, &span, &reason);
    }
    for scope in Scope::ALL {
        for (span, reason) in markers::alone(grok.target(scope)) {
            findings.reason(Level::Error, &span, &reason);
        }
    }
}
