use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Shape;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-incomplete-handler",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for hook in gemini
        .own
        .iter()
        .map(|hook| &hook.listed)
        .filter(|hook| TABLE.own_event(&hook.event).is_some())
    {
        let cause = match hook.shape {
            Shape::Malformed(cause) => cause,
            _ if hook.handler["type"] != "command" => "its `type` is not `command`",
            _ if hook.command().is_empty() => "it has no `command`",
            _ => continue,
        };
        findings.error(
            &hook.span,
            format!("Gemini CLI discards this entry: {cause}."),
            r#"Write it as {"hooks": [{"type": "command", "command": "…"}]}."#,
        );
    }
}
