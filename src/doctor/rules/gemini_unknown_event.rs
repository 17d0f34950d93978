//! Finds hooks under an event that Gemini CLI does not have.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Span;
use crate::tables::Event;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-unknown-event",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        if TABLE.own_event(&hook.event).is_some() || !hook.handler.is_object() {
            continue;
        }
        let counterpart = Event::named(&hook.event)
            .and_then(|event| TABLE.moments_of(event).find(|row| row.native));
        let help = match counterpart {
            Some(row) => {
                format!(
                    "Rename it to `{}`, or keep the hook in .claude/ and run \
                     `hookmigrate --to gemini`.",
                    row.host
                )
            }
            None => format!("Use one of: {}.", TABLE.own_events.join(", ")),
        };
        findings.error(
            &Span::at(&hook.span.file, hook.event_line),
            format!("Gemini CLI has no event `{}`.", hook.event),
            help,
        );
    }
}
