use crate::doctor::source_text::{Code, DECIDES, Pattern, announces_refusal, relies_on_others};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};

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

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for hook in exam
        .sound()
        .filter(|hook| hook.is_guard() && !hook.source.hook.handler.blocks_on_failure)
    {
        let codes = Code::all_of(&hook.source.hook.span, &hook.program);
        if !codes.iter().any(|code| EXIT_1.is_in(&code.text)) || codes[0].text.contains("|| exit 2")
        {
            continue;
        }
        let has_no_other_way = !codes.iter().any(|code| DECIDES.is_in(&code.text))
            && !relies_on_others(&hook.program, &codes);
        for code in &codes {
            let lines: Vec<_> = code.text.lines().collect();
            let is_meant_to_block = |index: &usize| {
                let lead_in = &lines[index.saturating_sub(LEAD_IN)..=*index];
                let since_last_exit = lead_in
                    .iter()
                    .rposition(|line| ANY_EXIT.is_in(line) && !std::ptr::eq(*line, lines[*index]))
                    .map_or(lead_in, |at| &lead_in[at + 1..]);
                let any =
                    |test: &dyn Fn(&str) -> bool| since_last_exit.iter().any(|line| test(line));
                // A denial in JSON still counts on exit 1.
                !any(&|line| DECIDES.is_in(line))
                    && (any(&announces_refusal)
                        || has_no_other_way
                            && any(&|line| TESTS_INPUT.is_in(line))
                            && !any(&|line| OWN_TROUBLE.is_in(line)))
            };
            for index in (0..lines.len())
                .filter(|index| EXIT_1.is_in(lines[*index]))
                .filter(is_meant_to_block)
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
