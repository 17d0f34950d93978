//! Finds settings files that Claude Code cannot read.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "claude-unreadable-file",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for error in &context.unreadable {
        findings.error(
            &error.span,
            format!(
                "Claude Code cannot read this file, so none of its settings apply: {}.",
                error.cause
            ),
            "Correct it here.",
        );
    }
    for layer in context.settings.layers() {
        if let Some(flaw) = layer.rejection() {
            let message = format!(
                "Claude Code rejects this whole file, hooks included, because of {}.",
                flaw.cause
            );
            findings.error(
                &Span::at(&layer.document.path, flaw.line),
                message,
                "Remove it: the file must be strict JSON.",
            );
        }
    }
}
