//! Translates tool calls between a host and Claude Code, by the rows of the host's table.

use crate::claude::ToolCall;
use crate::json::{Fields, Lazy, LazyObject, Object};
use crate::sys::paths::Style;
use crate::tables::{CLAUDE, HostTable, HostTool, Pairs, backward, forward};
use anyhow::{Result, bail};
use serde_json::Value;
use std::path::PathBuf;

const AGENT_TYPE: &str = "subagent_type";
const STATUS: &str = "status";

/// The Claude calls that a host call amounts to. A tool with no row keeps its name and input.
pub fn views(
    host: &HostTable,
    name: &str,
    input: &LazyObject,
    locate: impl Fn(&str) -> PathBuf,
) -> Vec<ToolCall> {
    let mut views = Vec::new();
    for row in host.rows_of(name) {
        if row.when_empty.is_none_or(|key| input.field(key) == "") {
            views.push(view(host, row, input, &locate));
        }
    }
    if views.is_empty() {
        views.push(ToolCall::new(name, public_part(host, input)));
    }
    views
}

pub fn public_part(host: &HostTable, input: &LazyObject) -> LazyObject {
    let public = input
        .iter()
        .filter(|(key, _)| !host.private_fields.contains(&key.as_str()));
    public
        .map(|(key, value)| (key.clone(), value.clone()))
        .collect()
}

fn view(
    host: &HostTable,
    row: &HostTool,
    input: &LazyObject,
    locate: impl Fn(&str) -> PathBuf,
) -> ToolCall {
    let mut fields = LazyObject::new();
    for (theirs, ours) in row.all_fields() {
        if let Some(field) = input.get(theirs)
            && !field.is_null()
        {
            let value = claude_value(host, row, ours, field, &locate);
            fields.insert(ours.to_owned(), value);
        }
    }
    for (key, value) in values_of(row.defaults) {
        fields.entry(key).or_insert_with(|| Lazy::of(value));
    }
    ToolCall::new(row.claude, fields)
}

/// Decodes only a field that needs translating, since the others can be large.
fn claude_value(
    host: &HostTable,
    row: &HostTool,
    key: &str,
    field: &Lazy,
    locate: impl Fn(&str) -> PathBuf,
) -> Lazy {
    if CLAUDE.path_fields.contains(&key)
        && let Some(path) = field.value().as_str()
    {
        Lazy::of(locate(path).to_string_lossy())
    } else if key == AGENT_TYPE
        && let Some(kind) = field.value().as_str()
    {
        Lazy::of(agent_type(host, kind))
    } else if key == STATUS
        && let Some(status) = field.value().as_str()
    {
        Lazy::of(forward(row.statuses, status).unwrap_or(status))
    } else if has_items_to_translate(row) && field.is_readable() {
        Lazy::of(translate_items(row, field.value().clone(), forward))
    } else {
        field.clone()
    }
}

pub fn agent_type<'a>(host: &HostTable, kind: &'a str) -> &'a str {
    forward(host.agent_types, kind).unwrap_or(kind)
}

/// Applies to the host's `input` only what differs between `shown` and `updated`.
pub fn rewrite(
    host: &HostTable,
    name: &str,
    mut input: Object,
    shown: &ToolCall,
    updated: &Object,
) -> Result<Object> {
    let Some(row) = host
        .rows_of(name)
        .find(|row| row.claude_names().any(|it| it == shown.name))
    else {
        input.retain(|key, _| host.private_fields.contains(&key.as_str()));
        input.extend(updated.clone());
        return Ok(input);
    };
    let changed = shown
        .input
        .keys()
        .chain(updated.keys())
        .filter(|key| shown.input.field(key) != updated.field(key));
    for key in changed {
        match (host_field(row, key, &input), updated.field(key)) {
            (Some(theirs), Value::Null) => {
                input.shift_remove(theirs);
            }
            (Some(theirs), value) => {
                input.insert(theirs.to_owned(), host_value(host, row, key, value));
            }
            (None, Value::Null) if forward(row.defaults, key).is_some() => {}
            (None, Value::Bool(false)) if shown.input.field(key).is_null() => {}
            (None, _) if CLAUDE.cosmetic_fields.contains(&key.as_str()) => {}
            (None, _) => bail!("`{name}` has no field for `{key}`"),
        }
    }
    fill(&mut input, row.required);
    Ok(input)
}

/// Where the host has several names for a Claude field, the one that this call uses.
fn host_field(row: &HostTool, key: &str, input: &Object) -> Option<&'static str> {
    let mut usual = None;
    for (theirs, ours) in row.all_fields() {
        if ours != key {
            continue;
        }
        if !input.field(theirs).is_null() {
            return Some(theirs);
        }
        usual = usual.or(Some(theirs));
    }
    usual
}

/// The host's usual tool and input for a Claude call.
pub fn to_host_call(host: &HostTable, call: &ToolCall) -> Option<(&'static str, Object)> {
    let twin = CLAUDE.tool(&call.name).and_then(|tool| tool.twin_of);
    let name = match twin {
        Some(twin) if Style::HERE == Style::Windows => twin,
        _ => &call.name,
    };
    let row = host
        .tools
        .iter()
        .find(|row| row.claude == name && row.when_empty.is_none() && row.is_default())?;
    let mut input = Object::new();
    for (key, field) in &call.input {
        if let Some(theirs) = backward(row.fields, key) {
            input.insert(theirs.to_owned(), host_value(host, row, key, field.value()));
        }
    }
    fill(&mut input, row.required);
    Some((row.host, input))
}

/// The server and the tool in a Claude MCP name.
pub fn mcp_parts(claude_name: &str) -> Option<(&str, &str)> {
    claude_name
        .strip_prefix(CLAUDE.mcp_prefix)?
        .split_once("__")
}

fn host_value(host: &HostTable, row: &HostTool, key: &str, value: &Value) -> Value {
    let word = match (key, value.as_str()) {
        (AGENT_TYPE, Some(kind)) => backward(host.agent_types, kind),
        (STATUS, Some(status)) => backward(row.statuses, status),
        _ => None,
    };
    match word {
        Some(word) => word.into(),
        None => translate_items(row, value.clone(), backward),
    }
}

fn has_items_to_translate(row: &HostTool) -> bool {
    !row.item_fields.is_empty() || !row.statuses.is_empty()
}

/// Translates the keys and the status of each item of a list, in the direction of `look_up`.
fn translate_items(
    row: &HostTool,
    mut list: Value,
    look_up: fn(Pairs, &str) -> Option<&'static str>,
) -> Value {
    let items = list.as_array_mut().into_iter().flatten();
    for item in items.filter_map(Value::as_object_mut) {
        for (key, mut value) in std::mem::take(item) {
            if key == STATUS
                && let Some(word) = value.as_str().and_then(|word| look_up(row.statuses, word))
            {
                value = word.into();
            }
            let key = look_up(row.item_fields, &key).map_or(key, str::to_owned);
            item.insert(key, value);
        }
    }
    list
}

fn fill(fields: &mut Object, defaults: Pairs) {
    for (key, value) in values_of(defaults) {
        fields.entry(key).or_insert(value);
    }
}

fn values_of(defaults: Pairs) -> impl Iterator<Item = (String, Value)> {
    defaults.iter().map(|(key, json)| {
        let value = serde_json::from_str(json).expect("defaults in the tables are JSON");
        ((*key).to_owned(), value)
    })
}

/// `PreToolUse` as `pre_tool_use`.
pub fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    for letter in name.chars() {
        if letter.is_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.extend(letter.to_lowercase());
    }
    snake
}
