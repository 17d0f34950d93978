use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::hosts::entries;
use crate::outcome::Subscription;
use crate::tables::Event;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-marker-without-bridge",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    for file in grok.setup.files.iter().filter(|file| file.is_claudes) {
        let guards_run = grok
            .installed(file.scope)
            .is_some_and(|(entries, installed)| {
                entries.rejection.is_none()
                    && TABLE
                        .host_event(Event::PreToolUse)
                        .is_some_and(|event| installed.needs.covers(&Subscription::new(event, "")))
            });
        if let Some(marker) = file
            .document
            .hooks
            .iter()
            .find(|hook| entries::is_marker(&TABLE, hook.matcher()))
            .filter(|_| !guards_run)
        {
            let entries = exam.shown(&TABLE.entries_file(&exam.project, file.scope));
            let message = format!(
                "This marker stops Grok from running the file's hooks, and {entries} does not start the bridge. Every hook is off."
            );
            findings.error(
                &marker.span,
                message,
                format!(
                    "Run {}, or `hookmigrate undo`.",
                    grok.migrate_command(file.scope)
                ),
            );
        }
    }
}
