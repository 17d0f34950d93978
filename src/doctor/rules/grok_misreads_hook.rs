use crate::claude::Matcher;
use crate::doctor::exam::{ClaudeHook, HostContext};
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::outcome::MatchedTools;
use crate::tables::Event;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-misreads-hook",
    stage: Stage::Ignored,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };

    for hook in grok
        .unbridged(exam)
        .filter(|hook| !grok.has_bridge(hook.scope))
    {
        if let Some(fault) = fault(grok, hook) {
            findings.warning(
                &hook.source.hook.span,
                format!("Grok runs this Claude hook itself, and {fault}."),
                format!("Run {}.", grok.migrate_command(hook.scope)),
            );
        }
    }
}

fn fault(
    grok: &HostContext,
    ClaudeHook {
        source, program, ..
    }: &ClaudeHook,
) -> Option<String> {
    let (hook, event) = (&source.hook, source.hook.event()?);
    let matcher = Matcher::parse(&hook.matcher);
    let subjects: Vec<_> = match event.is_about_a_tool() {
        true => MatchedTools::of(hook, &TABLE).meant.into_iter().collect(),
        false => TABLE
            .moments_of(event)
            .flat_map(|row| row.values)
            .filter(|pair| matcher.matches(pair.1))
            .map(|pair| pair.0)
            .collect(),
    };
    if !subjects.is_empty()
        && !subjects
            .iter()
            .any(|subject| grok.host.matches(&hook.matcher, event.name(), subject))
    {
        return Some(format!(
            "its matcher `{}` matches nothing there",
            hook.matcher
        ));
    }
    let rows = TABLE.tools.iter().filter(|row| {
        event.is_about_a_tool() && matcher.matches(row.claude) && row.when_empty.is_empty()
    });
    let renamed = rows
        .flat_map(|row| row.fields)
        .filter(|(theirs, ours)| theirs != ours && ours.contains('_'))
        .map(|pair| &pair.1);
    let reads = TABLE
        .misread_fields
        .iter()
        .chain(renamed)
        .find(|field| program.mentions(field));
    let ignored = TABLE.ignored_keys.iter().find(|key| {
        source
            .listed
            .handler
            .get(key)
            .is_some_and(|value| *value != false)
    });
    let gives_context = matches!(event, Event::SessionStart | Event::UserPromptSubmit)
        && (program.mentions("additionalContext")
            || program
                .syntax
                .commands
                .iter()
                .any(|command| ["echo", "cat"].contains(&command.program()))
                && !program.line.contains('>'));
    let reads =
        reads.map(|field| format!("gives it no `{field}`, or another one than Claude Code does"));
    reads
        .or(ignored.map(|key| format!("ignores its `{key}`")))
        .or(gives_context.then(|| "drops the context that it prints".into()))
}
