//! Finds matchers, and names in them, that match nothing.

use crate::claude::{JsRegex, LoadedHook, Matcher, nothing_named, odd_character};
use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::tables::claude::{
    MATCHER_INVALID, MATCHER_IS_RULE, MATCHER_NAMES_NOTHING, MATCHER_ODD_CHARACTER,
};
use crate::tables::{CLAUDE, forward};

pub static RULE: Rule = Rule {
    id: "matcher-never-matches",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (loaded, problem) in context.dead_hooks(&[
        &MATCHER_INVALID,
        &MATCHER_IS_RULE,
        &MATCHER_NAMES_NOTHING,
        &MATCHER_ODD_CHARACTER,
    ]) {
        if !is_written_for_a_host(context, loaded) {
            findings.reason(Level::Error, &loaded.place(), problem);
        }
    }
    for hook in context.sound() {
        check_tool_matcher(&hook.loaded, findings);
    }
}

fn is_written_for_a_host(context: &DoctorContext, loaded: &LoadedHook) -> bool {
    context
        .hosts
        .iter()
        .any(|host| host.host.assess(loaded).raw_event.is_some())
}

/// Warns of a matcher that may match something, but misses a tool that it seems to mean.
fn check_tool_matcher(loaded: &LoadedHook, findings: &mut Findings) {
    let Some(event) = loaded.hook.event().filter(|event| event.is_about_a_tool()) else {
        return;
    };
    let written = &loaded.hook.matcher;
    let span = Span::at(&loaded.hook.span.file, loaded.raw.matcher_line);
    let matcher = Matcher::parse(written);
    if let Some(problem) = written.split('|').find_map(odd_character) {
        findings.reason(Level::Warning, &span, &problem);
    } else if let Matcher::Regex(regex) = &matcher
        && misses_the_tool_it_spells(written, regex)
    {
        findings.warning(
            &span,
            format!("As a regex, `{written}` matches none of today's built-in tools."),
            "List plain names, such as `Edit|Write`.",
        );
    }
    if let Matcher::Names(names) = &matcher {
        for name in names {
            if is_typo(name, &matcher)
                && let Some(problem) = nothing_named(event, name)
            {
                findings.reason(Level::Warning, &span, &problem);
            }
        }
    }
}

/// A regex that meets no known tool may be for an MCP tool, but not if it spells a built-in one.
fn misses_the_tool_it_spells(written: &str, regex: &JsRegex) -> bool {
    let spells_a_tool = CLAUDE
        .tool_names()
        .any(|tool| Matcher::words(written).next() == Some(tool))
        || !written.is_ascii();
    spells_a_tool
        && !written.contains("mcp")
        && !CLAUDE.tool_names().any(|tool| regex.is_match(tool))
}

/// One dead name beside a live one is harmless, unless it is a typo for a tool that goes unwatched.
fn is_typo(name: &str, matcher: &Matcher) -> bool {
    if forward(CLAUDE.removed_tools, name).is_some() {
        return false;
    }
    name.starts_with(CLAUDE.mcp_prefix)
        || CLAUDE
            .tool_names()
            .any(|tool| tool.eq_ignore_ascii_case(name) && !matcher.matches(tool))
}
