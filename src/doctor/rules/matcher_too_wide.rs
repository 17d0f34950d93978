use crate::claude::Matcher;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::tables::CLAUDE;

pub static RULE: Rule = Rule {
    id: "matcher-too-wide",
    stage: Stage::NeverMatched,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for source in exam.sound().map(|hook| &hook.source).filter(|source| {
        source
            .hook
            .event()
            .is_some_and(|event| event.is_about_a_tool())
    }) {
        let matcher @ Matcher::Regex(_) = Matcher::parse(&source.hook.matcher) else {
            continue;
        };
        let words: Vec<_> = Matcher::words(&source.hook.matcher).collect();
        // With `.*` in front, a match in the middle of a name is what was asked for.
        let named: Vec<_> = CLAUDE
            .tool_names()
            .filter(|tool| {
                words.contains(tool)
                    && matcher.matches(tool)
                    && !source.hook.matcher.contains(&format!(".*{tool}"))
            })
            .collect();
        let is_surprise = |tool: &&str| {
            !words.iter().any(|word| tool.starts_with(word))
                && named.iter().any(|name| tool.contains(name))
                && matcher.matches(tool)
        };
        let surprises: Vec<_> = CLAUDE.tool_names().filter(is_surprise).collect();
        if !surprises.is_empty() && !source.hook.matcher.contains("(?!") {
            let message = format!(
                "A regex has no anchors, so this one also matches {}.",
                surprises.join(", ")
            );
            findings.warning(
                &Span::at(&source.hook.span.file, source.listed.matcher_line),
                message,
                format!("Write `^({})$`.", source.hook.matcher),
            );
        }
    }
}
