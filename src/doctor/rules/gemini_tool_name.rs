use crate::claude::Matcher;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::report::sarif::Level;
use crate::tables::CLAUDE;
use crate::tables::gemini::TABLE;

pub static RULE: Rule = Rule {
    id: "gemini-tool-name",
    stage: Stage::NeverMatched,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(gemini) = exam.host(&TABLE) else {
        return;
    };

    for hook in gemini
        .own
        .iter()
        .map(|hook| &hook.listed)
        .filter(|hook| TABLE.is_tool_event(&hook.event))
    {
        let meets = |tool: &str| gemini.host.matches(hook.matcher(), &hook.event, tool);
        let missed = |word: &str| {
            let row = TABLE.tools.iter().find(|row| {
                Matcher::Names(vec![word.into()]).matches(row.claude) && row.when_empty.is_empty()
            });
            let as_mcp = || {
                word.strip_prefix(CLAUDE.mcp_prefix).map(|rest| {
                    format!(
                        "{}{}",
                        TABLE.mcp_prefix,
                        rest.replace("__", TABLE.mcp_separator)
                    )
                })
            };
            row.map(|row| row.host.to_owned())
                .or_else(as_mcp)
                .filter(|tool| !meets(tool))
        };
        let (claudes, geminis): (Vec<_>, Vec<_>) = Matcher::words(hook.matcher())
            .filter_map(|word| Some((format!("`{word}`"), format!("`{}`", missed(word)?))))
            .unzip();
        if !claudes.is_empty() {
            let level = if TABLE.tool_names().any(meets) {
                Level::Warning
            } else {
                Level::Error
            };
            let message = format!(
                "Gemini CLI has no tool named {}: that is Claude Code's spelling.",
                claudes.join(" or ")
            );
            findings.add(
                level,
                &Span::at(&hook.span.file, hook.matcher_line),
                message,
                format!("Write {}.", geminis.join(" and ")),
            );
        }
    }
}
