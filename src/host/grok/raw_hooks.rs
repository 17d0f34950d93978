//! Hooks in Claude's files that name Grok's own event or tool. Grok runs them today, with its own
//! payload, and the marker would end that. So the bridge runs them the same way.

use super::table::{OWN, OWN_HOOK, OWN_HOOK_STOPS, TABLE};
use crate::claude::{Hook, LoadedHook, Matcher, Origin};
use crate::compat::{ANY_TOOL, Assessment, Outcome, Subscription};
use crate::tables::{CLAUDE, HostTool, claude::SHADOWED, forward};

pub fn keep_running(loaded: &LoadedHook, assessment: &mut Assessment) {
    let hook = &loaded.hook;
    let is_shadowed = (loaded.dead_reason.as_ref()).is_some_and(|reason| reason.is(&SHADOWED));
    let is_in_settings =
        hook.plugin.is_none() && hook.owner.is_none() && hook.origin != Origin::Managed;
    if !is_in_settings || hook.command().is_none() || is_shadowed {
        return;
    }
    let Some(event) = TABLE.own_event(&hook.event_name) else {
        return;
    };
    let mut tools = Vec::new();
    if TABLE.is_tool_event(event) {
        tools = groks_own_tools(hook);
    }
    let own_name = match hook.event() {
        None => Some(hook.event_name.as_str()),
        Some(_) => tools.first().copied(),
    };
    let Some(name) = own_name else {
        if !assessment.outcome.runs()
            && let Some(name) = name_that_grok_knows(hook, event)
        {
            let reason = OWN_HOOK_STOPS.reason(&[("name", name)]);
            assessment.reasons.push(reason);
        }
        return;
    };

    if !assessment.outcome.runs() {
        assessment.reasons.clear();
    }
    assessment.raw_event = Some(event);
    assessment.outcome = Outcome::Differs;
    assessment.reasons.push(OWN_HOOK.reason(&[("name", name)]));
    if !TABLE.always.contains(&event) {
        let every_tool = Subscription::new(event, ANY_TOOL);
        assessment.subscriptions.extend([every_tool]);
    }
    if event == "PreToolUse" {
        for tool in tools {
            let tool = if is_tool(tool) {
                tool
            } else {
                TABLE.mcp_pattern
            };
            let guard = Subscription::guard(event, tool);
            assessment.subscriptions.extend([guard]);
        }
    }
}

/// Only the default tool set counts. The others have names such as `bash` and `Shell`.
fn is_tool(word: &str) -> bool {
    TABLE.rows_of(word).any(HostTool::is_default) || TABLE.other_tools.contains(&word)
}

/// The words of the matcher that name a tool of Grok's, and that mean nothing to Claude Code.
fn groks_own_tools(hook: &Hook) -> Vec<&str> {
    let matcher = Matcher::parse(&hook.matcher);
    let mut tools = Vec::new();
    for word in Matcher::words(&hook.matcher) {
        // `write` is far more often a typo for `Write` than a wish for Grok's tool of that name.
        let is_typo = CLAUDE.tool_names().any(|it| it.eq_ignore_ascii_case(word));
        let is_translated = TABLE.rows_of(word).any(|row| matcher.matches(row.claude));
        let is_mcp = word.contains(TABLE.mcp_separator) && !hook.matcher.contains("mcp");
        if is_mcp || (is_tool(word) && !is_typo && !is_translated) {
            tools.push(word);
        }
    }
    tools
}

/// A name for which Grok runs a hook that the bridge will not.
fn name_that_grok_knows<'a>(hook: &'a Hook, event: &str) -> Option<&'a str> {
    let matcher = Matcher::parse(&hook.matcher);
    Matcher::words(&hook.matcher).find(|word| {
        let is_alias = is_tool(word) || forward(OWN.matcher_aliases, word).is_some();
        let is_value = TABLE.values_in(event).any(|value| value == *word);
        matcher.matches(word) && (is_value || (is_alias && TABLE.is_tool_event(event)))
    })
}
