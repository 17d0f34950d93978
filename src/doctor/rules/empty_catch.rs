//! Finds guards that swallow errors on the way to their decision.

use crate::compat::source_text::{Code, DECIDES, Pattern};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "empty-catch",
    stage: Stage::Ignored,
    check,
};

/// A handler that does nothing, or at most prints before it lets the call pass.
static SWALLOWS: Pattern = Pattern::new(concat!(
    r"\}\s*catch\s*(\([^)]*\))?\s*\{\s*(/\*[^*]*\*/|//.*)?\s*",
    r"((console\.\w+\(.*\s*)?process\.exit\(0?\);?\s*(//.*\s*)?)?\}",
    r"|\.catch\(\s*\(?\w*\)?\s*=>\s*(\{\s*\}|\{?\s*process\.exit\(0?\);?\s*\}?)\s*\)",
    r"|except( +(Base)?Exception( as \w+)?)?: *(#.*)?\s*",
    r"(pass\b|(print\(.*\s*)?((sys\.|os\._)?exit\(0?\)|return 0\b))",
));
static DEFINES_FUNCTION: Pattern = Pattern::new(r"(?m)^(async )?(def|function) \w+\(");
/// How many functions of a script are looked into.
const MAX_FUNCTIONS: usize = 100;

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound().filter(|hook| hook.is_guard()) {
        if !hook.program.mentions("catch") && !hook.program.mentions("except") {
            continue;
        }
        for code in Code::all_of(&hook.loaded.hook.span, &hook.program) {
            let deciders = deciding_calls(&code.text);
            for (offset, handler) in SWALLOWS.all_in(&code.text).take(100) {
                let before = &code.text[..offset];
                let guarded = match handler.chars().next() {
                    Some('.') if before.trim_end().ends_with("main()") => before,
                    Some('.') => "",
                    Some('}') => braced_block(before),
                    _ => indented_block(before),
                };
                if DECIDES.is_in(guarded) || deciders.iter().any(|call| guarded.contains(call)) {
                    findings.warning(
                        &code.span_at(offset),
                        "Any error on the way to the decision ends here, \
                         and the call goes ahead.",
                        "Print the error and exit 2 here, so that a broken guard is noticed.",
                    );
                }
            }
        }
    }
}

/// The `name(` of each top-level function that holds a decision.
fn deciding_calls(text: &str) -> Vec<&str> {
    let mut calls = Vec::new();
    for (offset, head) in DEFINES_FUNCTION.all_in(text).take(MAX_FUNCTIONS) {
        let lines = text[offset..].lines().enumerate();
        let mut body =
            lines.take_while(|(index, it)| *index == 0 || !it.starts_with(char::is_alphabetic));
        if body.any(|(_, line)| DECIDES.is_in(line)) {
            calls.extend(head.rsplit(' ').next());
        }
    }
    calls
}

/// What stands inside the braces that close at the end of `before`.
fn braced_block(before: &str) -> &str {
    let mut depth = 1;
    for (at, byte) in before.bytes().enumerate().rev() {
        match byte {
            b'}' => depth += 1,
            b'{' => depth -= 1,
            _ => {}
        }
        if depth == 0 {
            return &before[at..];
        }
    }
    ""
}

/// What stands under the `try:` of an `except` that begins at the end of `before`.
fn indented_block(before: &str) -> &str {
    let indent = before.rsplit('\n').next().unwrap_or_default();
    if let Some(at) = before.rfind(&format!("\n{indent}try:")) {
        &before[at..]
    } else if before.starts_with("try:") {
        before
    } else {
        ""
    }
}
