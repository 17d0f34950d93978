//! The Responses API, as Codex speaks it. Tools go by the names under which hooks see them.

use super::table::OWN;
use crate::host::{ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, ToolUse};
use crate::json::Fields;
use crate::tables::forward;
use serde_json::{Value, json};

/// Most models get this tool, which runs JavaScript, and reach the shell and files only through it.
const SCRIPT_TOOL: &str = "exec";

pub struct Responses;

impl ModelWire for Responses {
    fn read(&self, body: &Value) -> Option<ModelRequest> {
        let mut request = ModelRequest {
            messages: Vec::new(),
            tools: tool_names("", body.items("tools")),
        };
        // For some models the tools are an item of the conversation.
        for item in body["input"].as_array()? {
            if item["tools"].is_array() {
                request.tools.extend(tool_names("", item.items("tools")));
            } else {
                request.messages.push(item.clone());
            }
        }
        Some(request)
    }

    fn spell(&self, request: &ModelRequest, call: ToolUse) -> ToolUse {
        let renamed = OWN.hook_tool_names.iter().find(|it| it.1 == call.name);
        let name = renamed.map_or(call.name.as_str(), |it| it.0);
        if request.tools.iter().any(|tool| tool == SCRIPT_TOOL) {
            let script = format!("text(await tools.{name}({}))", call.input);
            return ToolUse::new(SCRIPT_TOOL, script.into());
        }
        ToolUse::new(name, call.input)
    }

    fn write(&self, _url: &str, id: &str, turn: ModelTurn) -> ModelResponse {
        let item = match turn.next {
            ModelMove::Say(text) => json!({
                "type": "message",
                "role": "assistant",
                "content": [{ "type": "output_text", "text": text }],
            }),
            ModelMove::Call(ToolUse { name, input }) if input.is_string() => {
                json!({ "type": "custom_tool_call", "call_id": id, "name": name, "input": input })
            }
            ModelMove::Call(ToolUse { name, input }) => json!({
                "type": "function_call",
                "call_id": id,
                "name": name,
                "arguments": input.to_string(),
            }),
        };
        let tokens = turn.tokens;
        let usage = json!({ "input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens });
        let done = json!({ "type": "response.output_item.done", "item": item });
        let end = json!({ "type": "response.completed", "response": { "id": id, "usage": usage } });
        ModelResponse::event_stream(format!("data: {done}\n\ndata: {end}\n\n"))
    }
}

fn tool_names(namespace: &str, tools: &[Value]) -> Vec<String> {
    let mut names = Vec::new();
    for tool in tools {
        // One without a name, such as the web search, is not for Codex to run.
        let Some(name) = tool["name"].as_str() else {
            continue;
        };
        if tool["type"] == "namespace" {
            names.extend(tool_names(name, tool.items("tools")));
            continue;
        }
        names.push(as_hooks_see(namespace, name));
        if name == SCRIPT_TOOL {
            names.extend(scripted_tools(tool.text("description")));
        }
    }
    names
}

/// The description has a heading for each tool that a script can call.
fn scripted_tools(description: &str) -> Vec<String> {
    let mut names = Vec::new();
    for line in description.lines() {
        if let Some(rest) = line.strip_prefix("### `")
            && let Some((whole, _)) = rest.split_once('`')
        {
            let (namespace, name) = whole.split_once("__").unwrap_or(("", whole));
            names.push(as_hooks_see(namespace, name));
        }
    }
    names
}

fn as_hooks_see(namespace: &str, name: &str) -> String {
    let whole = if OWN.unnamed_namespaces.contains(&namespace) {
        name.to_owned()
    } else {
        format!("{namespace}{name}")
    };
    forward(OWN.hook_tool_names, &whole).map_or(whole, str::to_owned)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shell_call(body: &Value) -> (Vec<String>, ToolUse) {
        let request = Responses.read(body).unwrap();
        let call = Responses.spell(&request, ToolUse::new("Bash", json!({ "cmd": "ls" })));
        (request.tools, call)
    }

    #[test]
    fn a_model_with_a_script_tool_calls_through_it() {
        let description = "### `exec_command`\nRuns.\n## clock\n### `clock__curr_time`";
        let script = json!({ "name": "exec", "description": description });
        let namespace = json!({ "type": "namespace", "name": "functions", "tools": [script] });
        let (tools, call) = shell_call(&json!({ "input": [{ "tools": [namespace] }] }));
        assert_eq!(tools, ["exec", "Bash", "clockcurr_time"]);
        assert_eq!(call.name, "exec");
        assert_eq!(
            call.input,
            r#"text(await tools.exec_command({"cmd":"ls"}))"#
        );
    }

    #[test]
    fn another_model_calls_directly() {
        let tools = json!([{ "name": "exec_command" }, { "type": "web_search" }]);
        let (tools, call) = shell_call(&json!({ "input": [], "tools": tools }));
        assert_eq!(tools, ["Bash"]);
        assert_eq!(call.name, "exec_command");
        assert_eq!(call.input, json!({ "cmd": "ls" }));
    }
}
