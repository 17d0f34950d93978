//! Finds settings files that stop Gemini CLI from starting.

use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};
use crate::jsonc::{Rejection, Span};

pub static LINT: Lint = Lint {
    id: "gemini-cannot-start",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for error in &gemini.setup.unreadable {
        report(findings, &error.span, &error.cause);
    }
    for file in &gemini.setup.files {
        if let Some(Rejection { line, cause }) = &file.rejection {
            report(findings, &Span::at(&file.document.path, *line), cause);
        }
    }
}

fn report(findings: &mut Findings, span: &Span, cause: &str) {
    findings.error(
        span,
        format!("This file stops Gemini CLI from starting: {cause}."),
        "Make it JSON in plain UTF-8. Only comments may be added.",
    );
}
