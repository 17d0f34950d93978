use crate::claude::{JsRegex, Matcher, nothing_named};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::outcome::Assessment;
use crate::report::sarif::Level;
use crate::tables::claude::{MATCHER_INVALID, MATCHER_IS_RULE, MATCHER_NAMES_NOTHING};
use crate::tables::{CLAUDE, forward};

pub static RULE: Rule = Rule {
    id: "matcher-never-matches",
    stage: Stage::NeverMatched,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let is_a_hosts_own = |source| {
        exam.hosts
            .iter()
            .any(|host| Assessment::of(source, host.table).own_event.is_some())
    };
    for (source, fault) in exam
        .faults(&[&MATCHER_INVALID, &MATCHER_IS_RULE, &MATCHER_NAMES_NOTHING])
        .filter(|(source, _)| !is_a_hosts_own(source))
    {
        findings.reason(Level::Error, &source.place(), fault);
    }
    for source in exam.sound().map(|hook| &hook.source) {
        let Some(event) = source.hook.event().filter(|event| event.is_about_a_tool()) else {
            continue;
        };
        let (written, span) = (
            &source.hook.matcher,
            Span::at(&source.hook.span.file, source.listed.matcher_line),
        );
        match &Matcher::parse(written) {
            Matcher::Regex(regex) if misses_the_tool_it_spells(written, regex) => findings.warning(
                &span,
                format!("As a regex, `{written}` matches none of today's built-in tools."),
                "List plain names, such as `Edit|Write`.",
            ),
            matcher @ Matcher::Names(names) => {
                let typos = names.iter().filter(|name| is_typo(name, matcher));
                for fault in typos.filter_map(|name| nothing_named(event, name)) {
                    findings.reason(Level::Warning, &span, &fault);
                }
            }
            _ => {}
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

/// One dead name beside a live one is harmless, unless it is a slip for a tool that goes unwatched.
fn is_typo(name: &str, matcher: &Matcher) -> bool {
    let misses = |tool: &str| tool.eq_ignore_ascii_case(name) && !matcher.matches(tool);
    forward(CLAUDE.removed_tools, name).is_none()
        && (name.starts_with(CLAUDE.mcp_prefix) || CLAUDE.tool_names().any(misses))
}
