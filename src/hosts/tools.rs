//! Translates tool calls between a host and Claude Code, by the rows of the host's table.

use crate::claude::ToolCall;
use crate::json::{Fields, Object};
use crate::tables::{CLAUDE, HostTable, HostTool, Pairs, backward, forward};
use anyhow::{Result, bail};
use serde_json::Value;
use std::borrow::Cow;
use std::path::PathBuf;

const AGENT_TYPE: &str = "subagent_type";

/// The Claude calls that a host call amounts to. A tool with no row keeps its name and input.
pub fn views(host: &HostTable, name: &str, mut input: Cow<Object>, locate: impl Fn(&str) -> PathBuf) -> Vec<ToolCall> {
    let applies = |row: &&HostTool| row.when_empty.is_empty() || input.field(row.when_empty) == "";
    let rows: Vec<_> = host.tools.iter().filter(|row| row.names().any(|known| known == name)).filter(applies).collect();
    match (&rows[..], &mut input) {
        ([], input) => vec![ToolCall::new(name, public_part(host, input))],
        // A large input is moved, where nothing else needs it.
        ([row], Cow::Owned(input)) => vec![view(host, row, |key| input.swap_remove(key), &locate)],
        (rows, input) => rows.iter().map(|row| view(host, row, |key| input.get(key).cloned(), &locate)).collect(),
    }
}

pub fn public_part(host: &HostTable, input: &Object) -> Object {
    let public = input.iter().filter(|(key, _)| !host.private_fields.contains(&key.as_str()));
    public.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn view(
    host: &HostTable,
    row: &HostTool,
    mut take: impl FnMut(&str) -> Option<Value>,
    locate: impl Fn(&str) -> PathBuf,
) -> ToolCall {
    let mut fields = Object::new();
    for (theirs, ours) in row.fields {
        let value = match take(theirs).unwrap_or_default() {
            Value::Null => continue,
            Value::String(path) if CLAUDE.path_fields.contains(ours) => locate(&path).to_string_lossy().into(),
            Value::String(kind) if *ours == AGENT_TYPE => agent_type(host, &kind).into(),
            other => with_item_keys(other, |key| forward(row.item_fields, key)),
        };
        fields.insert((*ours).to_owned(), value);
    }
    fill(&mut fields, row.defaults);
    ToolCall::new(row.claude, fields)
}

pub fn agent_type<'a>(host: &HostTable, kind: &'a str) -> &'a str {
    forward(host.agent_types, kind).unwrap_or(kind)
}

/// Applies to the host's `input` only what differs between `shown` and `updated`.
pub fn rewrite(host: &HostTable, name: &str, mut input: Object, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let Some(row) = host.tools.iter().find(|row| row.claude == shown.name && row.names().any(|known| known == name))
    else {
        input.retain(|key, _| host.private_fields.contains(&key.as_str()));
        input.extend(updated.clone());
        return Ok(input);
    };
    let changed = shown.input.keys().chain(updated.keys()).filter(|key| shown.input.field(key) != updated.field(key));
    for key in changed {
        let is_default = || forward(row.defaults, key).is_some();
        match (backward(row.fields, key), updated.field(key)) {
            (Some(theirs), Value::Null) => drop(input.shift_remove(theirs)),
            (Some(theirs), value) => drop(input.insert(theirs.to_owned(), host_value(host, row, key, value))),
            (None, Value::Null) if is_default() => {}
            (None, Value::Bool(false)) if shown.input.field(key).is_null() => {}
            (None, _) if CLAUDE.cosmetic_fields.contains(&key.as_str()) => {}
            (None, _) => bail!("`{name}` has no field for `{key}`"),
        }
    }
    fill(&mut input, row.required);
    Ok(input)
}

/// The host's usual tool and input for a Claude call.
pub fn staged(host: &HostTable, call: &ToolCall) -> Option<(&'static str, Object)> {
    let row = host.tools.iter().find(|row| row.claude == call.name && row.when_empty.is_empty())?;
    let known = call
        .input
        .iter()
        .filter_map(|(key, value)| Some((backward(row.fields, key)?.to_owned(), host_value(host, row, key, value))));
    let mut input = known.collect();
    fill(&mut input, row.required);
    Some((row.host, input))
}

/// The server and the tool in a Claude MCP name.
pub fn mcp_parts(claude_name: &str) -> Option<(&str, &str)> {
    claude_name.strip_prefix(CLAUDE.mcp_prefix)?.split_once("__")
}

fn host_value(host: &HostTable, row: &HostTool, key: &str, value: &Value) -> Value {
    let kind = value.as_str().filter(|_| key == AGENT_TYPE).and_then(|kind| backward(host.agent_types, kind));
    kind.map_or_else(|| with_item_keys(value.clone(), |key| backward(row.item_fields, key)), Value::from)
}

fn with_item_keys(mut value: Value, rename: impl Fn(&str) -> Option<&'static str>) -> Value {
    for item in value.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        *item = std::mem::take(item)
            .into_iter()
            .map(|(key, value)| (rename(&key).map_or(key, str::to_owned), value))
            .collect();
    }
    value
}

fn fill(fields: &mut Object, defaults: Pairs) {
    for (key, json) in defaults {
        fields.entry(*key).or_insert_with(|| serde_json::from_str(json).expect("defaults in the tables are JSON"));
    }
}
