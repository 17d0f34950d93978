//! Finds refusals under a key, or with a word, that Claude Code does not take.

use crate::compat::source_text::{Code, Pattern, relies_on_others};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::tables::Event;

pub static RULE: Rule = Rule {
    id: "invalid-decision",
    stage: Stage::Ignored,
    check,
};

static PERMISSION_KEY: Pattern = Pattern::new(r#"\bpermissionDecision\\?["']?\]? *[:=] *[^= ]"#);
static WRONG_WORD: Pattern = Pattern::new(concat!(
    r#"\bpermissionDecision\\?["']?\]? *[:=] *\\?["']"#,
    r#"(block(ed)?|denied|reject(ed)?|refuse|Deny|DENY|Block|BLOCK)\\?["']"#,
));
static DENY_AS_DECISION: Pattern = Pattern::new(r#"\{\s*\\?["']?decision\\?["']? *: *\\?["']deny"#);
static BLOCK_AS_DECISION: Pattern = Pattern::new(r#"\bdecision\\?["']? *: *\\?["']block"#);

const HELP: &str = concat!(
    r#"Answer {"hookSpecificOutput": {"hookEventName": "PreToolUse", "#,
    r#""permissionDecision": "deny", "permissionDecisionReason": "…"}}, or exit 2."#,
);

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound() {
        if !hook.is(Event::PreToolUse) || !hook.program.mentions("ecision") {
            continue;
        }
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        if let Some(span) = first_that_counts(&WRONG_WORD, &codes) {
            findings.error(
                &span,
                "`permissionDecision` refuses only with `deny`. With this word Claude Code \
                 rejects the answer, and the call goes ahead.",
                HELP,
            );
        }
        // A script for several hosts has a valid answer too.
        let has_valid_form = codes
            .iter()
            .any(|it| it.text.contains("hookSpecificOutput"))
            || BLOCK_AS_DECISION.is_in_any(&codes);
        if has_valid_form || relies_on_others(&hook.program, &codes) {
            continue;
        }
        if let Some(span) = first_that_counts(&PERMISSION_KEY, &codes) {
            findings.error(
                &span,
                "Claude Code ignores `permissionDecision` outside `hookSpecificOutput`.",
                HELP,
            );
        } else if let Some(span) = first_that_counts(&DENY_AS_DECISION, &codes) {
            findings.error(
                &span,
                "Claude Code rejects `decision: \"deny\"`, and the call goes ahead.",
                HELP,
            );
        }
    }
}

fn first_that_counts(pattern: &Pattern, codes: &[Code]) -> Option<Span> {
    codes.iter().find_map(|code| code.find_answer(pattern))
}
