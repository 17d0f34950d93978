//! Finds the deprecated `decision: "block"` on `PreToolUse`.

use crate::claude::Program;
use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::Event;

pub static RULE: Rule = Rule {
    id: "old-block-decision",
    stage: Stage::Ignored,
    check,
};

static OLD_SPELLING: Pattern = Pattern::new(r#"\bdecision\\?["']? *: *\\?["']block"#);

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound().filter(|hook| hook.is(Event::PreToolUse)) {
        if !hook.program.mentions("block") || hook.program.mentions("permissionDecision") {
            continue;
        }
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        if let Some(span) = OLD_SPELLING.first_in(&codes)
            && !serves_other_events(context, &hook.program)
        {
            let help = concat!(
                r#"Answer {"hookSpecificOutput": {"hookEventName": "PreToolUse", "#,
                r#""permissionDecision": "deny", "permissionDecisionReason": "…"}}."#,
            );
            findings.warning(
                &span,
                "On `PreToolUse`, `decision: \"block\"` is the old spelling. \
                 It still works, but is deprecated.",
                help,
            );
        }
    }
}

/// On other events `decision: "block"` is the right spelling, and one script may serve several.
fn serves_other_events(context: &DoctorContext, program: &Program) -> bool {
    for other in context.sound().filter(|hook| !hook.is(Event::PreToolUse)) {
        for file in &other.program.files {
            if program.files.iter().any(|own| own.path == file.path) {
                return true;
            }
        }
    }
    false
}
