//! Sends events through the written entries, as Gemini CLI and Grok would.

use super::{GEMINI, GROK, Host, Sandbox, is_refusal, merged};
use serde_json::{Value, json};
use std::process::Child;

impl Sandbox {
    /// The command of our entry for an event, if its matcher takes the tool.
    pub fn entry(&self, file: &str, event: &str, tool: &str) -> Option<String> {
        let settings: Value = serde_json::from_str(&self.read(file)).ok()?;
        let takes = |group: &&Value| {
            regress::Regex::new(group["matcher"].as_str().unwrap_or_default())
                .unwrap()
                .find(tool)
                .is_some()
        };
        let handlers = settings["hooks"][event]
            .as_array()?
            .iter()
            .filter(takes)
            .map(|group| &group["hooks"][0]);
        handlers
            .filter(|handler| handler["name"] == "hookmigrate")
            .find_map(|handler| Some(handler["command"].as_str()?.to_owned()))
    }

    pub fn payload(&self, host: Host, event: &str, fields: Value) -> Value {
        let common = match host {
            Host::Gemini => {
                json!({ "session_id": "one", "transcript_path": self.path("~/chats/main.jsonl") })
            }
            Host::Grok => json!({
                "sessionId": "one", "workspaceRoot": self.project.join(""), "transcriptPath": self.path("~/grok/updates.jsonl"),
                "permissionMode": "default", "tool_name": fields["toolName"],
            }),
        };
        merged(
            merged(
                common,
                json!({ "cwd": self.project, "hook_event_name": event }),
            ),
            fields,
        )
    }

    /// Starts the entry in `file` as the host would. `None` if there is none for the event.
    pub fn start_entry(&self, file: &str, payload: &Value) -> Option<Child> {
        let tool = payload["tool_name"].as_str().unwrap_or_default();
        let command = self.entry(file, payload["hook_event_name"].as_str()?, tool)?;
        Some(self.start(
            &mut self.entry_command(&command),
            payload.to_string().as_bytes(),
        ))
    }

    /// The answer, or null if no entry takes the event. The hosts show a failed entry's error.
    pub fn send_to(&self, file: &str, payload: &Value) -> Value {
        let Some(child) = self.start_entry(file, payload) else {
            return Value::Null;
        };
        let output = self.finish(child);
        if output.out.trim().is_empty() && output.code != 2 {
            assert!(output.code == 0 || file.contains("grok"), "{output:?}");
            assert!(!output.err.is_empty(), "the entry said nothing");
            return json!({ "systemMessage": output.err });
        }
        let answer = output.json();
        assert!(output.code == 0 || is_refusal(&answer), "{output:?}");
        answer
    }

    pub fn send(&self, host: Host, event: &str, fields: Value) -> Value {
        self.send_to(
            [GEMINI, GROK][host as usize],
            &self.payload(host, event, fields),
        )
    }

    pub fn payload_before(&self, host: Host, tool: &str, input: Value) -> Value {
        match host {
            Host::Gemini => self.payload(
                host,
                "BeforeTool",
                json!({ "tool_name": tool, "tool_input": input }),
            ),
            Host::Grok => self.payload(
                host,
                "PreToolUse",
                json!({ "toolName": tool, "toolUseId": "call_1", "toolInput": input }),
            ),
        }
    }

    pub fn before(&self, host: Host, tool: &str, input: Value) -> Value {
        let payload = self.payload_before(host, tool, input);
        self.send_to([GEMINI, GROK][host as usize], &payload)
    }

    pub fn before_shell(&self, host: Host, command: &str) -> Value {
        self.before(
            host,
            ["run_shell_command", "run_terminal_command"][host as usize],
            json!({ "command": command, "description": "run" }),
        )
    }

    pub fn after_shell(&self, host: Host, command: &str, output: &str, status: i32) -> Value {
        let input = json!({ "command": command });
        if host == Host::Grok {
            let result = json!({ "type": "Bash", "output": output.as_bytes(), "output_for_prompt": format!("exit: {status}\n{output}\n"), "exit_code": status });
            return self.send(
                host,
                "PostToolUse",
                json!({ "toolName": "run_terminal_command", "toolInput": input, "toolResult": result }),
            );
        }
        let status = if status == 0 {
            String::new()
        } else {
            format!("\nExit Code: {status}")
        };
        let content = format!(
            "<untrusted_context>\nOutput: {output}{status}\nProcess Group PGID: 7\n</untrusted_context>"
        );
        let response = json!({ "llmContent": content, "returnDisplay": output });
        self.send(
            host,
            "AfterTool",
            json!({ "tool_name": "run_shell_command", "tool_input": input, "tool_response": response }),
        )
    }

    pub fn begin(&self, host: Host) -> Value {
        self.send(
            host,
            "SessionStart",
            json!({ "source": (["startup", "new"][host as usize]) }),
        )
    }

    pub fn prompt(&self, host: Host, text: &str) -> Value {
        self.send(
            host,
            ["BeforeAgent", "UserPromptSubmit"][host as usize],
            json!({ "prompt": text }),
        )
    }

    pub fn stop(&self, host: Host, is_retry: bool) -> Value {
        match host {
            Host::Gemini => {
                self.send(host, "AfterAgent", json!({ "prompt_response": "Done.", "stop_hook_active": is_retry }))
            }
            Host::Grok => self.send(
                host,
                "Stop",
                json!({ "reason": "end_turn", "lastAssistantMessage": "Done.", "stopHookActive": is_retry }),
            ),
        }
    }

    pub fn blocks(&self, host: Host, command: &str) -> bool {
        is_refusal(&self.before_shell(host, command))
    }
}
