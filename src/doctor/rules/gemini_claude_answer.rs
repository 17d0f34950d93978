//! Finds Gemini CLI hooks that answer in Claude Code's form.

use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-claude-answer",
    stage: Stage::Ignored,
    check,
};

static CLAUDE_ANSWER: Pattern = Pattern::new(r"permissionDecision|updatedInput");
static GEMINI_ANSWER: Pattern = Pattern::new(r#"\bdecision\\?["']?\]? *[:=]"#);

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in &gemini.own {
        if !hook.program.mentions("permissionDecision") && !hook.program.mentions("updatedInput") {
            continue;
        }
        let codes = Code::all_of(&hook.listed.span, &hook.program);
        if let Some(span) = CLAUDE_ANSWER.first_in(&codes)
            && !GEMINI_ANSWER.is_in_any(&codes)
        {
            let help = concat!(
                r#"Answer {"decision": "deny", "reason": "…"}, "#,
                "or keep the hook in .claude/ and run `hookmigrate --to gemini --bridge`.",
            );
            findings.error(
                &span,
                "This answer is in Claude Code's form, which Gemini CLI ignores. \
                 The call goes ahead.",
                help,
            );
        }
    }
}
