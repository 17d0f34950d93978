//! Finds the setting that turns all Gemini CLI hooks off.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "gemini-hooks-off",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    if let Some(span) = &gemini.setup.all_off {
        findings.error(
            span,
            "`hooksConfig.enabled` is false, so Gemini CLI runs no hooks.",
            "Remove the setting, or set it to true.",
        );
    }
}
