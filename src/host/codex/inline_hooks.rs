//! The hooks under `[hooks]` in a `config.toml`, which Codex runs beside those of `hooks.json`.

use super::table::TABLE;
use crate::host::toml_file;
use crate::json::{Fields, Object};
use crate::jsonc::{Document, Shape};
use crate::sys::OrLog;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::Path;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

/// As if they were JSON, but with the lines of the file. `None` if it has none.
pub fn read(path: &Path) -> Option<Document> {
    let text = toml_file::read_text(path).or_log("read Codex's settings")??;
    let config: Value = toml_file::parse(path, &text).or_log("read Codex's settings")?;
    let mut events = Object::new();
    for (event, groups) in config.entries("hooks") {
        if TABLE.own_event(event).is_some() {
            events.insert(event.clone(), groups.clone());
        }
    }
    if events.is_empty() {
        return None;
    }
    let as_json = json!({ "hooks": events }).to_string().into_bytes();
    let mut document = Document::parse(path, as_json).or_log("list Codex's hooks")?;
    set_lines(&mut document, &text);
    Some(document)
}

/// A hook that is not sound gets the line of its event.
fn set_lines(document: &mut Document, text: &str) {
    let root = DeValue::Table(DeTable::parse_recoverable(text).0.into_inner());
    let line_ends: Vec<_> = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
    let mut by_event = HashMap::new();
    for hook in &mut document.hooks {
        let events = root.get("hooks").map(Spanned::get_ref);
        let Some(event) = events.and_then(|it| it.get(hook.event.as_str())) else {
            continue;
        };
        let mut offset = event.span().start;
        if hook.shape == Shape::Sound {
            let offsets = by_event
                .entry(hook.event.clone())
                .or_insert_with(|| command_offsets(event).into_iter());
            offset = offsets.next().unwrap_or(offset);
        }
        let line = line_ends.partition_point(|end| *end < offset) + 1;
        (hook.span.line, hook.span.column) = (line, 1);
        (hook.event_line, hook.matcher_line, hook.timeout_line) = (line, line, line);
    }
}

/// Where each handler of an event has its command, or else where it starts.
fn command_offsets(event: &Spanned<DeValue>) -> Vec<usize> {
    let mut offsets = Vec::new();
    for group in items(Some(event)) {
        for handler in items(group.get_ref().get("hooks")) {
            let command = handler.get_ref().get("command");
            offsets.push(command.unwrap_or(handler).span().start);
        }
    }
    offsets
}

fn items<'a, 'text>(list: Option<&'a Spanned<DeValue<'text>>>) -> &'a [Spanned<DeValue<'text>>] {
    match list.map(Spanned::get_ref) {
        Some(DeValue::Array(items)) => items,
        _ => &[],
    }
}
