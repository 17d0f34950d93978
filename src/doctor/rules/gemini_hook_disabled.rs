//! Finds hooks that `hooksConfig.disabled` turns off.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-hook-disabled",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for (name, span) in &gemini.setup.disabled {
        let mut hooks = gemini
            .setup
            .files
            .iter()
            .flat_map(|file| &file.document.hooks);
        if let Some(hook) = hooks.find(|hook| crate::host::name_of(hook) == name) {
            let message = format!(
                "`hooksConfig.disabled` turns off the hook at {}:{}.",
                context.shown(&hook.span.file),
                hook.span.line
            );
            findings.warning(span, message, "Remove it from this list.");
        }
    }
}
