//! Finds Claude hooks that go wrong when Grok runs them itself.

use crate::claude::{Hook, Matcher, Program};
use crate::compat::{Findings, MatchedTools, Stage};
use crate::host::grok::table::{OWN, TABLE};
use crate::host::{ClaudeHook, HostContext, Lint};
use crate::tables::Event;

pub static LINT: Lint = Lint {
    id: "grok-misreads-hook",
    stage: Stage::Ignored,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    for hook in grok.unbridged().filter(|hook| !grok.has_bridge(hook.scope)) {
        if let Some(problem) = problem_of(grok, hook) {
            findings.warning(
                &hook.loaded.hook.span,
                format!("Grok runs this Claude hook itself, and {problem}."),
                format!("Run {}.", grok.migrate_command(hook.scope)),
            );
        }
    }
}

fn problem_of(grok: &HostContext, claude_hook: &ClaudeHook) -> Option<String> {
    let hook = &claude_hook.loaded.hook;
    let event = hook.event()?;
    let matcher = Matcher::parse(&hook.matcher);
    let subjects = intended_subjects(hook, event, &matcher);
    let matches_any = subjects
        .iter()
        .any(|subject| grok.host.matches(&hook.matcher, event.name(), subject));
    if !subjects.is_empty() && !matches_any {
        return Some(format!(
            "its matcher `{}` matches nothing there",
            hook.matcher
        ));
    }
    for field in differing_fields(event, &matcher) {
        if claude_hook.program.mentions(field) {
            return Some(format!(
                "gives it no `{field}`, or another one than Claude Code does"
            ));
        }
    }
    for key in OWN.ignored_keys {
        if let Some(value) = claude_hook.loaded.raw.handler.get(key)
            && *value != false
        {
            return Some(format!("ignores its `{key}`"));
        }
    }
    if matches!(event, Event::SessionStart | Event::UserPromptSubmit)
        && prints_context(&claude_hook.program)
    {
        return Some("drops the context that it prints".into());
    }
    None
}

/// Grok's names for the tools or values that the matcher takes in Claude Code.
fn intended_subjects(hook: &Hook, event: Event, matcher: &Matcher) -> Vec<&'static str> {
    if event.is_about_a_tool() {
        return MatchedTools::of(hook, &TABLE).meant.into_iter().collect();
    }
    let mut subjects = Vec::new();
    for row in TABLE.rows_for(event) {
        for (grok_value, claude_value) in row.values {
            if matcher.matches(claude_value) {
                subjects.push(*grok_value);
            }
        }
    }
    subjects
}

/// The fields of Claude Code's payload that Grok leaves out, renames or fills differently.
fn differing_fields(event: Event, matcher: &Matcher) -> Vec<&'static str> {
    let mut fields = OWN.misread_fields.to_vec();
    if !event.is_about_a_tool() {
        return fields;
    }
    for row in TABLE.tools {
        if !matcher.matches(row.claude) || row.when_empty.is_some() {
            continue;
        }
        for (grok_field, claude_field) in row.fields {
            // A name of one word is too common in scripts to show that they read the field.
            if grok_field != claude_field && claude_field.contains('_') {
                fields.push(claude_field);
            }
        }
    }
    fields
}

fn prints_context(program: &Program) -> bool {
    let prints = program
        .syntax
        .commands
        .iter()
        .any(|command| matches!(command.program(), "echo" | "cat"));
    program.mentions("additionalContext") || (prints && !program.line.contains('>'))
}
