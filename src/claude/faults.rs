//! Why a well-formed hook never fires in Claude Code.

use super::{Condition, Hook, Matcher};
use crate::tables::{CLAUDE, Event, Reason, claude as gaps, forward};

pub fn never_fires(hook: &Hook) -> Option<Reason> {
    let Some(event) = hook.event() else {
        let near = nearest(&hook.event_name, Event::all().map(Event::name));
        let suggestion = near.map_or("an event such as `PreToolUse`".into(), |name| {
            format!("`{name}`")
        });
        return Some(
            gaps::UNKNOWN_EVENT.reason(&[("name", &hook.event_name), ("suggestion", &suggestion)]),
        );
    };
    let matcher = if event.facts().subject.is_empty() {
        Matcher::All
    } else {
        Matcher::parse(&hook.matcher)
    };
    matcher_fault(event, &hook.matcher, &matcher).or_else(|| condition_fault(event, hook, &matcher))
}

fn matcher_fault(event: Event, text: &str, matcher: &Matcher) -> Option<Reason> {
    let as_rule = text
        .split_once('(')
        .map(|(tool, _)| tool)
        .filter(|tool| CLAUDE.tool_names().any(|name| name == *tool));
    match matcher {
        Matcher::All => None,
        // A file name there is watched literally.
        _ if event == Event::FileChanged => None,
        _ if event.is_about_a_tool()
            && as_rule.is_some()
            && !CLAUDE.tool_names().any(|name| matcher.matches(name)) =>
        {
            Some(gaps::MATCHER_IS_RULE.reason(&[("matcher", text), ("tool", as_rule?)]))
        }
        Matcher::Invalid(cause) => Some(gaps::MATCHER_INVALID.reason(&[("cause", cause)])),
        Matcher::Names(names) if names.is_empty() => {
            Some(names_nothing(text, "`*` to match everything"))
        }
        Matcher::Names(names) => {
            let faults: Option<Vec<_>> = names
                .iter()
                .map(|name| nothing_named(event, name))
                .collect();
            faults?.into_iter().next()
        }
        Matcher::Regex(_) => {
            let values = event.facts().values;
            (!values.is_empty() && !values.iter().any(|value| matcher.matches(value)))
                .then(|| names_nothing(text, &one_of(values)))
        }
    }
}

/// Why one name of a matcher's list can match nothing, if that is certain.
pub fn nothing_named(event: Event, name: &str) -> Option<Reason> {
    let values = event.facts().values;
    if !event.is_about_a_tool() {
        return (!values.is_empty() && !values.contains(&name))
            .then(|| names_nothing(name, &one_of(values)));
    }
    if CLAUDE.tool_names().any(|tool| tool == name)
        || forward(CLAUDE.old_tool_names, name).is_some()
    {
        return None;
    }
    let suggestion = if let Some(rest) = name.strip_prefix(CLAUDE.mcp_prefix) {
        let names_a_tool = rest
            .split_once("__")
            .is_some_and(|(_, tool)| !tool.is_empty());
        (!names_a_tool).then(|| {
            format!(
                "`{}__.*` for all of that server's tools",
                name.trim_end_matches('_')
            )
        })?
    } else if name.contains(' ') {
        format!(
            "`{}`",
            name.split_whitespace().collect::<Vec<_>>().join("|")
        )
    } else if let Some(tool) =
        forward(CLAUDE.removed_tools, name).or_else(|| nearest(name, CLAUDE.tool_names()))
    {
        format!("`{tool}`")
    } else {
        // A capitalised name may be a tool of a later Claude Code.
        (!name.starts_with(char::is_uppercase))
            .then(|| "the name of a Claude Code tool, such as `Bash` or `Edit`".into())?
    };
    Some(names_nothing(name, &suggestion))
}

fn condition_fault(event: Event, hook: &Hook, matcher: &Matcher) -> Option<Reason> {
    let rule = hook.handler.condition.as_deref()?;
    let gap = match Condition::parse(rule) {
        None => &gaps::IF_MALFORMED,
        Some(condition) if !event.is_about_a_tool() || !matcher.matches(condition.tool) => {
            &gaps::IF_NEVER_HOLDS
        }
        Some(_) => return None,
    };
    Some(gap.reason(&[("rule", rule)]))
}

fn names_nothing(name: &str, suggestion: &str) -> Reason {
    gaps::MATCHER_NAMES_NOTHING.reason(&[("name", name), ("suggestion", suggestion)])
}

fn one_of(values: &[&str]) -> String {
    format!("one of: {}", values.join(", "))
}

fn nearest(name: &str, known: impl Iterator<Item = &'static str>) -> Option<&'static str> {
    let name: String = name.chars().take(64).collect::<String>().to_lowercase();
    let distances = known.map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    distances
        .min()
        .filter(|(distance, _)| *distance <= name.len() / 4)
        .map(|(_, known)| known)
}
