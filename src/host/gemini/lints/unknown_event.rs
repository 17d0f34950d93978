//! Finds hooks under an event that Gemini CLI does not have.

use crate::compat::{Findings, Stage};
use crate::host::gemini::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::Span;
use crate::tables::Event;

pub static LINT: Lint = Lint {
    id: "gemini-unknown-event",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in gemini.own.iter().map(|hook| &hook.raw) {
        if TABLE.own_event(&hook.event).is_some() || !hook.handler.is_object() {
            continue;
        }
        let counterpart = Event::named(&hook.event)
            .and_then(|event| TABLE.rows_for(event).find(|row| row.native));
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
