//! Finds Gemini CLI hooks that print text before their JSON answer.

use crate::compat::source_text::{Code, Pattern};
use crate::compat::{Findings, Stage};
use crate::host::{HostContext, Lint};

pub static LINT: Lint = Lint {
    id: "gemini-text-before-json",
    stage: Stage::Ignored,
    check,
};

static ANSWERS: Pattern = Pattern::new(concat!(
    r#"^\s*(then )?((echo|printf) .*\{ *\\?""#,
    r"|jq -\w*n",
    r#"|(print|console\.log)\(.*(json\.dumps|JSON\.stringify|\{ *")"#,
    r#"|\{ *"(decision|hookSpecificOutput)")"#,
));
static PRINTS_TEXT: Pattern =
    Pattern::new(r#"^\s*(then )?((echo|printf) +["']?|(print|console\.log)\(f?["'`])[A-Za-z\[]"#);
static GOES_ELSEWHERE: Pattern = Pattern::new(r"[>|]|stderr|\\$");
static ENDS_THE_PATH: Pattern = Pattern::new(
    r"^\s*(\}\s*)?(exit|return|else|elif|def|function|sys\.exit|process\.exit)\b|;;|^\}|^\s*\)",
);

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in &gemini.own {
        for code in Code::all_of(&hook.raw.span, &hook.program) {
            check_code(&code, findings);
        }
    }
}

fn check_code(code: &Code, findings: &mut Findings) {
    let mut first_text_line = None;
    for (index, line) in code.text.lines().enumerate() {
        for statement in line.split("; ").flat_map(|part| part.split(" && ")) {
            if ANSWERS.is_in(statement) {
                if let Some(text_line) = first_text_line.take() {
                    findings.error(
                        &code.span_of_line(text_line),
                        "This text comes before the JSON answer, \
                         so Gemini CLI reads all of it as plain text and allows.",
                        "Print it to standard error.",
                    );
                }
            } else if ENDS_THE_PATH.is_in(statement) {
                first_text_line = None;
            } else if first_text_line.is_none()
                && PRINTS_TEXT.is_in(statement)
                && !GOES_ELSEWHERE.is_in(statement)
            {
                first_text_line = Some(index);
            }
        }
    }
}
