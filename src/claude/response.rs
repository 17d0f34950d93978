//! The `tool_response` of each Claude Code tool, made from what any host can tell.

use super::ToolCall;
use crate::json::{Fields, LazyObject};
use crate::sys::shell;
use crate::tables::CLAUDE;
use serde_json::{Value, json};

/// A result, or the text of the error.
pub type Outcome = Result<ToolResult, String>;

#[derive(Clone, Debug, Default)]
pub struct ToolResult {
    pub text: String,
    /// What a written file held before. `None` for a new file.
    pub original: Option<String>,
    pub is_new_file: bool,
    /// The host told only the start of what the model will read.
    pub is_partial: bool,
    pub files: Vec<String>,
}

impl ToolResult {
    pub fn of(text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..Self::default()
        }
    }

    pub fn of_command(call: &ToolCall, output: &str, status: i64) -> Outcome {
        let output = output.trim_end_matches('\n');
        if is_failed_command(call, status) {
            Err(format!("Exit code {status}\n{output}")
                .trim_end()
                .to_owned())
        } else {
            Ok(Self::of(output))
        }
    }

    /// What a hook that handed the response back untouched would make the model read.
    pub fn text_for(&self, call: &ToolCall) -> String {
        output_text(&call.name, &self.response(call))
    }

    pub(super) fn response(&self, call: &ToolCall) -> Value {
        let text = &self.text;
        let input = &call.input;
        match call.name.as_str() {
            "Bash" | "PowerShell" => json!({
                "stdout": text,
                "stderr": "",
                "interrupted": false,
                "isImage": false,
                "noOutputExpected": false,
            }),
            "Read" => json!({
                "type": "text",
                "file": {
                    "filePath": input.field("file_path"),
                    "content": text,
                    "numLines": self.line_count(),
                    "startLine": input.field("offset").as_u64().unwrap_or(1),
                    "totalLines": self.line_count(),
                },
            }),
            "Write" => json!({
                "type": if self.is_new_file { "create" } else { "update" },
                "filePath": input.field("file_path"),
                "content": input.field("content"),
                "structuredPatch": self.patch(|_| input.text("content").to_owned()),
                "originalFile": self.original,
                "userModified": false,
            }),
            "Edit" => json!({
                "filePath": input.field("file_path"),
                "oldString": input.field("old_string"),
                "newString": input.field("new_string"),
                "originalFile": self.original,
                "structuredPatch": self.patch(|original| edited(original, input)),
                "userModified": false,
                "replaceAll": input.is_true("replace_all"),
            }),
            "Grep" => json!({
                "mode": "content",
                "numFiles": self.files.len(),
                "filenames": self.files,
                "content": text,
                "numLines": self.line_count(),
            }),
            "Glob" => json!({
                "filenames": self.files,
                "durationMs": 0,
                "numFiles": self.files.len(),
                "truncated": false,
            }),
            "WebFetch" => json!({
                "bytes": text.len(),
                "code": 200,
                "codeText": "OK",
                "result": text,
                "durationMs": 0,
                "url": input.field("url"),
            }),
            "WebSearch" => json!({
                "query": input.field("query"),
                "results": [text],
                "durationSeconds": 0,
            }),
            "Agent" => json!({
                "status": "completed",
                "prompt": input.field("prompt"),
                "agentType": input.field("subagent_type"),
                "content": self.text_blocks(),
            }),
            "TodoWrite" => json!({ "oldTodos": [], "newTodos": input.field("todos") }),
            "Skill" => json!({ "success": true, "commandName": input.field("skill") }),
            "ExitPlanMode" => json!({ "plan": input.field("plan"), "isAgent": false }),
            _ => self.text_blocks(),
        }
    }

    fn text_blocks(&self) -> Value {
        json!([{ "type": "text", "text": self.text }])
    }

    fn line_count(&self) -> usize {
        self.text.split('\n').count()
    }

    fn patch(&self, change: impl Fn(&str) -> String) -> Value {
        let Some(old) = &self.original else {
            return json!([]);
        };
        let new = change(old);
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_millis(50))
            .diff_lines(old, &new);
        let mut hunks = Vec::new();
        for ops in diff.grouped_ops(3) {
            let (Some(first), Some(last)) = (ops.first(), ops.last()) else {
                continue;
            };
            let mut lines = Vec::new();
            for line in ops.iter().flat_map(|op| diff.iter_changes(op)) {
                lines.push(format!(
                    "{}{}",
                    line.tag(),
                    line.value().trim_end_matches('\n')
                ));
            }
            let old_range = first.old_range().start..last.old_range().end;
            let new_range = first.new_range().start..last.new_range().end;
            hunks.push(json!({
                "oldStart": old_range.start + 1,
                "oldLines": old_range.len(),
                "newStart": new_range.start + 1,
                "newLines": new_range.len(),
                "lines": lines,
            }));
        }
        Value::Array(hunks)
    }
}

/// What an `Edit` call makes of a file's text.
fn edited(original: &str, input: &LazyObject) -> String {
    let count = if input.is_true("replace_all") {
        usize::MAX
    } else {
        1
    };
    original.replacen(input.text("old_string"), input.text("new_string"), count)
}

fn is_failed_command(call: &ToolCall, status: i64) -> bool {
    match status {
        0 => false,
        1 => !exit_1_is_an_answer(call),
        _ => true,
    }
}

/// Whether the call ends in a command such as `grep`, whose exit 1 is a result and no failure.
fn exit_1_is_an_answer(call: &ToolCall) -> bool {
    let commands = &call.script().commands;
    let Some(last) = commands.iter().rfind(|command| !command.is_nested) else {
        return false;
    };
    if last.is_conditional {
        return false;
    }
    // The table names a program, or a program and its subcommand.
    for count in [1, 2] {
        if let Some(words) = last.words.get(..count)
            && CLAUDE
                .exit_1_is_no_failure
                .contains(&shell::joined(words).as_str())
        {
            return true;
        }
    }
    false
}

/// What the model should read in place of a result, given a hook's `updatedToolOutput`.
pub fn output_text(tool: &str, output: &Value) -> String {
    fn flatten(value: &Value) -> String {
        match value {
            Value::String(text) => text.clone(),
            Value::Array(items) => items.iter().map(flatten).collect::<Vec<_>>().join("\n"),
            _ => value["text"]
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned),
        }
    }
    let pointer = CLAUDE.tool(tool).and_then(|tool| tool.output);
    let text = flatten(pointer.and_then(|it| output.pointer(it)).unwrap_or(output));
    match output.text("stderr") {
        "" => text,
        errors => format!("{text}\n{errors}"),
    }
}
