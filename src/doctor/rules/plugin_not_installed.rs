//! Finds enabled plugins whose hooks cannot be loaded.

use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::claude::REQUIRED_PLUGIN_MISSING;

pub static RULE: Rule = Rule {
    id: "plugin-not-installed",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let enabling = context
        .settings
        .layers()
        .rfind(|layer| layer.document.root["enabledPlugins"].is_object());
    let Some(layer) = enabling else {
        return;
    };
    for problem in &context.plugin_problems {
        let level = if problem.is(&REQUIRED_PLUGIN_MISSING) {
            Level::Error
        } else {
            Level::Note
        };
        findings.reason(level, &layer.document.span_of("enabledPlugins"), problem);
    }
}
