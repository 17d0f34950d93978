//! Finds hook files that Codex cannot load.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};
use crate::jsonc::{Rejection, Span};

pub static LINT: Lint = Lint {
    id: "codex-file-skipped",
    stage: Stage::NeverLoaded,
    check,
};

fn check(codex: &HostContext, findings: &mut Findings) {
    for error in &codex.setup.unreadable {
        findings.error(
            &error.span,
            format!("Codex skips this file: {}.", error.cause),
            "Correct it here.",
        );
    }
    for file in &codex.setup.files {
        if let Some(Rejection { line, cause }) = &file.rejection {
            findings.error(
                &Span::at(&file.document.path, *line),
                format!("Codex skips every hook of this file, because of {cause}."),
                "Correct this line. The file must be strict JSON, with timeouts in whole seconds.",
            );
        }
    }
}
