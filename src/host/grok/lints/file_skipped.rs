//! Finds hook files that Grok skips in silence.

use crate::compat::{Findings, Stage};
use crate::host::grok::markers;
use crate::host::{HostContext, Lint};
use crate::jsonc::{Rejection, Span};

pub static LINT: Lint = Lint {
    id: "grok-file-skipped",
    stage: Stage::NeverLoaded,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    for error in &grok.setup.unreadable {
        findings.error(
            &error.span,
            format!("Grok skips this file in silence: {}.", error.cause),
            "Correct it here.",
        );
    }
    for file in &grok.setup.files {
        let Some(Rejection { line, cause }) = &file.rejection else {
            continue;
        };
        let hooks = &file.document.hooks;
        let has_marker = markers::marker_in(&file.document).is_some();
        // A migration makes Grok skip Claude Code's files on purpose, so that hooks run only once.
        let is_intended = file.is_claudes && (has_marker || grok.has_bridge(file.scope));
        if !hooks.is_empty() && !is_intended {
            findings.error(
                &Span::at(&file.document.path, *line),
                format!("Grok skips every hook of this file in silence, because of {cause}."),
                "Correct this line. The file must be strict JSON, with timeouts in whole seconds.",
            );
        }
    }
}
