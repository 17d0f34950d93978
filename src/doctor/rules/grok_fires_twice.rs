use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::places::Scope;
use crate::tables::grok::TABLE;
use std::collections::HashSet;

pub static RULE: Rule = Rule {
    id: "grok-fires-twice",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    let has_bridge = |scope| grok.has_bridge(scope);
    let is_bridged = [Scope::Project, Scope::User].map(has_bridge);
    let mut files = HashSet::new();
    for hook in grok
        .unbridged(exam)
        .filter(|hook| is_bridged[hook.scope as usize] && files.insert(&hook.source.hook.span.file))
    {
        let message = "This file has no marker, so Grok runs its hooks twice: through the bridge, and itself with the wrong payload.";
        findings.warning(
            &hook.source.hook.span,
            message,
            format!(
                "Run {}. If the file can get no marker, its report says why.",
                grok.migrate_command(hook.scope)
            ),
        );
    }
    let direct: Vec<_> = grok
        .unbridged(exam)
        .map(|hook| &hook.source.hook.span)
        .collect();
    for own in grok
        .own
        .iter()
        .map(|hook| &hook.listed)
        .filter(|own| !own.command().is_empty())
    {
        let is_twin = |hook: &&crate::doctor::exam::ClaudeHook| {
            let listed = &hook.source.listed;
            let overlaps = || {
                TABLE.tool_names().any(|tool| {
                    [own, listed]
                        .iter()
                        .all(|entry| grok.host.matches(entry.matcher(), &own.event, tool))
                })
            };
            // Grok merges handlers that are identical, but cannot see into the bridge.
            let runs_apart = is_bridged[hook.scope as usize]
                || direct.contains(&&listed.span) && listed.matcher() != own.matcher();
            listed.event == own.event
                && listed.command() == own.command()
                && runs_apart
                && (listed.matcher() == own.matcher() || overlaps())
        };
        if let Some(twin) = exam
            .sound()
            .find(is_twin)
            .map(|hook| &hook.source.hook.span)
        {
            findings.warning(
                &own.span,
                format!(
                    "Grok also runs this command for {}:{}, so it fires twice.",
                    exam.shown(&twin.file),
                    twin.line
                ),
                "Remove this entry.",
            );
        }
    }
}
