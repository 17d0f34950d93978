//! Finds hooks that `hooksConfig.disabled` turns off.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint, name_of};
use std::collections::HashSet;

pub static LINT: Lint = Lint {
    id: "gemini-hook-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    let mut seen = HashSet::new();
    let files = gemini.setup.files.iter();
    for hook in files.flat_map(|file| &file.document.hooks) {
        let name = name_of(hook);
        let (Some(spans), true) = (gemini.setup.disabled.get(name), seen.insert(name)) else {
            continue;
        };
        let message = format!(
            "`hooksConfig.disabled` turns off the hook at {}:{}.",
            gemini.shown(&hook.span.file),
            hook.span.line
        );
        for span in spans {
            findings.warning(span, &message, "Remove it from this list.");
        }
    }
}
