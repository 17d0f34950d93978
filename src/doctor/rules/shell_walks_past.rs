//! Finds guards on writes that have no guard on `Bash` beside them.

use crate::claude::Matcher;
use crate::compat::script_effects::may_block;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::ClaudeHook;
use crate::tables::Event;

pub static RULE: Rule = Rule {
    id: "shell-walks-past",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let write_guard = guard_on(context, "Write").or_else(|| guard_on(context, "Edit"));
    if let Some(guard) = write_guard
        && guard_on(context, "Bash").is_none()
    {
        findings.note(
            &guard.loaded.hook.span,
            "Writes are guarded and `Bash` is not, so a shell redirect walks past this hook.",
            "If it protects files, add a `Bash` guard for the same paths.",
        );
    }
}

fn guard_on<'a>(context: &'a DoctorContext, tool: &str) -> Option<&'a ClaudeHook> {
    context.sound().find(|hook| {
        hook.is(Event::PreToolUse)
            && hook.is_guard()
            && may_block(&hook.loaded.hook, &hook.program)
            && Matcher::parse(&hook.loaded.hook.matcher).matches(tool)
    })
}
