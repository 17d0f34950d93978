//! Finds Claude Code's tool names in Gemini CLI matchers.

use crate::claude::Matcher;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::jsonc::Span;
use crate::report::sarif::Level;
use crate::tables::CLAUDE;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-tool-name",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = context.host(&TABLE) else {
        return;
    };

    for hook in gemini.own.iter().map(|hook| &hook.listed) {
        if !TABLE.is_tool_event(&hook.event) {
            continue;
        }
        let mut claude_names = Vec::new();
        let mut gemini_names = Vec::new();
        for word in Matcher::words(hook.matcher()) {
            if let Some(tool) = gemini_name(word)
                && !gemini.host.matches(hook.matcher(), &hook.event, &tool)
            {
                claude_names.push(format!("`{word}`"));
                gemini_names.push(format!("`{tool}`"));
            }
        }
        if !claude_names.is_empty() {
            let matches_another_tool = TABLE
                .tool_names()
                .any(|tool| gemini.host.matches(hook.matcher(), &hook.event, tool));
            let level = if matches_another_tool {
                Level::Warning
            } else {
                Level::Error
            };
            let message = format!(
                "Gemini CLI has no tool named {}: that is Claude Code's spelling.",
                claude_names.join(" or ")
            );
            findings.add(
                level,
                &Span::at(&hook.span.file, hook.matcher_line),
                message,
                format!("Write {}.", gemini_names.join(" and ")),
            );
        }
    }
}

fn gemini_name(claude_name: &str) -> Option<String> {
    let matcher = Matcher::Names(vec![claude_name.into()]);
    for row in TABLE.tools {
        if matcher.matches(row.claude) && row.when_empty.is_empty() {
            return Some(row.host.to_owned());
        }
    }
    let server_and_tool = claude_name.strip_prefix(CLAUDE.mcp_prefix)?;
    Some(TABLE.mcp_prefix.to_owned() + &server_and_tool.replace("__", TABLE.mcp_separator))
}
