//! Finds bridge entries whose program the host cannot start.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::env::PROGRAM;
use crate::host::entries;
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "bridge-not-on-path",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(span) = first_bridge_entry(context) else {
        return;
    };
    if let Some(problem) = entries::missing_program(&context.env) {
        findings.error(
            &span,
            problem,
            "Install it as the README says, into a folder on the PATH that the host starts with.",
        );
    }
}

pub(super) fn first_bridge_entry(context: &DoctorContext) -> Option<Span> {
    for host in &context.hosts {
        for scope in Scope::ALL {
            if host.has_bridge(scope)
                && let Some((file, _)) = host.installed(scope)
            {
                return Some(file.document.span_of(PROGRAM));
            }
        }
    }
    None
}
