//! An installed entry, started as its host starts it.

use crate::fixture::{ADAPTER, ADAPTER_INSTALL, GUARD, Machine, OURS, write_script};
use crate::timing::{Channel, time};
use serde_json::{Value, json};
use std::cell::Cell;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

/// A real one holds few large writes. With hundreds, the times vary widely between runs.
const WRITES_PER_CONVERSATION: usize = 10;
const TRANSCRIPT: &str = "chat_history.jsonl";

#[derive(Clone, Copy, PartialEq)]
pub enum Via {
    Gemini,
    Grok,
    Codex,
    Adapter,
}

pub const HOSTS: [Via; 3] = [Via::Gemini, Via::Grok, Via::Codex];

impl Via {
    fn id(self) -> &'static str {
        ["gemini", "grok", "codex", "adapter"][self as usize]
    }

    fn file_and_event(self) -> (&'static str, &'static str) {
        match self {
            Self::Gemini | Self::Adapter => (".gemini/settings.json", "BeforeTool"),
            Self::Grok => (".grok/hooks/hookmigrate.json", "PreToolUse"),
            Self::Codex => (".codex/hooks.json", "PreToolUse"),
        }
    }

    /// With `content`, the call is a write of it. Without, a short command.
    fn call(self, content: Option<&str>) -> (&'static str, Value) {
        let Some(text) = content else {
            let tool = match self {
                Self::Gemini | Self::Adapter => "run_shell_command",
                Self::Grok => "run_terminal_command",
                Self::Codex => "Bash",
            };
            return (
                tool,
                json!({ "command": "cargo test", "description": "run" }),
            );
        };
        let input = json!({ "file_path": "a.rs", "content": text });
        match self {
            Self::Gemini | Self::Adapter => ("write_file", input),
            Self::Grok => ("write", input),
            Self::Codex => {
                let lines = text.trim_end().replace('\n', "\n+");
                let patch = format!("*** Begin Patch\n*** Add File: a.rs\n+{lines}\n*** End Patch");
                ("apply_patch", json!({ "command": patch }))
            }
        }
    }

    fn payload(self, project: &Path, tool: &str, input: &Value) -> Value {
        let mut payload = json!({
            "session_id": "s",
            "transcript_path": project.join(TRANSCRIPT),
            "cwd": project,
            "hook_event_name": self.file_and_event().1,
            "tool_name": tool,
            "tool_input": input,
        });
        if self == Self::Codex {
            payload["tool_use_id"] = "c".into();
        }
        if self == Self::Grok {
            let text = input.to_string();
            let cut = text.get(..128 * 1024);
            if let Some(start) = cut {
                payload["tool_input"] = start.into();
            }
            payload["toolInputTruncated"] = cut.is_some().into();
            payload["toolUseId"] = "c".into();
            for (key, twin) in [
                ("sessionId", "session_id"),
                ("workspaceRoot", "cwd"),
                ("transcriptPath", "transcript_path"),
                ("toolName", "tool_name"),
                ("toolInput", "tool_input"),
            ] {
                payload[key] = payload[twin].clone();
            }
        }
        payload
    }
}

/// What the transcript gains before each call.
#[derive(Clone, Copy)]
pub enum News {
    ToolResult,
    TheWrite,
}

pub struct Entry<'a> {
    machine: &'a Machine,
    via: Via,
    project: PathBuf,
    pub command: String,
    variables: Vec<(String, String)>,
    payload: Vec<u8>,
    input: Value,
    turns: Cell<usize>,
}

impl<'a> Entry<'a> {
    pub fn install(
        machine: &'a Machine,
        via: Via,
        settings: &Value,
        content: Option<&str>,
    ) -> Self {
        let project = machine.project(via.id(), &json!({}));
        fs::write(project.join(".claude/settings.json"), settings.to_string()).unwrap();
        write_script(&project.join(".claude/hooks/guard.sh"), GUARD);
        match via {
            Via::Adapter => machine.time(ADAPTER, ADAPTER_INSTALL, &project),
            _ => machine.time(OURS, &["--to", via.id(), "--yes"], &project),
        };
        let (file, event) = via.file_and_event();
        let written: Value =
            serde_json::from_slice(&fs::read(project.join(file)).unwrap()).unwrap();
        let handler = &written["hooks"][event][0]["hooks"][0];
        let mut variables = Vec::new();
        for (name, value) in handler["env"].as_object().into_iter().flatten() {
            variables.push((name.clone(), value.as_str().unwrap().to_owned()));
        }
        let (tool, input) = via.call(content);
        let entry = Self {
            machine,
            via,
            payload: via.payload(&project, tool, &input).to_string().into_bytes(),
            project,
            command: handler["command"].as_str().unwrap().to_owned(),
            variables,
            input,
            turns: Cell::new(0),
        };
        if content.is_some() {
            entry.record_the_write();
        }
        entry
    }

    fn transcript(&self) -> BufWriter<fs::File> {
        let mut options = fs::File::options();
        options.create(true).append(true);
        BufWriter::new(options.open(self.project.join(TRANSCRIPT)).unwrap())
    }

    fn record_the_write(&self) {
        let id = self.turns.replace(self.turns.get() + 1).to_string();
        let line = match self.via {
            Via::Grok => {
                let call =
                    json!({ "id": "c", "name": "write", "arguments": self.input.to_string() });
                json!({ "type": "assistant", "tool_calls": [call] })
            }
            Via::Codex => {
                let call = json!({
                    "type": "custom_tool_call",
                    "call_id": id,
                    "name": "apply_patch",
                    "input": self.input["command"],
                });
                json!({ "type": "response_item", "payload": call })
            }
            _ => {
                let call = json!({ "id": id, "name": "write_file", "args": self.input });
                json!({ "id": id, "type": "gemini", "toolCalls": [call] })
            }
        };
        writeln!(self.transcript(), "{line}").unwrap();
    }

    fn forget_conversation(&self) {
        fs::remove_file(self.project.join(TRANSCRIPT)).unwrap();
        fs::remove_dir_all(self.project.join("state")).ok();
    }

    /// Adds tool results to the host's transcript, as a conversation would.
    pub fn talk(&self, results: usize) {
        let (mut file, output) = (self.transcript(), "test result: ok. 12 passed\n".repeat(37));
        for _ in 0..results {
            let id = self.turns.replace(self.turns.get() + 1).to_string();
            let line = match self.via {
                Via::Grok => {
                    json!({ "type": "tool_result", "tool_call_id": id, "content": output })
                }
                Via::Codex => {
                    let result =
                        json!({ "type": "function_call_output", "call_id": id, "output": output });
                    json!({ "type": "response_item", "payload": result })
                }
                _ => {
                    let result = json!({ "id": id, "response": { "output": output } });
                    json!({ "id": id, "type": "user", "content": [{ "functionResponse": result }] })
                }
            };
            writeln!(file, "{line}").unwrap();
            // Gemini CLI records the model's next call before it runs, and the bridge looks it up.
            if self.via == Via::Gemini {
                let (id, (name, input)) = (format!("next-{id}"), self.via.call(None));
                let call = json!({ "id": id, "name": name, "args": input });
                let line = json!({ "id": id, "type": "gemini", "toolCalls": [call] });
                writeln!(file, "{line}").unwrap();
            }
        }
    }

    pub fn start(&self, command: &str) -> (f64, String) {
        let (shell, channel) = match self.via {
            Via::Gemini | Via::Adapter => ("bash", Channel::Socket),
            Via::Grok => ("sh", Channel::Pipe),
            Via::Codex => ("bash", Channel::Pipe),
        };
        let mut command = self.machine.command(shell, &["-c", command], &self.project);
        command.env("XDG_STATE_HOME", self.project.join("state"));
        command.envs(self.variables.clone());
        time(command, &self.payload, channel)
    }

    pub fn call(&self, news: News) -> f64 {
        match news {
            News::ToolResult => self.talk(1),
            News::TheWrite => {
                if self.turns.get().is_multiple_of(WRITES_PER_CONVERSATION) {
                    self.forget_conversation();
                }
                self.record_the_write();
            }
        }
        let (milliseconds, answer) = self.start(&self.command);
        assert!(
            answer.contains("GUARD-RAN"),
            "the guard did not run: {answer}"
        );
        milliseconds
    }
}
