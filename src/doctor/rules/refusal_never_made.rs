//! Finds guards that print a refusal but never block.

use super::exit_1_does_not_block::EXIT_1;
use crate::compat::source_text::{Code, DECIDES, announces_refusal, relies_on_others};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "refusal-never-made",
    stage: Stage::Ignored,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context.sound() {
        if !hook.is_guard() || hook.loaded.hook.handler.blocks_on_failure {
            continue;
        }
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        let Some(span) = codes.iter().find_map(first_announcement) else {
            continue;
        };
        let may_refuse = DECIDES.is_in_any(&codes)
            || EXIT_1.is_in_any(&codes)
            || relies_on_others(&hook.program, &codes);
        if !may_refuse {
            findings.error(
                &span,
                "This guard says that it refuses, but never exits 2 or answers `deny`. \
                 The call goes ahead.",
                "Print the reason to standard error, then `exit 2`.",
            );
        }
    }
}

fn first_announcement(code: &Code) -> Option<Span> {
    let index = code.text.lines().position(announces_refusal)?;
    Some(code.span_of_line(index))
}
