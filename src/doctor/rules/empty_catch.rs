use crate::doctor::source_text::{Code, DECIDES, Pattern};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};

pub static RULE: Rule = Rule {
    id: "empty-catch",
    stage: Stage::Ignored,
    check,
};

static SWALLOWS: Pattern = Pattern::new(
    r"\}\s*catch\s*(\([^)]*\))?\s*\{\s*(/\*[^*]*\*/|//.*)?\s*\}|\.catch\(\s*\(?\w*\)?\s*=>\s*\{\s*\}\s*\)|except( +(Base)?Exception( as \w+)?)?:\s*pass\b",
);

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for hook in exam.sound().filter(|hook| {
        hook.is_guard()
            && ["catch", "except"]
                .iter()
                .any(|word| hook.program.mentions(word))
    }) {
        for code in Code::all_of(&hook.source.hook.span, &hook.program) {
            for (offset, handler) in SWALLOWS.all_in(&code.text).take(100) {
                let before = &code.text[..offset];
                let guarded = match handler.chars().next() {
                    Some('.') if before.trim_end().ends_with("main()") => before,
                    Some('.') => "",
                    Some('}') => braced_block(before),
                    _ => indented_block(before),
                };
                if DECIDES.is_in(guarded) {
                    findings.warning(
                        &code.span_at(offset),
                        "Any error on the way to the decision ends here in silence, and the call goes ahead.",
                        "Print the error and exit 2 here, so that a broken guard is noticed.",
                    );
                }
            }
        }
    }
}

/// What stands inside the braces that close at the end of `before`.
fn braced_block(before: &str) -> &str {
    let mut depth = 1;
    let opening = before.bytes().rposition(|byte| {
        depth += i32::from(byte == b'}') - i32::from(byte == b'{');
        depth == 0
    });
    opening.map_or("", |at| &before[at..])
}

/// What stands under the `try:` of an `except` that begins at the end of `before`.
fn indented_block(before: &str) -> &str {
    let indent = before.rsplit('\n').next().unwrap_or_default();
    let opening = before
        .rfind(&format!("\n{indent}try:"))
        .or(before.starts_with("try:").then_some(0));
    opening.map_or("", |at| &before[at..])
}
