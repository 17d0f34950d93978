//! Finds Gemini CLI timeouts that look like seconds, not milliseconds.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Span;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-timeout-in-seconds",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        if let Some(units) = hook.handler["timeout"].as_f64()
            && looks_like_seconds(units)
        {
            #[expect(clippy::cast_precision_loss, reason = "the factor is small")]
            let meant = units * TABLE.timeout_units_per_s as f64;
            let message = format!(
                "Gemini CLI counts in milliseconds. After {units} ms it gives up on the hook, \
                 and allows the call."
            );
            findings.error(
                &Span::at(&hook.span.file, hook.timeout_line),
                message,
                format!("Write {meant}."),
            );
        }
    }
}

/// Up to two minutes, or whole minutes up to ten.
fn looks_like_seconds(timeout: f64) -> bool {
    timeout > 0.0 && (timeout <= 120.0 || (timeout <= 600.0 && timeout % 60.0 == 0.0))
}
