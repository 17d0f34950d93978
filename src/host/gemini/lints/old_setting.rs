//! Finds switches for hooks under names that Gemini CLI no longer reads.

use crate::compat::{Findings, Level, Stage};
use crate::host::gemini::table::OWN;
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "gemini-old-setting",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for document in gemini.setup.files.iter().map(|file| &file.document) {
        for (old, new) in OWN.old_settings {
            let (section, key) = old.split_once('.').unwrap_or_default();
            let Some(value) = document.root[section].get(key) else {
                continue;
            };
            // Gemini CLI complains at each start of anything under `hooks` that is not a list.
            let is_default = *value == true && section != "hooks";
            let level = if is_default || value.as_array().is_some_and(Vec::is_empty) {
                Level::Note
            } else {
                Level::Warning
            };
            findings.add(
                level,
                &document.span_after(section, key),
                format!("Gemini CLI no longer reads `{old}`, so it turns nothing on or off."),
                format!("Remove it, or move it to `{new}`."),
            );
        }
    }
}
