//! Finds handlers that Codex skips until the user has reviewed them.

use crate::compat::{Findings, Stage};
use crate::host::codex::review;
use crate::host::{HostContext, Lint, Trust};

pub static LINT: Lint = Lint {
    id: "codex-hook-not-trusted",
    stage: Stage::NeverLoaded,
    check,
};

fn check(codex: &HostContext, findings: &mut Findings) {
    // Where Codex has never run, as in CI, it has yet to ask.
    if codex.trust == Trust::NotAsked {
        return;
    }
    for file in &codex.setup.files {
        let skipped = review::skipped(&codex.env, &file.document);
        let (Some((first, skip)), None) = (skipped.first(), &file.rejection) else {
            continue;
        };
        let others = match skipped.len() - 1 {
            0 => String::new(),
            count => format!(" It also skips {count} more in this file."),
        };
        findings.error(
            &first.span,
            format!(
                "`codex exec` skips this hook without a word: {}.{others}",
                skip.cause()
            ),
            "Start `codex`, and review the hooks there.",
        );
    }
}
