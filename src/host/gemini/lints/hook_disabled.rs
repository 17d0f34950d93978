//! Finds hooks that `hooksConfig.disabled` turns off.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "gemini-hook-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for (name, span) in &gemini.setup.disabled {
        let mut hooks = gemini
            .setup
            .files
            .iter()
            .flat_map(|file| &file.document.hooks);
        if let Some(hook) = hooks.find(|hook| crate::host::name_of(hook) == name) {
            let message = format!(
                "`hooksConfig.disabled` turns off the hook at {}:{}.",
                gemini.shown(&hook.span.file),
                hook.span.line
            );
            findings.warning(span, message, "Remove it from this list.");
        }
    }
}
