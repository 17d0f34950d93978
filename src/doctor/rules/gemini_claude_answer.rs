use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-claude-answer",
    stage: Stage::Ignored,
    check,
};

static CLAUDES: Pattern = Pattern::new(r"permissionDecision|updatedInput");
static GEMINIS: Pattern = Pattern::new(r#"\bdecision\\?["']?\]? *[:=]"#);

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().filter(|hook| {
        ["permissionDecision", "updatedInput"]
            .iter()
            .any(|key| hook.program.mentions(key))
    }) {
        let codes = Code::all_of(&hook.listed.span, &hook.program);
        if let Some(span) = codes
            .iter()
            .find_map(|code| code.find(&CLAUDES))
            .filter(|_| !codes.iter().any(|code| GEMINIS.is_in(&code.text)))
        {
            let help = r#"Answer {"decision": "deny", "reason": "…"}, or keep the hook in .claude/ and run `hookmigrate --to gemini --bridge`."#;
            findings.error(
                &span,
                "This answer is in Claude Code's form, which Gemini CLI ignores. The call goes ahead.",
                help,
            );
        }
    }
}
