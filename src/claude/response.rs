//! The `tool_response` of each Claude Code tool, made from what any host can tell.

use super::ToolCall;
use crate::json::Fields;
use crate::shell;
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
        let (text, input) = (&self.text, |key| call.input.field(key));
        let blocks = || json!([{ "type": "text", "text": text }]);
        let lines = || text.split('\n').count();
        match call.name.as_str() {
            "Bash" => {
                json!({ "stdout": text, "stderr": "", "interrupted": false, "isImage": false, "noOutputExpected": false })
            }
            "Read" => json!({ "type": "text", "file": {
                "filePath": input("file_path"), "content": text, "numLines": lines(),
                "startLine": input("offset").as_u64().unwrap_or(1), "totalLines": lines(),
            }}),
            "Write" => json!({
                "type": if self.is_new_file { "create" } else { "update" }, "filePath": input("file_path"),
                "content": input("content"), "structuredPatch": self.patch(|_| call.input.text("content").to_owned()),
                "originalFile": self.original, "userModified": false,
            }),
            "Edit" => {
                let count = if call.input.is_true("replace_all") {
                    usize::MAX
                } else {
                    1
                };
                let edited = |old: &str| {
                    old.replacen(
                        call.input.text("old_string"),
                        call.input.text("new_string"),
                        count,
                    )
                };
                json!({
                    "filePath": input("file_path"), "oldString": input("old_string"), "newString": input("new_string"),
                    "originalFile": self.original, "structuredPatch": self.patch(edited), "userModified": false,
                    "replaceAll": count > 1,
                })
            }
            "Grep" => {
                json!({ "mode": "content", "numFiles": self.files.len(), "filenames": self.files, "content": text, "numLines": lines() })
            }
            "Glob" => {
                json!({ "filenames": self.files, "durationMs": 0, "numFiles": self.files.len(), "truncated": false })
            }
            "WebFetch" => {
                json!({ "bytes": text.len(), "code": 200, "codeText": "OK", "result": text, "durationMs": 0, "url": input("url") })
            }
            "WebSearch" => {
                json!({ "query": input("query"), "results": [text], "durationSeconds": 0 })
            }
            "Agent" => {
                json!({ "status": "completed", "prompt": input("prompt"), "agentType": input("subagent_type"), "content": blocks() })
            }
            "TodoWrite" => json!({ "oldTodos": [], "newTodos": input("todos") }),
            "Skill" => json!({ "success": true, "commandName": input("skill") }),
            "ExitPlanMode" => json!({ "plan": input("plan"), "isAgent": false }),
            _ => blocks(),
        }
    }

    fn patch(&self, change: impl Fn(&str) -> String) -> Value {
        let Some(old) = &self.original else {
            return json!([]);
        };
        let new = change(old);
        let diff = similar::TextDiff::configure()
            .timeout(std::time::Duration::from_millis(50))
            .diff_lines(old, &new);
        let hunks = diff.grouped_ops(3).into_iter().filter_map(|ops| {
            let (first, last) = (ops.first()?, ops.last()?);
            let changes = ops.iter().flat_map(|op| diff.iter_changes(op));
            let lines: Vec<_> = changes.map(|line| format!("{}{}", line.tag(), line.value().trim_end_matches('\n'))).collect();
            let (old, new) = (first.old_range().start..last.old_range().end, first.new_range().start..last.new_range().end);
            Some(json!({ "oldStart": old.start + 1, "oldLines": old.len(), "newStart": new.start + 1, "newLines": new.len(), "lines": lines }))
        });
        hunks.collect()
    }
}

fn is_failed_command(call: &ToolCall, status: i64) -> bool {
    let only_found_nothing = || {
        let last = call
            .script()
            .commands
            .iter()
            .rfind(|command| !command.is_nested);
        last.filter(|last| !last.is_conditional)
            .is_some_and(|last| {
                let starts = |count| {
                    last.words
                        .get(..count)
                        .map(shell::joined)
                        .unwrap_or_default()
                };
                [starts(1), starts(2)]
                    .iter()
                    .any(|start| CLAUDE.exit_1_is_no_failure.contains(&start.as_str()))
            })
    };
    status != 0 && !(status == 1 && only_found_nothing())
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
    let text = flatten(output.pointer(CLAUDE.tool(tool).output).unwrap_or(output));
    match output.text("stderr") {
        "" => text,
        errors => format!("{text}\n{errors}"),
    }
}
