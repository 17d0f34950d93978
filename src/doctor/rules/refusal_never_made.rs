use super::exit_1_does_not_block::EXIT_1;
use crate::doctor::source_text::{Code, DECIDES, announces_refusal, relies_on_others};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};

pub static RULE: Rule = Rule {
    id: "refusal-never-made",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for hook in exam
        .sound()
        .filter(|hook| hook.is_guard() && !hook.source.hook.handler.blocks_on_failure)
    {
        let codes = Code::all_of(&hook.source.hook.span, &hook.program);
        let announced = codes.iter().find_map(|code| {
            Some(code.span_of_line(code.text.lines().position(announces_refusal)?))
        });
        let may_refuse = || {
            codes
                .iter()
                .any(|code| DECIDES.is_in(&code.text) || EXIT_1.is_in(&code.text))
                || relies_on_others(&hook.program, &codes)
        };
        if let Some(span) = announced.filter(|_| !may_refuse()) {
            findings.error(
                &span,
                "This guard says that it refuses, but never exits 2 or answers `deny`. The call goes ahead.",
                "Print the reason to standard error, then `exit 2`.",
            );
        }
    }
}
