use crate::claude::Matcher;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::Event;

pub static RULE: Rule = Rule {
    id: "shell-walks-past",
    stage: Stage::NeverMatched,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let guard_on = |tool: &str| {
        exam.sound().find(|hook| {
            hook.is(Event::PreToolUse)
                && hook.is_guard()
                && Matcher::parse(&hook.source.hook.matcher).matches(tool)
        })
    };
    if let (Some(guard), None) = (guard_on("Write").or(guard_on("Edit")), guard_on("Bash")) {
        findings.note(
            &guard.source.hook.span,
            "Writes are guarded and `Bash` is not, so a shell redirect walks past this hook.",
            "If it protects files, add a `Bash` guard for the same paths.",
        );
    }
}
