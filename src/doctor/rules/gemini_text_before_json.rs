use crate::doctor::source_text::{Code, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-text-before-json",
    stage: Stage::Ignored,
    check,
};

static ANSWERS: Pattern = Pattern::new(
    r#"^\s*(then )?((echo|printf) .*\{ *\\?"|jq -\w*n|(print|console\.log)\(.*(json\.dumps|JSON\.stringify|\{ *")|\{ *"(decision|hookSpecificOutput)")"#,
);
static CHATS: Pattern =
    Pattern::new(r#"^\s*(then )?((echo|printf) +["']?|(print|console\.log)\(f?["'`])[A-Za-z\[]"#);
static GOES_ELSEWHERE: Pattern = Pattern::new(r"[>|]|stderr|\\$");
static ENDS_THE_PATH: Pattern = Pattern::new(
    r"^\s*(\}\s*)?(exit|return|else|elif|def|function|sys\.exit|process\.exit)\b|;;|^\}|^\s*\)",
);

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for code in gemini
        .own
        .iter()
        .flat_map(|hook| Code::all_of(&hook.listed.span, &hook.program))
    {
        let mut chatter = None;
        let statements = code.text.lines().enumerate().flat_map(|(index, line)| {
            line.split("; ")
                .flat_map(|part| part.split(" && "))
                .map(move |part| (index, part))
        });
        for (index, statement) in statements {
            if ANSWERS.is_in(statement) {
                if let Some(index) = chatter.take() {
                    findings.error(&code.span_of_line(index), "This text comes before the JSON answer, so Gemini CLI reads all of it as plain text and allows.", "Print it to standard error.");
                }
            } else if ENDS_THE_PATH.is_in(statement) {
                chatter = None;
            } else if CHATS.is_in(statement) && !GOES_ELSEWHERE.is_in(statement) {
                chatter = chatter.or(Some(index));
            }
        }
    }
}
