//! Finds the policy under which Grok runs only an organisation's own hooks.

use crate::claude::Scope;
use crate::compat::{Findings, Level, Stage};
use crate::host::grok::table::MANAGED_HOOKS_ONLY;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "grok-managed-hooks-only",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    let mut files = grok.setup.files.iter();
    if let Some(span) = &grok.setup.all_off
        && files.any(|file| file.scope != Scope::Managed && !file.document.hooks.is_empty())
    {
        let reason = MANAGED_HOOKS_ONLY.reason(&[("file", &grok.shown(&span.file))]);
        findings.reason(Level::Error, span, &reason);
    }
}
