//! Finds the arguments that a tool will really get.

use super::{Call, is_text, paths};
use crate::host::grok::table::{OWN, TABLE, own_rows};
use crate::json::{Fields, Lazy, LazyObject, lazy_object, object, parse_wire, salvage};
use anyhow::{Context, Result};
use serde_json::Value;

const NOT_AN_OBJECT: &str =
    "The input of this call is not a JSON object, so its guard cannot read it. Send an object.";
const CUT_OFF: &str = "Grok cut the input of this call off, and the session's history does not have the whole, so its guard cannot read it. Make the call smaller.";
const STRAY_KEYS: &str = "This call has keys beside `tool_name` and `tool_input`, so its guard cannot tell which are the arguments. Leave the others out.";

pub struct Input {
    pub arguments: LazyObject,
    /// They came inside a call of `use_tool`. A model can also call an MCP tool directly.
    pub is_wrapped: bool,
}

pub fn whole(call: &Call) -> Result<Input> {
    let input = if call.common.tool_input_truncated {
        from_history(call).context(CUT_OFF)?
    } else {
        let input = call.payload.get("toolInput").and_then(Lazy::object);
        input.context(NOT_AN_OBJECT)?
    };
    let is_wrapped = is_wrapper(call, &input)?;
    let mut arguments = if is_wrapped {
        unwrap_arguments(&input).context(NOT_AN_OBJECT)?
    } else {
        input
    };
    remove_ignored(call, &mut arguments);
    Ok(Input {
        arguments,
        is_wrapped,
    })
}

/// A filter that the tool ignores must not make a search look narrower than it is.
fn remove_ignored(call: &Call, arguments: &mut LazyObject) {
    for row in own_rows(call.tool.tool_name) {
        for key in row.unshared_fields {
            if arguments.contains_key(*key) && is_offered(call, key) == Some(false) {
                arguments.shift_remove(*key);
            }
        }
    }
}

fn is_offered(call: &Call, key: &str) -> Option<bool> {
    let path = call.common.transcript_path?;
    let bytes = paths::read(&path.with_file_name(OWN.files.offered_tools))?;
    let tools: Vec<Value> = parse_wire(&bytes).ok()?;
    let tool = tools
        .iter()
        .map(|tool| &tool["function"])
        .find(|tool| tool["name"] == call.tool.tool_name)?;
    Some(tool["parameters"]["properties"].get(key).is_some())
}

/// Grok reports a direct call and a wrapped one under the same name. With further keys the input
/// could be either, and only the history tells.
fn is_wrapper(call: &Call, input: &LazyObject) -> Result<bool> {
    let name = call.tool.tool_name;
    if !name.contains(TABLE.mcp_separator) || input.field("tool_name") != name {
        return Ok(false);
    }
    let has_stray_key = input
        .iter()
        .any(|(key, value)| key != "tool_name" && key != "tool_input" && !value.is_null());
    if !has_stray_key {
        return Ok(true);
    }
    let recorded = call.recorded().context(STRAY_KEYS)?;
    Ok(OWN.mcp_wrappers.contains(&recorded.name.as_str()))
}

/// Grok also takes the arguments as JSON in a string, and null for none.
pub fn unwrap_arguments(wrapper: &LazyObject) -> Option<LazyObject> {
    match wrapper.get("tool_input") {
        Some(inner) if is_text(inner) => parse_wire(inner.value().as_str()?.as_bytes()).ok(),
        Some(inner) if !inner.is_null() => inner.object(),
        _ => Some(LazyObject::new()),
    }
}

/// A long input is cut off in the payload, but whole in the conversation's history.
fn from_history(call: &Call) -> Option<LazyObject> {
    let recorded = call.recorded()?;
    let mut input = recorded.input?;
    let name = call.tool.tool_name;
    if name.contains(TABLE.mcp_separator) && recorded.name != name {
        input = with_files_read(call, input)?;
    }
    // The history has the call from before any rewrite, and the payload from after it.
    if call.common.event != "PreToolUse" {
        let mut start = lazy_object(object(before_the_cut(call.payload.field("toolInput"))));
        start.pop();
        input.extend(start);
    }
    Some(input)
}

/// `use_tool` can take the whole call, or its arguments, from a file.
fn with_files_read(call: &Call, mut wrapper: LazyObject) -> Option<LazyObject> {
    if let Some(typed) = wrapper.field("file").as_str() {
        wrapper = read_json(call, typed)?.object()?;
    } else if let Some(typed) = wrapper.field("tool_input_file").as_str() {
        let arguments = read_json(call, typed)?;
        wrapper.insert("tool_input".to_owned(), arguments);
        wrapper
            .entry("tool_name".to_owned())
            .or_insert_with(|| Lazy::of(call.tool.tool_name));
    }
    wrapper.retain(|key, _| key == "tool_name" || key == "tool_input");
    (wrapper.field("tool_name") == call.tool.tool_name).then_some(wrapper)
}

fn read_json(call: &Call, typed: &str) -> Option<Lazy> {
    let path = paths::repair(call.cwd(), typed);
    parse_wire(&paths::read(&path)?).ok()
}

/// What can be read of a field that Grok cut off.
pub fn before_the_cut(field: &Value) -> Value {
    let text = field.as_str().unwrap_or_default();
    salvage(text.trim_end_matches(OWN.cut_mark))
}

/// Gives flags and numbers the type that Grok reads them as, such as `true` for `"yes"`.
pub fn coerce(fields: &mut LazyObject) {
    for (key, field) in fields {
        if OWN.lenient_flags.contains(&key.as_str())
            && let Some(flag) = as_flag(field)
        {
            *field = Lazy::of(flag);
        } else if OWN.lenient_numbers.contains(&key.as_str())
            && let Some(number) = as_whole_number(field)
        {
            *field = Lazy::of(number);
        }
    }
}

fn as_flag(field: &Lazy) -> Option<bool> {
    let word = field.value().as_str().unwrap_or(field.json());
    match word.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

fn as_whole_number(field: &Lazy) -> Option<i64> {
    let text = field.value().as_str().unwrap_or(field.json());
    // A whole float prints without a point, so `1e3` and `5.0` pass, and `5.5` does not.
    text.parse::<f64>().ok()?.to_string().parse().ok()
}
