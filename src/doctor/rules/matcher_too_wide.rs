//! Finds regex matchers that match more tools than they name.

use crate::claude::Matcher;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::jsonc::Span;
use crate::tables::{CLAUDE, Event};

pub static RULE: Rule = Rule {
    id: "matcher-too-wide",
    stage: Stage::NeverMatched,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for loaded in context.sound().map(|hook| &hook.loaded) {
        if !loaded.hook.event().is_some_and(Event::is_about_a_tool) {
            continue;
        }
        let surprises = unintended_tools(&loaded.hook.matcher);
        if !surprises.is_empty() {
            let message = format!(
                "A regex has no anchors, so this one also matches {}.",
                surprises.join(", ")
            );
            findings.warning(
                &Span::at(&loaded.hook.span.file, loaded.raw.matcher_line),
                message,
                format!("Write `^({})$`.", loaded.hook.matcher),
            );
        }
    }
}

/// The tools that a regex matches only because their names contain one that it spells out.
fn unintended_tools(written: &str) -> Vec<&'static str> {
    let matcher = Matcher::parse(written);
    // Whoever writes a negative look-ahead has thought about what else matches.
    if !matches!(matcher, Matcher::Regex(_)) || written.contains("(?!") {
        return Vec::new();
    }
    let words: Vec<_> = Matcher::words(written).collect();
    let mut named = Vec::new();
    for tool in CLAUDE.tool_names() {
        // With `.*` in front, a match in the middle of a name is what was asked for.
        if words.contains(&tool) && matcher.matches(tool) && !written.contains(&format!(".*{tool}"))
        {
            named.push(tool);
        }
    }
    let mut unintended = Vec::new();
    for tool in CLAUDE.tool_names() {
        let is_intended = words.iter().any(|word| tool.starts_with(word));
        if !is_intended && named.iter().any(|name| tool.contains(name)) && matcher.matches(tool) {
            unintended.push(tool);
        }
    }
    unintended
}
