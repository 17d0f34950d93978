//! Reads the results of Grok's tools, and puts a hook's text in their place.

use super::input::before_the_cut;
use super::{Call, paths};
use crate::claude::{Outcome, ToolCall, ToolResult};
use crate::host::Incoming;
use crate::host::grok::table::{OWN, OWN_TOOLS, TABLE, own_rows};
use crate::host::tail::find_last;
use crate::json::{Fields, parse_wire};
use serde::Deserialize;
use serde_json::{Value, json};
use std::path::Path;

/// Stands in for an exit status that is only known not to be zero.
const SOME_FAILURE: i64 = 1;
/// The field of a command's result that starts with a line such as `exit: 0`.
const WITH_STATUS_LINE: &str = "/output_for_prompt";

/// Where a tool's result holds text.
fn text_places(tool: &str) -> &'static [&'static str] {
    own_rows(tool).next().map_or(&[], |row| row.output)
}

pub fn outcome(call: &Call, view: &ToolCall) -> Outcome {
    let result = call.payload.field("toolResult");
    if let Some(error) = call.tool.error {
        Err(error.to_owned())
    } else if call.tool.tool_result_truncated {
        cut_off_outcome(call, view, &before_the_cut(result))
    } else {
        whole_outcome(call, view, result)
    }
}

fn whole_outcome(call: &Call, view: &ToolCall, result: &Value) -> Outcome {
    let pointer = text_places(call.tool.tool_name).first().copied();
    let output = pointer.and_then(|pointer| result.pointer(pointer));
    let text = text_of(
        output
            .or(result.pointer("/output/OkayOutput"))
            .or(result.get("NoMatches"))
            .unwrap_or(result),
    );
    match result.text("type") {
        "Bash" => {
            let mut output = text.as_str();
            if pointer == Some(WITH_STATUS_LINE) && output.starts_with("exit: ") {
                output = output.split_once('\n').map_or(output, |(_, rest)| rest);
            }
            ToolResult::of_command(view, output, exit_status(call, result))
        }
        "GrepSearch" if result["exit_code"].as_i64() > Some(1) => Err(text),
        "Skill" if result["success"] == false => Err(text),
        "Text" if view.name == "Write" && text.starts_with("Error") => Err(text),
        "ReadFile" if output.is_none() && is_picture(result) => Ok(ToolResult::default()),
        // In Claude Code a redirect to another host is no failure.
        "WebFetch" if result["CrossHostRedirect"].is_object() => Ok(ToolResult::of(text)),
        "ReadFile" | "SearchReplace" | "ListDir" | "WebFetch" | "ApplyPatch" | "Todo"
            if output.is_none() =>
        {
            Err(error_in(result))
        }
        "CodexGrepFiles" if result["Error"].is_string() => Err(error_in(result)),
        "TaskOutput" | "KillTask" if result["TaskNotFound"].is_string() => Err(error_in(result)),
        _ => Ok(ToolResult {
            is_new_file: is_new_file(view, result, &text),
            files: files_in(view, result, &text),
            ..ToolResult::of(text)
        }),
    }
}

fn text_of(value: &Value) -> String {
    if let Some(text) = value.as_str() {
        return text.to_owned();
    }
    match Vec::<u8>::deserialize(value) {
        Ok(bytes) => String::from_utf8_lossy(&bytes).into_owned(),
        Err(_) => value.to_string(),
    }
}

/// A result is an object with its `type` and one more key, which names how the call went.
fn variant(result: &Value) -> Option<&Value> {
    let (_, value) = result.as_object()?.iter().find(|(key, _)| *key != "type")?;
    Some(value)
}

/// The errors of a read are all text.
fn is_picture(result: &Value) -> bool {
    variant(result).is_some_and(Value::is_object)
}

fn error_in(result: &Value) -> String {
    match variant(result) {
        Some(error) => text_of(error.get("message").unwrap_or(error)),
        None => String::new(),
    }
}

/// The former text comes first in a result, so it is there even when the message is cut off.
fn is_new_file(view: &ToolCall, result: &Value, message: &str) -> bool {
    if message.starts_with("Wrote file successfully") {
        return false;
    }
    let is_added = result["Success"]
        .items("files")
        .iter()
        .any(|file| file["action"] == "added" && file["path"] == *view.input.field("file_path"));
    is_added || result["EditsApplied"]["old_string"] == "" || message.ends_with("has been created.")
}

fn files_in(view: &ToolCall, result: &Value, text: &str) -> Vec<String> {
    let mut files = Vec::new();
    for found in result.items("file_matches") {
        files.push(found.text("path").to_owned());
    }
    if result["Matches"].is_object() {
        files.extend(text.lines().map(str::to_owned));
    }
    if view.name == "Glob" {
        // The first line is a heading.
        for line in text.lines().skip(1) {
            if line != "</workspace_result>" {
                files.push(line.trim_start().trim_start_matches("- ").to_owned());
            }
        }
    }
    files
}

/// `start` is the result up to the cut. The rest is read from its source, where there is one.
fn cut_off_outcome(call: &Call, view: &ToolCall, start: &Value) -> Outcome {
    if view.name == "Bash"
        && let Some(output) = terminal_output(call)
    {
        return ToolResult::of_command(view, &output, exit_status(call, start));
    }
    if view.name == "Read"
        && let Some(lines) = lines_read(view)
    {
        return Ok(ToolResult::of(lines));
    }
    // An edit that went through echoes the text, and the model gets none of that.
    if start["EditsApplied"].is_object() || start["Success"].is_object() {
        return Ok(ToolResult {
            is_new_file: is_new_file(view, start, ""),
            ..ToolResult::default()
        });
    }
    whole_outcome(call, view, start).map(|result| ToolResult {
        is_partial: true,
        ..result
    })
}

fn terminal_output(call: &Call) -> Option<String> {
    let folder = call.history().with_file_name("terminal");
    let name = Path::new(call.id()).file_name()?;
    paths::read_lossy(&folder.join(name).with_added_extension("log"))
}

fn lines_read(view: &ToolCall) -> Option<String> {
    let bytes = paths::read(Path::new(view.input.text("file_path")))?;
    let text = String::from_utf8(bytes).ok()?;
    let offset = view.input.field("offset").as_i64().unwrap_or(1);
    let distance = usize::try_from(offset.unsigned_abs()).ok()?;
    let skipped = if offset < 0 {
        text.split('\n').count().saturating_sub(distance)
    } else {
        distance.saturating_sub(1)
    };
    let limit = usize::deserialize(view.input.field("limit")).unwrap_or(usize::MAX);
    Some(
        text.split_inclusive('\n')
            .skip(skipped)
            .take(limit)
            .collect(),
    )
}

/// The status comes after the output, so a cut may take it.
fn exit_status(call: &Call, result: &Value) -> i64 {
    if let Some(status) = result["exit_code"].as_i64() {
        return status;
    }
    if let Some((line, _)) = result.text("output_for_prompt").split_once('\n')
        && let Some(rest) = line.strip_prefix("exit: ")
    {
        let word = rest.split(' ').next().unwrap_or(rest);
        return word.parse().unwrap_or(SOME_FAILURE);
    }
    match logged_success(call) {
        Some(false) => SOME_FAILURE,
        // Without a record, hooks that redact the output must still run.
        Some(true) | None => 0,
    }
}

#[derive(Deserialize)]
struct LogLine {
    sid: String,
    msg: String,
    ctx: LoggedCall,
}

#[derive(Deserialize)]
struct LoggedCall {
    tool_call_id: String,
    success: bool,
}

/// Grok's log is the only file that tells how a call went before its hooks have answered.
fn logged_success(call: &Call) -> Option<bool> {
    find_last(&TABLE.home(call.env).join(OWN.files.log), |line| {
        let LogLine { sid, msg, ctx } = parse_wire(line).ok()?;
        let is_this_call = sid == call.common.session_id && ctx.tool_call_id == call.id();
        (is_this_call && msg == "shell.tool.exec_done").then_some(ctx.success)
    })
}

/// The tool's own result with `text` in place of what the model would read. `None` if its shape is unknown.
pub fn with_output(incoming: Incoming, text: &str) -> Option<Value> {
    let tool = Call::of(incoming).ok()?.tool.tool_name;
    if tool.contains(TABLE.mcp_separator) {
        return Some(text.into());
    }
    let (places, result) = (text_places(tool), incoming.payload.field("toolResult"));
    let mut result = if result.pointer(places.first()?).is_some() {
        result.clone()
    } else {
        blank_result(tool)?
    };
    for pointer in places {
        match result.pointer_mut(pointer) {
            Some(place) if place.is_array() => *place = text.as_bytes().into(),
            Some(place) => *place = text.into(),
            None => {}
        }
    }
    if let Some(matches) = result.get_mut("file_matches") {
        *matches = json!([]);
    }
    Some(result)
}

/// Tools whose text is in the same place have results of the same shape, so they share a blank.
fn blank_result(tool: &str) -> Option<Value> {
    let (row, place) = (TABLE.rows_of(tool).next()?, text_places(tool).first()?);
    for (other, own) in TABLE.tools.iter().zip(OWN_TOOLS) {
        if other.claude == row.claude
            && own.output.contains(place)
            && let Some(blank) = own.blank_result
        {
            return serde_json::from_str(blank).ok();
        }
    }
    None
}
