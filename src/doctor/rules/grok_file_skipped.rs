use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::hosts::entries;
use crate::json::Span;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-file-skipped",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    for error in &grok.setup.unreadable {
        findings.error(
            &error.span,
            format!("Grok skips this file in silence: {}.", error.cause),
            "Correct it here.",
        );
    }
    for file in grok
        .setup
        .files
        .iter()
        .filter(|file| !file.document.hooks.is_empty())
    {
        let is_meant = file.is_claudes
            && (grok.has_bridge(file.scope)
                || file
                    .document
                    .hooks
                    .iter()
                    .any(|hook| entries::is_marker(&TABLE, hook.matcher())));
        if let Some((line, cause)) = file.rejection.as_ref().filter(|_| !is_meant) {
            findings.error(
                &Span::at(&file.document.path, *line),
                format!("Grok skips every hook of this file in silence, because of {cause}."),
                "Correct this line. The file must be strict JSON, with timeouts in whole seconds.",
            );
        }
    }
}
