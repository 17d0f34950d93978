use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-cannot-start",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    let unreadable = gemini
        .setup
        .unreadable
        .iter()
        .map(|error| (error.span.clone(), &error.cause));
    let rejected = gemini.setup.files.iter().filter_map(|file| {
        file.rejection
            .as_ref()
            .map(|(line, cause)| (Span::at(&file.document.path, *line), cause))
    });
    for (span, cause) in unreadable.chain(rejected) {
        findings.error(
            &span,
            format!("This file stops Gemini CLI from starting: {cause}."),
            "Make it JSON in plain UTF-8. Only comments may be added.",
        );
    }
}
