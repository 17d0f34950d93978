//! Finds guards that try to block with exit 1.

use crate::compat::source_text::{Code, DECIDES, Pattern, announces_refusal, relies_on_others};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "exit-1-does-not-block",
    stage: Stage::Ignored,
    check,
};

pub static EXIT_1: Pattern = Pattern::new(r"exit(Code)?[ (=]+1\b");
static ANY_EXIT: Pattern = Pattern::new(r"\bexit[ (]");
static TESTS_INPUT: Pattern = Pattern::new(
    r#"grep -\w*q|=~|== \*|\*\) |\.(includes|test|search|match|endswith|endsWith)\(|["'] in "#,
);
static OWN_TROUBLE: Pattern = Pattern::new(
    r"(?i)error|fail|missing|not found|usage|invalid|except|catch|requir|install|warn",
);
/// How many lines above an exit may explain it.
const LEAD_IN: usize = 4;

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound() {
        if !hook.is_guard() || hook.loaded.hook.handler.blocks_on_failure {
            continue;
        }
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        if !EXIT_1.is_in_any(&codes) || codes[0].text.contains("|| exit 2") {
            continue;
        }
        let has_no_other_way =
            !DECIDES.is_in_any(&codes) && !relies_on_others(&hook.program, &codes);
        for code in &codes {
            let lines: Vec<_> = code.text.lines().collect();
            for (index, line) in lines.iter().enumerate() {
                if EXIT_1.is_in(line) && is_meant_to_block(lead_in(&lines, index), has_no_other_way)
                {
                    findings.error(
                        &code.span_of_line(index),
                        "Exit 1 is only an error to Claude Code, and the call goes ahead.",
                        "Exit 2 to block.",
                    );
                }
            }
        }
    }
}

/// The line of an exit and the few above it, back to the exit before.
fn lead_in<'a>(lines: &'a [&'a str], exit: usize) -> &'a [&'a str] {
    let start = exit.saturating_sub(LEAD_IN);
    match lines[start..exit]
        .iter()
        .rposition(|line| ANY_EXIT.is_in(line))
    {
        Some(earlier_exit) => &lines[start + earlier_exit + 1..=exit],
        None => &lines[start..=exit],
    }
}

fn is_meant_to_block(lead_in: &[&str], has_no_other_way: bool) -> bool {
    // A denial in JSON still counts on exit 1.
    if lead_in.iter().any(|line| DECIDES.is_in(line)) {
        return false;
    }
    if lead_in.iter().any(|line| announces_refusal(line)) {
        return true;
    }
    has_no_other_way
        && lead_in.iter().any(|line| TESTS_INPUT.is_in(line))
        && !lead_in.iter().any(|line| OWN_TROUBLE.is_in(line))
}
