use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-timeout-in-seconds",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        let is_like_seconds = |units: &f64| {
            *units > 0.0 && (*units <= 120.0 || *units <= 600.0 && units % 60.0 == 0.0)
        };
        if let Some(units) = hook.handler["timeout"].as_f64().filter(is_like_seconds) {
            let message = format!(
                "Gemini CLI counts in milliseconds. After {units} ms it gives up on the hook, and allows the call."
            );
            findings.error(
                &Span::at(&hook.span.file, hook.timeout_line),
                message,
                format!("Write {}.", units * TABLE.timeout_units_per_s as f64),
            );
        }
    }
}
