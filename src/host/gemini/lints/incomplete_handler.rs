//! Finds entries that Gemini CLI discards as incomplete.

use crate::compat::{Findings, Stage};
use crate::host::gemini::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::Shape;

pub static LINT: Lint = Lint {
    id: "gemini-incomplete-handler",
    stage: Stage::NeverLoaded,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in gemini.own.iter().map(|hook| &hook.raw) {
        if hook.event == "hooks" {
            findings.error(
                &hook.span,
                "Gemini CLI discards this: `hooks` is not an object of events.",
                r#"Name the event, as in "hooks": {"BeforeTool": [{"hooks": […]}]}."#,
            );
        }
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
