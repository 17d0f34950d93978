use crate::claude::{Matcher, nothing_named};
use crate::doctor::{Exam, Findings, Rule, Stage};
use crate::json::Span;
use crate::outcome::Assessment;
use crate::report::sarif::Level;
use crate::tables::claude::{MATCHER_INVALID, MATCHER_IS_RULE, MATCHER_NAMES_NOTHING};
use crate::tables::{CLAUDE, Event, forward};

pub static RULE: Rule = Rule { id: "matcher-never-matches", stage: Stage::NeverMatched, check };

fn check(exam: &Exam, findings: &mut Findings) {
    let is_a_hosts_own = |source| exam.hosts.iter().any(|host| Assessment::of(source, host.table).own_event.is_some());
    for (source, fault) in exam
        .faults(&[&MATCHER_INVALID, &MATCHER_IS_RULE, &MATCHER_NAMES_NOTHING])
        .filter(|(source, _)| !is_a_hosts_own(source))
    {
        findings.reason(Level::Error, &source.place(), fault);
    }
    // A regex that meets no known tool may be for an MCP tool, but not if it spells a built-in one.
    for source in
        exam.sound().map(|hook| &hook.source).filter(|source| source.hook.event().is_some_and(Event::is_about_a_tool))
    {
        let (written, Matcher::Regex(regex)) = (&source.hook.matcher, Matcher::parse(&source.hook.matcher)) else {
            continue;
        };
        let spells_a_tool =
            CLAUDE.tool_names().any(|tool| Matcher::words(written).next() == Some(tool)) || !written.is_ascii();
        if spells_a_tool && !written.contains("mcp") && !CLAUDE.tool_names().any(|tool| regex.is_match(tool)) {
            let span = Span::at(&source.hook.span.file, source.listed.matcher_line);
            findings.warning(
                &span,
                format!("As a regex, `{written}` matches none of today's built-in tools."),
                "List plain names, such as `Edit|Write`.",
            );
        }
    }
    // One dead name beside a live one is harmless, unless it is a slip for a tool that goes unwatched.
    for source in exam.sound().map(|hook| &hook.source) {
        let (Some(event), matcher @ Matcher::Names(names)) =
            (source.hook.event(), &Matcher::parse(&source.hook.matcher))
        else {
            continue;
        };
        let is_slip = |name: &&String| {
            let misses = |tool: &str| tool.eq_ignore_ascii_case(name) && !matcher.matches(tool);
            event.is_about_a_tool()
                && forward(CLAUDE.removed_tools, name).is_none()
                && (name.starts_with(CLAUDE.mcp_prefix) || CLAUDE.tool_names().any(misses))
        };
        for fault in names.iter().filter(is_slip).filter_map(|name| nothing_named(event, name)) {
            findings.reason(Level::Warning, &Span::at(&source.hook.span.file, source.listed.matcher_line), &fault);
        }
    }
}
