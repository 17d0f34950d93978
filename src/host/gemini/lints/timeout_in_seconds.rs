//! Finds Gemini CLI timeouts that look like seconds, not milliseconds.

use crate::compat::{Findings, Stage};
use crate::host::gemini::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::Span;

pub static LINT: Lint = Lint {
    id: "gemini-timeout-in-seconds",
    stage: Stage::Ignored,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in gemini.own.iter().map(|hook| &hook.raw) {
        if let Some(units) = hook.handler["timeout"].as_f64()
            && looks_like_seconds(units)
        {
            let meant = units * f64::from(TABLE.timeout_units_per_s);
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
