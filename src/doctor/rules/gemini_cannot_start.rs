//! Finds settings files that stop Gemini CLI from starting.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Span;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-cannot-start",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for error in &gemini.setup.unreadable {
        report(findings, &error.span, &error.cause);
    }
    for file in &gemini.setup.files {
        if let Some((line, cause)) = &file.rejection {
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
