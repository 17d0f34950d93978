//! Reads what a tool answered.

use crate::claude::{Outcome, ToolCall, ToolResult};
use crate::json::Fields;
use serde_json::Value;

/// How the text of a command that never came to its end begins. Nothing else marks it as a failure.
const CANCELLED: [&str; 2] = [
    "Command was automatically cancelled",
    "Command was cancelled by user",
];
/// The lines that Gemini CLI adds below a command's output, from the last to the first.
const TRAILER_LABELS: [&str; 4] = [
    "Process Group PGID: ",
    "Background PIDs: ",
    SIGNAL,
    EXIT_CODE,
];
const SIGNAL: &str = "Signal: ";
const EXIT_CODE: &str = "Exit Code: ";

/// The text that the model gets, without the host's wrapping.
pub fn content_text(content: &Value) -> String {
    match content {
        Value::Array(parts) => {
            let texts: Vec<_> = parts.iter().map(content_text).collect();
            texts.join("\n")
        }
        Value::Object(part) => content_text(part.field("text")),
        Value::String(text) => inside_wrapping(text).unwrap_or(text).to_owned(),
        _ => String::new(),
    }
}

fn inside_wrapping(text: &str) -> Option<&str> {
    let (_, rest) = text.strip_prefix("<untrusted_context")?.split_once(">\n")?;
    let (inside, _) = rest.rsplit_once("\n</untrusted_context>")?;
    Some(inside)
}

pub fn outcome(response: &Value, call: &ToolCall) -> Outcome {
    let text = content_text(&response["llmContent"]);
    let display = &response["returnDisplay"];
    if !response["error"].is_null() {
        let message = response["error"]["message"].as_str();
        return Err(message.map_or(text, str::to_owned));
    }
    if call.name == "Bash" {
        if CANCELLED.iter().any(|start| text.starts_with(start)) {
            return Err(text);
        }
        let (output, status) = command_output(&text, display.as_str().unwrap_or_default());
        return ToolResult::of_command(call, output, status);
    }
    let files = if call.name == "Glob" && display.is_string() {
        text.lines().skip(1).map(str::to_owned).collect()
    } else {
        listed_files(display)
    };
    let is_new_file = display.is_true("isNewFile");
    let original = if is_new_file {
        None
    } else {
        display["originalContent"].as_str().map(str::to_owned)
    };
    Ok(ToolResult {
        text,
        original,
        is_new_file,
        files,
        is_partial: false,
    })
}

fn listed_files(display: &Value) -> Vec<String> {
    let mut files: Vec<_> = display.texts("files").map(str::to_owned).collect();
    for found in display.items("matches") {
        files.push(found.text("absolutePath").to_owned());
    }
    files.dedup();
    files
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
    for label in TRAILER_LABELS {
        if let Some((above, line)) = output.rsplit_once('\n')
            && above.len() >= own_length
            && let Some(value) = line.strip_prefix(label)
        {
            output = above;
            match label {
                SIGNAL => status = 128 + value.parse().unwrap_or(0),
                EXIT_CODE => status = value.parse().unwrap_or(1),
                _ => {}
            }
        }
    }
    if output == "(empty)" {
        output = "";
    }
    (output, status)
}
