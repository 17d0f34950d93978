//! Finds matchers that equal none of a Gemini CLI event's values.

use crate::compat::{Findings, Stage};
use crate::host::gemini::table::{OWN, TABLE};
use crate::host::{HostContext, Lint};
use crate::jsonc::Span;

pub static LINT: Lint = Lint {
    id: "gemini-lifecycle-matcher",
    stage: Stage::NeverMatched,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in gemini.own.iter().map(|hook| &hook.raw) {
        let values = exact_values(&hook.event);
        if !values.is_empty()
            && !values
                .iter()
                .any(|value| gemini.host.matches(hook.matcher(), &hook.event, value))
        {
            let message = format!(
                "On `{}` Gemini CLI compares the matcher whole, and `{}` is none of: {}.",
                hook.event,
                hook.matcher(),
                values.join(", ")
            );
            findings.error(
                &Span::at(&hook.span.file, hook.matcher_line),
                message,
                "Write one entry for each value, or remove the matcher to take all.",
            );
        }
    }
}

/// The values that a matcher is compared with, on an event that wants exactly one.
fn exact_values(event: &str) -> Vec<&'static str> {
    if !OWN.exact_matchers.contains(&event) {
        return Vec::new();
    }
    let own: Vec<_> = TABLE.values_in(event).collect();
    match TABLE.main_event_in(event) {
        Some(of_claude) if own.is_empty() => of_claude.facts().values.to_vec(),
        _ => own,
    }
}
