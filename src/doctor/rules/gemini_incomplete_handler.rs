//! Finds entries that Gemini CLI discards as incomplete.

use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Shape;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-incomplete-handler",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        if TABLE.own_event(&hook.event).is_none() {
            continue;
        }
        let cause = if let Shape::Malformed(cause) = hook.shape {
            cause
        } else if hook.handler["type"] != "command" {
            "its `type` is not `command`"
        } else if hook.command().is_empty() {
            "it has no `command`"
        } else {
            continue;
        };
        findings.error(
            &hook.span,
            format!("Gemini CLI discards this entry: {cause}."),
            r#"Write it as {"hooks": [{"type": "command", "command": "…"}]}."#,
        );
    }
}
