//! Finds Claude Code's tool names in Gemini CLI matchers.

use crate::claude::Matcher;
use crate::compat::{Findings, Level, Stage};
use crate::host::gemini::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::Span;
use crate::tables::CLAUDE;

pub static LINT: Lint = Lint {
    id: "gemini-tool-name",
    stage: Stage::NeverMatched,
    check,
};

fn check(gemini: &HostContext, findings: &mut Findings) {
    for hook in gemini.own.iter().map(|hook| &hook.raw) {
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
        if matcher.matches(row.claude) && row.when_empty.is_none() {
            return Some(row.host.to_owned());
        }
    }
    let server_and_tool = claude_name.strip_prefix(CLAUDE.mcp_prefix)?;
    Some(TABLE.mcp_prefix.to_owned() + &server_and_tool.replace("__", TABLE.mcp_separator))
}
