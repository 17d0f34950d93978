//! Gemini CLI's tool calls and results, where a row of the table is not enough.

use super::{TABLE, paths};
use crate::claude::{HookEvent, Outcome, ToolCall, ToolResult};
use crate::hosts::tools;
use crate::json::{Fields, Lazy, LazyObject, Object, decoded_object, object};
use crate::{limits, places};
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;
use std::path::{Path, PathBuf};

fn parts(payload: &LazyObject) -> Result<(&str, LazyObject)> {
    let name = payload
        .field("tool_name")
        .as_str()
        .context("it has no `tool_name`")?;
    Ok((
        name,
        payload
            .get("tool_input")
            .and_then(Lazy::object)
            .context("it has no `tool_input`")?,
    ))
}

/// One moment for each file or URL that the call touches.
pub fn before(payload: &LazyObject, cwd: &Path) -> Result<Vec<HookEvent>> {
    moments(payload, cwd, HookEvent::before_tool)
}

pub fn after(payload: &LazyObject, cwd: &Path) -> Result<Vec<HookEvent>> {
    moments(payload, cwd, |views| {
        let outcome = outcome(payload.field("tool_response"), &views[0]);
        HookEvent::after_tool(views, outcome)
    })
}

fn moments(
    payload: &LazyObject,
    cwd: &Path,
    make: impl Fn(Vec<ToolCall>) -> HookEvent,
) -> Result<Vec<HookEvent>> {
    let (name, ref input) = parts(payload)?;
    let mcp = payload.field("mcp_context");
    let calls = match mcp.is_object() {
        true => Ok(vec![vec![ToolCall::of_mcp(
            mcp.text("server_name"),
            mcp.text("tool_name"),
            tools::public_part(&TABLE, input),
        )]]),
        false => built_in(name, input, payload.field("tool_response"), cwd),
    };
    let (calls, flaw) = match calls {
        Ok(calls) => (calls, None),
        Err(cause) => (vec![plain(name, input, cwd)], Some(cause.to_string())),
    };
    let id = format!("toolu_{}", fingerprint(name, input));
    let runs_in = input
        .field("dir_path")
        .as_str()
        .filter(|_| input.contains_key("command") && !mcp.is_object());
    let finish = |views| {
        let mut moment = make(views).with("tool_use_id", id.as_str());
        (moment.cwd, moment.flaw) = (
            runs_in.map(|folder| places::absolute(cwd, folder)),
            flaw.clone(),
        );
        moment
    };
    Ok(calls.into_iter().map(finish).collect())
}

/// Equal before and after a call, which has no id of its own.
fn fingerprint(name: &str, input: &LazyObject) -> String {
    places::digest(
        input
            .values()
            .map(|field| places::digest(field.json()))
            .chain([name.to_owned()])
            .collect::<String>(),
    )
}

pub fn plain(name: &str, input: &LazyObject, cwd: &Path) -> Vec<ToolCall> {
    let mut input = input.clone();
    input.extend(shifted_last_line(&input, -1).map(|(key, count)| (key, Lazy::of(count))));
    tools::views(&TABLE, name, &input, |typed| paths::locate(cwd, typed))
}

fn built_in(
    name: &str,
    input: &LazyObject,
    response: &Value,
    cwd: &Path,
) -> Result<Vec<Vec<ToolCall>>> {
    let with = |key: &str, value: &str| {
        let mut views = plain(name, input, cwd);
        for view in &mut views {
            view.input.shift_insert(0, key.to_owned(), Lazy::of(value));
        }
        views
    };
    let within_limit = |count| {
        ensure!(
            count <= limits::TARGETS_PER_CALL,
            "it names more than the limit of {} targets",
            limits::TARGETS_PER_CALL
        );
        Ok(())
    };
    let for_files = |files: Vec<PathBuf>| {
        within_limit(files.len())?;
        Ok(files
            .iter()
            .map(|file| with("file_path", &file.to_string_lossy()))
            .collect())
    };
    match name {
        "read_many_files" => for_files(paths::expand(
            cwd,
            input.texts("include"),
            input.texts("exclude"),
        )?),
        "replace" if !input.text("old_string").is_empty() => {
            let mut files = paths::edit_targets(cwd, input.text("file_path"));
            let edited = Path::new(response["returnDisplay"].text("filePath"));
            if files.len() > 1 && edited.is_absolute() {
                files = vec![edited.to_owned()];
            }
            for_files(files)
        }
        "web_fetch"
            if !input.contains_key("url") && urls(input.text("prompt")).next().is_some() =>
        {
            within_limit(urls(input.text("prompt")).count())?;
            Ok(urls(input.text("prompt"))
                .map(|url| with("url", url))
                .collect())
        }
        "exit_plan_mode" => {
            let file = places::from_variable(TABLE.variables.plans)
                .zip(Path::new(input.text("plan_filename")).file_name());
            let plan =
                file.and_then(|(folder, name)| std::fs::read_to_string(folder.join(name)).ok());
            Ok(vec![with("plan", &plan.unwrap_or_default())])
        }
        _ => Ok(vec![plain(name, input, cwd)]),
    }
}

fn urls(prompt: &str) -> impl Iterator<Item = &str> {
    prompt
        .split(|letter: char| letter.is_whitespace() || letter == '\u{feff}')
        .filter(|word| word.contains("://"))
}

/// Claude Code counts lines where Gemini CLI names the last one.
fn shifted_last_line(input: &impl Fields, direction: i64) -> Option<(String, Value)> {
    let (first, last) = (
        input.field("start_line").as_i64()?,
        input.field("end_line").as_i64()?,
    );
    Some((
        "end_line".into(),
        last.saturating_add((first.max(1) - 1) * direction).into(),
    ))
}

pub fn rewrite(
    payload: &LazyObject,
    earlier: Option<Object>,
    shown: &ToolCall,
    updated: &Object,
) -> Result<Object> {
    let (name, original) = parts(payload)?;
    let mut input = earlier.unwrap_or_else(|| decoded_object(&original));
    if shown.mcp_server.is_some() {
        return tools::rewrite(&TABLE, "", input, shown, updated);
    }
    if name == "web_fetch" && !original.contains_key("url") {
        return with_other_url(input, shown, updated);
    }
    input.extend(shifted_last_line(&input, -1));
    let mut input = tools::rewrite(&TABLE, name, input, shown, updated)?;
    input.extend(shifted_last_line(&input, 1));
    Ok(input)
}

fn with_other_url(mut input: Object, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let (old, new) = (shown.input.text("url"), updated.text("url"));
    if new.contains(char::is_whitespace) || urls(new).next().is_none() {
        bail!("the new `url` is not one");
    }
    let is_reworded = !["", shown.input.text("prompt")].contains(&updated.text("prompt"));
    let prompt = if is_reworded {
        updated.text("prompt")
    } else {
        input.text("prompt")
    };
    let words = prompt.split_inclusive(char::is_whitespace);
    let prompt: String = words
        .map(|word| {
            if word.trim_end() == old {
                word.replacen(old, new, 1)
            } else {
                word.to_owned()
            }
        })
        .collect();
    input.insert(
        "prompt".into(),
        if urls(&prompt).any(|url| url == new) {
            prompt
        } else {
            format!("{new} {prompt}")
        }
        .into(),
    );
    Ok(input)
}

/// The text that the model gets, without the host's wrapping.
pub fn content_text(content: &Value) -> String {
    match content {
        Value::Array(parts) => parts
            .iter()
            .map(content_text)
            .collect::<Vec<_>>()
            .join("\n"),
        Value::Object(part) => content_text(part.field("text")),
        _ => {
            let text = content.as_str().unwrap_or_default();
            let inside = text.strip_prefix("<untrusted_context").and_then(|rest| {
                rest.split_once(">\n")?
                    .1
                    .rsplit_once("\n</untrusted_context>")
            });
            inside.map_or(text, |(inside, _)| inside).to_owned()
        }
    }
}

fn outcome(response: &Value, call: &ToolCall) -> Outcome {
    let (text, display) = (
        content_text(&response["llmContent"]),
        &response["returnDisplay"],
    );
    if !response["error"].is_null() {
        return Err(response["error"]["message"]
            .as_str()
            .map_or(text, str::to_owned));
    }
    if call.name == "Bash" {
        let (output, status) = command_output(&text, display.as_str().unwrap_or_default());
        return ToolResult::of_command(call, output, status);
    }
    let files = match call.name.as_str() {
        "Glob" if display.is_string() => text.lines().skip(1).map(str::to_owned).collect(),
        _ => {
            let matches = display
                .items("matches")
                .iter()
                .map(|found| found.text("absolutePath"));
            let mut files: Vec<_> = display
                .texts("files")
                .chain(matches)
                .map(str::to_owned)
                .collect();
            files.dedup();
            files
        }
    };
    let is_new_file = display.is_true("isNewFile");
    let original = display["originalContent"]
        .as_str()
        .filter(|_| !is_new_file)
        .map(str::to_owned);
    Ok(ToolResult {
        text,
        original,
        is_new_file,
        files,
        is_partial: false,
    })
}

/// Splits the output from the lines that Gemini CLI adds below it, which hold the only sign of a failure.
fn command_output<'a>(text: &'a str, displayed: &str) -> (&'a str, i64) {
    let Some(mut output) = text.strip_prefix("Output: ") else {
        return (text, 0);
    };
    let own_length = if output.starts_with(displayed) {
        displayed.len()
    } else {
        0
    };
    let mut status = 0;
    for label in [
        "Process Group PGID: ",
        "Background PIDs: ",
        "Signal: ",
        "Exit Code: ",
    ] {
        let last_line = output
            .rsplit_once('\n')
            .filter(|(above, _)| above.len() >= own_length);
        if let Some((above, value)) =
            last_line.and_then(|(above, line)| Some((above, line.strip_prefix(label)?)))
        {
            output = above;
            match label {
                "Signal: " => status = 128 + value.parse().unwrap_or(0),
                "Exit Code: " => status = value.parse().unwrap_or(1),
                _ => {}
            }
        }
    }
    (if output == "(empty)" { "" } else { output }, status)
}

/// Gemini CLI's name, input and MCP context for a Claude call.
pub fn staged(call: &ToolCall) -> Option<Object> {
    let fields = match tools::mcp_parts(&call.name) {
        Some((server, tool)) => serde_json::json!({
            "tool_name": format!("{}{server}{}{tool}", TABLE.mcp_prefix, TABLE.mcp_separator),
            "tool_input": call.input,
            "mcp_context": { "server_name": server, "tool_name": tool },
        }),
        None => {
            let (name, mut input) = tools::staged(&TABLE, call)?;
            if let Some(url) = input.shift_remove("url") {
                input.insert(
                    "prompt".into(),
                    format!("{} {}", url.as_str()?, call.input.text("prompt")).into(),
                );
            }
            input.extend(shifted_last_line(&input, 1));
            serde_json::json!({ "tool_name": name, "tool_input": input })
        }
    };
    Some(object(fields))
}
