//! Finds answers with `hookSpecificOutput` but no `hookEventName`.

use crate::compat::source_text::{Code, Pattern, relies_on_others};
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

pub static RULE: Rule = Rule {
    id: "missing-event-name",
    stage: Stage::Ignored,
    check,
};

static WRITES_OUTPUT: Pattern = Pattern::new(r#"hookSpecificOutput\\?["']?\]? *[:=]"#);

fn check(context: &DoctorContext, findings: &mut Findings) {
    for hook in context
        .sound()
        .filter(|hook| hook.program.mentions("hookSpecificOutput"))
    {
        let codes = Code::all_of(&hook.loaded.hook.span, &hook.program);
        let is_named = codes.iter().any(|code| code.text.contains("hookEventName"))
            || relies_on_others(&hook.program, &codes);
        if let Some(span) = codes.iter().find_map(|it| it.find_answer(&WRITES_OUTPUT))
            && !is_named
        {
            findings.error(
                &span,
                "Without `hookEventName`, Claude Code rejects the whole answer.",
                format!(
                    r#"Add "hookEventName": "{}" inside it."#,
                    hook.loaded.hook.event_name
                ),
            );
        }
    }
}
