//! Finds an entry of ours that the user has turned off in Grok.

use crate::claude::Scope;
use crate::compat::{Findings, Level, Stage};
use crate::host::grok::hook_policy::disabled_entry;
use crate::host::grok::table::ENTRY_DISABLED;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "grok-entry-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    if Scope::ALL.iter().any(|scope| grok.has_bridge(*scope))
        && let Some(span) = disabled_entry(&grok.env)
    {
        let reason = ENTRY_DISABLED.reason(&[("file", &grok.shown(&span.file))]);
        findings.reason(Level::Warning, &span, &reason);
    }
}
