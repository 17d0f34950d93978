//! Makes up a Claude Code event from the words of a command line.

use crate::claude::{self, Agent, HookEvent, ToolCall, ToolResult};
use crate::json::{Fields, Object, lazy_object};
use crate::places;
use crate::tables::{CLAUDE, Event, forward};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::Path;

/// `words` are a tool's name if the event is about one, then `FIELD=TEXT` or `FIELD:=JSON`.
pub fn moment(event: Event, words: &[String], cwd: &Path) -> Result<HookEvent> {
    if event.is_about_a_tool() {
        let (tool, fields) = words
            .split_first()
            .filter(|(tool, _)| !tool.contains('='))
            .context("name a tool first, as in `test Bash command=ls`")?;
        return tool_moment(event, tool, fields_of(fields, cwd)?);
    }
    // A lone word is the value that matchers test.
    let (subject, words) = words
        .split_first()
        .filter(|(first, _)| !first.contains('='))
        .map_or((None, words), |(first, rest)| (Some(first), rest));
    let (fields, facts) = (fields_of(words, cwd)?, event.facts());
    let given = subject
        .map(String::as_str)
        .or(fields.field(facts.subject).as_str());
    let agent = || {
        Some(Agent {
            id: "a1".into(),
            kind: given.unwrap_or("general-purpose").into(),
        })
    };
    let mut moment = match event {
        Event::UserPromptSubmit => HookEvent::prompt(subject.map_or("", String::as_str)),
        Event::Stop => HookEvent::stop(None, ""),
        Event::SubagentStop => HookEvent::stop(agent(), ""),
        Event::SubagentStart => HookEvent::new(event).by(agent()),
        Event::Notification => HookEvent::notification(given.unwrap_or("permission_prompt"), ""),
        Event::SessionEnd => HookEvent::about(event, given.unwrap_or("other")),
        _ if facts.subject.is_empty() => HookEvent::new(event),
        _ => HookEvent::about(
            event,
            given.or(facts.values.first().copied()).unwrap_or_default(),
        ),
    };
    fields
        .into_iter()
        .filter(|(key, _)| key != facts.subject)
        .for_each(|(key, value)| moment.set(&key, value));
    Ok(moment)
}

fn tool_moment(event: Event, tool: &str, mut input: Object) -> Result<HookEvent> {
    if let Some(fault) = claude::nothing_named(event, tool) {
        bail!("`{tool}` is no tool of {}. {}", CLAUDE.title, fault.fix);
    }
    let name = forward(CLAUDE.old_tool_names, tool).unwrap_or(tool);
    let facts = CLAUDE.tool(name);
    ensure!(
        facts.if_field.is_empty() || input.contains_key(facts.if_field),
        "`{name}` needs `{}=…`",
        facts.if_field
    );
    for field in facts.required {
        input.entry(*field).or_insert("".into());
    }
    let mut take = |key| {
        (event != Event::PreToolUse)
            .then(|| input.shift_remove(key))
            .flatten()
            .and_then(|text| text.as_str().map(str::to_owned))
    };
    let (output, error) = (
        take("output").unwrap_or_default(),
        take("error").unwrap_or_else(|| "It failed.".into()),
    );
    let views = vec![ToolCall::new(name, lazy_object(input))];
    let moment = match event {
        Event::PostToolUse => HookEvent::after_tool(views, Ok(ToolResult::of(output))),
        Event::PostToolUseFailure => HookEvent::after_tool(views, Err(error)),
        _ => HookEvent::of_tool(event, views),
    };
    Ok(moment.with("tool_use_id", "toolu_1"))
}

fn fields_of(words: &[String], cwd: &Path) -> Result<Object> {
    let field = |word: &String| {
        let (key, text) = word.split_once('=').with_context(|| {
            format!("`{word}` is not FIELD=VALUE; quote a value that has spaces")
        })?;
        let name = key.trim_end_matches(':');
        let value: Value = match key {
            _ if key.ends_with(':') || CLAUDE.non_text_fields.contains(&key) => {
                serde_json::from_str(text).with_context(|| format!("`{name}` must be JSON"))?
            }
            _ if CLAUDE.path_fields.contains(&key) => {
                places::absolute(cwd, text).to_string_lossy().into()
            }
            _ => text.into(),
        };
        Ok((name.to_owned(), value))
    };
    words.iter().map(field).collect()
}
