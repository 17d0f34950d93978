//! Grok's tool calls and results, where a row of the table is not enough.

use super::{TABLE, transcript};
use crate::claude::{HookEvent, Outcome, ToolCall, ToolResult};
use crate::hosts::tools;
use crate::json::{
    Fields, Lazy, LazyObject, Object, decoded_object, lazy_object, object, parse_wire, salvage,
};
use crate::tables::{Blank, HostTool};
use crate::{limits, places};
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::io::Read;
use std::path::{Path, PathBuf};

pub fn moment(
    payload: &LazyObject,
    cwd: &Path,
    make: impl Fn(Vec<ToolCall>) -> HookEvent,
) -> Result<HookEvent> {
    let name = payload
        .field("toolName")
        .as_str()
        .context("it has no `toolName`")?;
    let (input, flaw) = whole_input(payload).map_or_else(
        |cause| (LazyObject::new(), Some(cause.to_string())),
        |input| (input, None),
    );
    let mut moment = make(views(name, &input, cwd));
    moment.set("tool_use_id", payload.text("toolUseId"));
    if let Some(milliseconds) = payload.get("durationMs") {
        moment.set("duration_ms", milliseconds.value().clone());
    }
    moment.flaw = flaw;
    Ok(moment)
}

/// A long input is cut off in the payload, but whole in the conversation's history.
fn whole_input(payload: &LazyObject) -> Result<LazyObject> {
    if !payload.is_true("toolInputTruncated") {
        return payload
            .get("toolInput")
            .and_then(Lazy::object)
            .context("its input is not an object");
    }
    let input = transcript::arguments_of(&transcript::path_in(payload), payload.text("toolUseId"));
    let input = input.and_then(|input| {
        from_files(
            input,
            payload.text("toolName"),
            Path::new(payload.text("cwd")),
        )
    });
    let mut input = input
        .context("Grok cut its input off, and the whole of it is not in the session's history")?;
    // The history has the call from before any rewrite, and the fields in front of the cut are from after it.
    if payload.field("hook_event_name") != "PreToolUse" {
        input.extend(
            lazy_object(object(before_the_cut(payload.field("toolInput"))))
                .into_iter()
                .rev()
                .skip(1),
        );
    }
    Ok(input)
}

/// `use_tool` can take the call, or its input, from a file.
fn from_files(input: LazyObject, name: &str, cwd: &Path) -> Option<LazyObject> {
    let read = |key| parse_wire::<Lazy>(read_text(&locate(cwd, input.text(key)))?.as_bytes()).ok();
    match (
        input.contains_key("tool_input_file"),
        input.contains_key("file") && input.len() == 1,
    ) {
        _ if !name.contains(TABLE.mcp_separator) => Some(input),
        (true, _) => {
            let inner = read("tool_input_file").filter(|inner| inner.json().starts_with('{'))?;
            Some(LazyObject::from([
                ("tool_name".into(), Lazy::of(name)),
                ("tool_input".into(), inner),
            ]))
        }
        (_, true) => read("file")?.object(),
        _ => Some(input),
    }
}

fn read_text(path: &Path) -> Option<String> {
    let mut text = String::new();
    let file = path.is_file().then(|| std::fs::File::open(path))?.ok()?;
    file.take(limits::PAYLOAD_BYTES as u64)
        .read_to_string(&mut text)
        .ok()
        .map(|_| text)
}

/// The arguments inside a `use_tool` call. A model can also call an MCP tool directly.
fn wrapped(name: &str, input: &LazyObject) -> Option<Lazy> {
    let is_wrapper = input.field("tool_name") == name
        && input
            .iter()
            .all(|(key, value)| key == "tool_name" || key == "tool_input" || value.is_null());
    is_wrapper.then(|| input.get("tool_input").cloned().unwrap_or_default())
}

pub fn views(name: &str, input: &LazyObject, cwd: &Path) -> Vec<ToolCall> {
    let Some((server, tool)) = name.split_once(TABLE.mcp_separator) else {
        return tools::views(&TABLE, name, input, |typed| locate(cwd, typed));
    };
    let arguments = match wrapped(name, input) {
        Some(inner) => inner
            .object()
            .or_else(|| parse_wire(inner.value().as_str()?.as_bytes()).ok())
            .unwrap_or_default(),
        None => input.clone(),
    };
    vec![ToolCall::of_mcp(server, tool, arguments)]
}

/// Grok forgives spaces and quotes around a path, `~`, and one kind of space for another.
fn locate(cwd: &Path, typed: &str) -> PathBuf {
    let typed = typed.trim().trim_matches(['"', '\'']);
    let path = match typed
        .strip_prefix('~')
        .filter(|rest| rest.is_empty() || rest.starts_with('/'))
    {
        Some(rest) => places::absolute(&places::home(), rest.trim_start_matches('/')),
        None => places::absolute(cwd, typed),
    };
    let plain = |path: &Path| path.to_string_lossy().replace(char::is_whitespace, " ");
    let twin = || {
        let mut siblings = path
            .parent()?
            .read_dir()
            .ok()?
            .flatten()
            .map(|entry| entry.path());
        siblings.find(|sibling| plain(sibling) == plain(&path))
    };
    (typed.contains(char::is_whitespace) && !path.exists())
        .then(twin)
        .flatten()
        .unwrap_or(path)
}

pub fn rewrite(payload: &LazyObject, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let (name, input) = (payload.text("toolName"), whole_input(payload)?);
    match shown.mcp_server.as_ref().and(wrapped(name, &input)) {
        Some(_) => Ok(object(json!({ "tool_name": name, "tool_input": updated }))),
        None => tools::rewrite(&TABLE, name, decoded_object(&input), shown, updated),
    }
}

fn row(payload: &LazyObject) -> &'static HostTool {
    TABLE
        .tools
        .iter()
        .find(|row| row.host == payload.text("toolName"))
        .unwrap_or(&HostTool::BLANK)
}

fn text_of(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(bytes) if bytes.iter().all(Value::is_u64) => String::from_utf8_lossy(
            &bytes
                .iter()
                .filter_map(|byte| Some(byte.as_u64()? as u8))
                .collect::<Vec<_>>(),
        )
        .into_owned(),
        other => other.to_string(),
    }
}

pub fn outcome(payload: &LazyObject, call: &ToolCall) -> Outcome {
    match payload.field("error").as_str() {
        Some(error) => Err(error.to_owned()),
        None if payload.is_true("toolResultTruncated") => cut_off_outcome(payload, call),
        None => outcome_of(payload, call, payload.field("toolResult")),
    }
}

fn outcome_of(payload: &LazyObject, call: &ToolCall, result: &Value) -> Outcome {
    let succeeded = row(payload)
        .output
        .first()
        .and_then(|pointer| result.pointer(pointer));
    let text = || {
        text_of(
            succeeded
                .or(result.pointer("/output/OkayOutput"))
                .unwrap_or(result),
        )
    };
    let error = || {
        result
            .as_object()?
            .iter()
            .find(|(key, _)| *key != "type")
            .map(|(_, error)| text_of(error.get("message").unwrap_or(error)))
    };
    match result.text("type") {
        "Bash" => {
            let text = text();
            let output = text
                .split_once('\n')
                .filter(|(first, _)| first.starts_with("exit: "))
                .map_or(&*text, |(_, rest)| rest);
            ToolResult::of_command(call, output, result["exit_code"].as_i64().unwrap_or(1))
        }
        "GrepSearch" if result["exit_code"].as_i64() > Some(1) => Err(text()),
        "ReadFile"
            if result
                .as_object()
                .is_some_and(|fields| fields.values().any(Value::is_object))
                && succeeded.is_none() =>
        {
            Ok(ToolResult::default())
        }
        "ReadFile" | "SearchReplace" | "ListDir" if succeeded.is_none() => {
            Err(error().unwrap_or_default())
        }
        _ => {
            let text = text();
            let matches = result
                .items("file_matches")
                .iter()
                .map(|found| found.text("path"));
            let listed = text
                .lines()
                .skip(1)
                .filter(|_| call.name == "Glob")
                .map(|line| line.trim_start().trim_start_matches("- "));
            let files = matches.chain(listed).map(str::to_owned).collect();
            Ok(ToolResult {
                is_new_file: text.ends_with("has been created."),
                files,
                ..ToolResult::of(text)
            })
        }
    }
}

fn before_the_cut(value: &Value) -> Value {
    salvage(
        value
            .as_str()
            .unwrap_or_default()
            .trim_end_matches(TABLE.cut_mark),
    )
}

/// A result that Grok cut off is read from its source, where there is one.
fn whole_text(payload: &LazyObject, call: &ToolCall) -> Option<String> {
    match call.name.as_str() {
        "Bash" => {
            let folder = transcript::path_in(payload).with_file_name("terminal");
            read_text(
                &folder
                    .join(Path::new(payload.text("toolUseId")).file_name()?)
                    .with_added_extension("log"),
            )
        }
        "Read" => read_text(Path::new(call.input.text("file_path"))).map(|text| {
            let count = |key, default| {
                call.input
                    .field(key)
                    .as_u64()
                    .map_or(default, |count| count as usize)
            };
            text.split_inclusive('\n')
                .skip(count("offset", 1).saturating_sub(1))
                .take(count("limit", usize::MAX))
                .collect()
        }),
        _ => None,
    }
}

fn cut_off_outcome(payload: &LazyObject, call: &ToolCall) -> Outcome {
    let start = before_the_cut(payload.field("toolResult"));
    let status = start
        .text("output_for_prompt")
        .strip_prefix("exit: ")
        .and_then(|rest| rest.lines().next()?.parse().ok());
    match whole_text(payload, call) {
        Some(text) if call.name == "Bash" => {
            ToolResult::of_command(call, &text, status.unwrap_or(0))
        }
        Some(text) => Ok(ToolResult::of(text)),
        // Only an edit that went through echoes so much, and the model gets none of that.
        None if start["type"] == "SearchReplace" => Ok(ToolResult::default()),
        None => outcome_of(payload, call, &start).map(|result| ToolResult {
            is_partial: true,
            ..result
        }),
    }
}

/// The tool's own result with `text` in place of what the model would read. `None` if its shape is unknown.
pub fn with_output(payload: &LazyObject, text: &str) -> Option<Value> {
    if payload.text("toolName").contains(TABLE.mcp_separator) {
        return Some(text.into());
    }
    let (row, result) = (row(payload), payload.field("toolResult"));
    let first = row.output.first()?;
    let mut result = if result.pointer(first).is_some() {
        result.clone()
    } else {
        serde_json::from_str(row.blank_result).ok()?
    };
    for pointer in row.output {
        if let Some(place) = result.pointer_mut(pointer) {
            *place = if place.is_array() {
                text.as_bytes().into()
            } else {
                text.into()
            };
        }
    }
    if let Some(matches) = result.get_mut("file_matches") {
        *matches = json!([]);
    }
    Some(result)
}

/// Grok's name and input for a Claude call.
pub fn staged(call: &ToolCall) -> Option<(String, Value)> {
    let Some((server, tool)) = tools::mcp_parts(&call.name) else {
        return tools::staged(&TABLE, call).map(|(name, input)| (name.to_owned(), input.into()));
    };
    let name = format!("{server}{}{tool}", TABLE.mcp_separator);
    Some((
        name.clone(),
        json!({ "tool_name": name, "tool_input": call.input }),
    ))
}
