//! The differences that depend on which of its tools a matcher takes together.

use super::calls::SHELL;
use super::table::{AGENT_JUDGE, HOSTED_WEB, MCP_NAMES, READS_ARE_COMMANDS, SHELL_READS, TABLE};
use crate::claude::{Condition, Hook, JudgeKind, LoadedHook, Matcher};
use crate::compat::{Assessment, MatchedTools};
use crate::tables::Event;

pub fn of(loaded: &LoadedHook) -> Assessment {
    let hook = &loaded.hook;
    let mut assessment = Assessment::of(loaded, &TABLE);
    let Some(event) = hook.event() else {
        return assessment;
    };
    if assessment.outcome.runs() && hook.judge().is_some_and(|it| it.kind == JudgeKind::Agent) {
        return Assessment::unsupported(hook, &TABLE, AGENT_JUDGE.reason(&[]));
    }
    let is_served = event.is_about_a_tool() && TABLE.host_event(event).is_some();
    if !is_served || loaded.dead_reason.is_some() {
        return assessment;
    }

    let tools = MatchedTools::of(hook, &TABLE).meant;
    let takes_web = takes(hook, "WebSearch") || takes(hook, "WebFetch");
    if takes_web && tools.is_empty() {
        return Assessment::unsupported(hook, &TABLE, HOSTED_WEB.reason(&[]));
    }
    if !assessment.outcome.runs() {
        return assessment;
    }
    if takes_web && (event == Event::PreToolUse || !takes(hook, SHELL)) {
        assessment.add(HOSTED_WEB.reason(&[]));
    }
    if takes(hook, "Read") || takes(hook, "Grep") {
        if event == Event::PreToolUse && !hook.takes_every_command() {
            assessment.add(SHELL_READS.reason(&[]));
        } else if !takes(hook, SHELL) && tools.iter().eq([&SHELL]) {
            return Assessment::unsupported(hook, &TABLE, READS_ARE_COMMANDS.reason(&[]));
        } else if event == Event::PreToolUse || !takes(hook, SHELL) {
            assessment.add(READS_ARE_COMMANDS.reason(&[]));
        }
    }
    if names_tool_with_hyphen(&hook.matcher) {
        assessment.add(MCP_NAMES.reason(&[]));
    }
    assessment
}

fn takes(hook: &Hook, tool: &str) -> bool {
    match hook.handler.condition.as_deref().and_then(Condition::parse) {
        Some(condition) => condition.tool == tool,
        None => Matcher::parse(&hook.matcher).matches(tool),
    }
}

fn names_tool_with_hyphen(matcher: &str) -> bool {
    let mut names = matcher.split(TABLE.mcp_prefix).skip(1);
    names.any(|name| {
        let tool = name.rsplit(TABLE.mcp_separator).next();
        tool.is_some_and(|tool| tool.replace("[-_]", "").contains('-'))
    })
}
