//! Finds the choice of a shell in which our entries do nothing.

use crate::compat::{Findings, Level, Stage};
use crate::host::grok::hook_policy::why_shell_fails;
use crate::host::{HostContext, Lint, entries};

pub static LINT: Lint = Lint {
    id: "grok-shell-is-cmd",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    let files = grok.setup.files.iter();
    let mut hooks = files.flat_map(|file| &file.document.hooks);
    if let Some(reason) = why_shell_fails(&grok.env)
        && let Some(entry) = hooks.find(|hook| entries::mode_of(&hook.handler).is_some())
    {
        findings.reason(Level::Error, &entry.span, &reason);
    }
}
