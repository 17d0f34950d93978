use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::Event;

pub static RULE: Rule = Rule {
    id: "old-block-decision",
    stage: Stage::Ignored,
    check,
};

static OLD_SPELLING: Pattern = Pattern::new(r#"\bdecision\\?["']? *: *\\?["']block"#);

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for hook in exam.sound().filter(|hook| {
        hook.is(Event::PreToolUse)
            && hook.program.mentions("block")
            && !hook.program.mentions("permissionDecision")
    }) {
        // On other events it is the right spelling, and one script may serve several.
        let shares_a_script = |other: &&crate::doctor::exam::ClaudeHook| {
            other
                .program
                .files
                .iter()
                .any(|file| hook.program.files.iter().any(|own| own.path == file.path))
        };
        let codes = Code::all_of(&hook.source.hook.span, &hook.program);
        if let Some(span) = codes
            .iter()
            .find_map(|code| code.find(&OLD_SPELLING))
            .filter(|_| {
                exam.sound()
                    .filter(shares_a_script)
                    .all(|other| other.is(Event::PreToolUse))
            })
        {
            let help = r#"Answer {"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "…"}}."#;
            findings.warning(
                &span,
                r#"On `PreToolUse`, `decision: "block"` is the old spelling. It still works, but is deprecated."#,
                help,
            );
        }
    }
}
