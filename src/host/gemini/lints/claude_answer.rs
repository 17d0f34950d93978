//! Finds Gemini CLI hooks that answer in Claude Code's form.

use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "gemini-claude-answer",
    stage: Stage::Ignored,
    check,
};

static CLAUDE_ANSWER: Pattern = Pattern::new(r"permissionDecision|updatedInput");
static GEMINI_ANSWER: Pattern = Pattern::new(r#"\bdecision\\?["']?\]? *[:=]"#);

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in &gemini.own {
        if !hook.program.mentions("permissionDecision") && !hook.program.mentions("updatedInput") {
            continue;
        }
        let codes = Code::all_of(&hook.raw.span, &hook.program);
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
