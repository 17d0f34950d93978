use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;

pub static RULE: Rule = Rule {
    id: "timeout-in-milliseconds",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for source in exam.sound().map(|hook| &hook.source) {
        // Long waits that people mean are round in minutes, such as 1800 or 3600.
        if let Some(seconds) = source
            .hook
            .handler
            .timeout_s
            .filter(|seconds| *seconds >= 1000.0 && seconds % 500.0 == 0.0)
        {
            let message = format!(
                "Claude Code counts in seconds, so a hook that hangs is given {:.0} minutes.",
                seconds / 60.0
            );
            findings.warning(
                &Span::at(&source.hook.span.file, source.listed.timeout_line),
                message,
                format!("Write {}.", seconds / 1000.0),
            );
        }
    }
}
