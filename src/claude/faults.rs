//! Why a well-formed hook never fires in Claude Code.

use super::{Condition, Hook, Matcher};
use crate::tables::{CLAUDE, Event, Reason, claude as gaps, forward};

pub fn never_fires(hook: &Hook) -> Option<Reason> {
    let Some(event) = hook.event() else {
        let suggestion = match nearest(&hook.event_name, Event::all().map(Event::name)) {
            Some(name) => format!("`{name}`"),
            None => "an event such as `PreToolUse`".into(),
        };
        return Some(
            gaps::UNKNOWN_EVENT.reason(&[("name", &hook.event_name), ("suggestion", &suggestion)]),
        );
    };
    if let Some(judge) = hook.judge()
        && CLAUDE.judges.ignored_events.contains(&event)
    {
        let blanks = [("kind", judge.kind.name()), ("event", event.name())];
        return Some(gaps::JUDGE_NEVER_ASKED.reason(&blanks));
    }
    let matcher = if event.facts().subject.is_none() {
        Matcher::All
    } else {
        Matcher::parse(&hook.matcher)
    };
    matcher_problem(event, &hook.matcher, &matcher)
        .or_else(|| condition_problem(event, hook, &matcher))
}

fn matcher_problem(event: Event, text: &str, matcher: &Matcher) -> Option<Reason> {
    // On `FileChanged` the matcher is the name of a file to watch, so any text will do.
    if matches!(matcher, Matcher::All) || event == Event::FileChanged {
        return None;
    }
    if event.is_about_a_tool()
        && let Some((tool, _)) = text.split_once('(')
        && is_tool(tool)
        && !CLAUDE.tool_names().any(|name| matcher.matches(name))
    {
        return Some(gaps::MATCHER_IS_RULE.reason(&[("matcher", text), ("tool", tool)]));
    }
    match matcher {
        Matcher::All => None,
        Matcher::Invalid(cause) => Some(gaps::MATCHER_INVALID.reason(&[("cause", cause)])),
        Matcher::Names(names) => {
            let Some((first, others)) = names.split_first() else {
                return Some(names_nothing(text, "`*` to match everything"));
            };
            let problem = nothing_named(event, first)?;
            // One name that can match is enough for the hook to fire.
            if others
                .iter()
                .any(|name| nothing_named(event, name).is_none())
            {
                return None;
            }
            Some(problem)
        }
        Matcher::Regex(_) => {
            if event.is_about_a_tool() && text.split('|').all(|it| odd_character(it).is_some()) {
                return text.split('|').find_map(odd_character);
            }
            let values = event.facts().values;
            if values.is_empty() || values.iter().any(|value| matcher.matches(value)) {
                return None;
            }
            Some(names_nothing(text, &one_of(values)))
        }
    }
}

/// Why one alternative of a regex can match no tool, if it is a name with a character such as a
/// no-break space in it.
pub fn odd_character(name: &str) -> Option<Reason> {
    // With any of these, the character may be optional.
    if name.contains(['(', ')', '[', ']', '{', '?', '*', '\\']) {
        return None;
    }
    let odd = name.chars().find(|it| !it.is_ascii() || it.is_control())?;
    let character = format!("U+{:04X}", u32::from(odd));
    Some(gaps::MATCHER_ODD_CHARACTER.reason(&[("character", &character)]))
}

/// Why one name of a matcher's list can match nothing, if that is certain.
pub fn nothing_named(event: Event, name: &str) -> Option<Reason> {
    if event.is_about_a_tool() {
        return Some(names_nothing(name, &tool_suggestion(name)?));
    }
    let values = event.facts().values;
    if values.is_empty() || values.contains(&name) {
        return None;
    }
    Some(names_nothing(name, &one_of(values)))
}

/// What to write in place of `name`. `None` if it is a tool's name, or may be one.
fn tool_suggestion(name: &str) -> Option<String> {
    if is_tool(name) || forward(CLAUDE.old_tool_names, name).is_some() {
        return None;
    }
    if let Some(rest) = name.strip_prefix(CLAUDE.mcp_prefix) {
        if rest
            .split_once("__")
            .is_some_and(|(_, tool)| !tool.is_empty())
        {
            return None;
        }
        let server = name.trim_end_matches('_');
        return Some(format!("`{server}__.*` for all of that server's tools"));
    }
    if name.contains(' ') {
        let names: Vec<_> = name.split_whitespace().collect();
        return Some(format!("`{}`", names.join("|")));
    }
    let meant = forward(CLAUDE.removed_tools, name).or_else(|| nearest(name, CLAUDE.tool_names()));
    if let Some(tool) = meant {
        return Some(format!("`{tool}`"));
    }
    // A capitalised name may be a tool of a later Claude Code.
    if name.starts_with(char::is_uppercase) {
        return None;
    }
    Some("the name of a Claude Code tool, such as `Bash` or `Edit`".into())
}

fn is_tool(name: &str) -> bool {
    CLAUDE.tool_names().any(|tool| tool == name)
}

fn condition_problem(event: Event, hook: &Hook, matcher: &Matcher) -> Option<Reason> {
    let rule = hook.handler.condition.as_deref()?;
    let Some(condition) = Condition::parse(rule) else {
        return Some(gaps::IF_MALFORMED.reason(&[]));
    };
    if condition.names_several_tools() {
        return Some(gaps::IF_NAMES_NO_TOOL.reason(&[("tool", condition.tool)]));
    }
    if event.is_about_a_tool() && matcher.matches(condition.tool) {
        if condition.can_hold() {
            return None;
        }
        return Some(gaps::IF_TAKES_NO_PATTERN.reason(&[("tool", condition.tool)]));
    }
    Some(gaps::IF_NEVER_HOLDS.reason(&[("tool", condition.tool)]))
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
