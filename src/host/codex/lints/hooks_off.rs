//! Finds the setting that turns all of Codex's hooks off.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "codex-hooks-off",
    stage: Stage::NeverLoaded,
    check,
};

fn check(codex: &HostContext, findings: &mut Findings) {
    let mut files = codex.setup.files.iter();
    if let Some(span) = &codex.setup.all_off
        && files.any(|file| !file.document.hooks.is_empty())
    {
        findings.error(
            span,
            "`features.hooks` is false in this file, so Codex runs no hook.",
            "Remove that setting.",
        );
    }
}
