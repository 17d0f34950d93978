//! Finds Claude Code timeouts that look like milliseconds, not seconds.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "timeout-in-milliseconds",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for loaded in context.sound().map(|hook| &hook.loaded) {
        // Long waits that people mean are round in minutes, such as 1800 or 3600.
        if let Some(seconds) = loaded.hook.handler.timeout_s
            && seconds >= 1000.0
            && seconds % 500.0 == 0.0
        {
            let message = format!(
                "Claude Code counts in seconds, so a hook that hangs is given {:.0} minutes.",
                seconds / 60.0
            );
            findings.warning(
                &Span::at(&loaded.hook.span.file, loaded.raw.timeout_line),
                message,
                format!("Write {}.", seconds / 1000.0),
            );
        }
    }
}
