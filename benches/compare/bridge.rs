//! The bridge, started as each host starts it.

use crate::fixture::{ADAPTER, ADAPTER_INSTALL, Machine, OURS, group};
use crate::timing::{Channel, head, medians, peak_in, time};
use serde_json::{Value, json};
use std::cell::Cell;
use std::fs;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

/// It denies, so that every contender is seen to have run it.
const GUARD: &str = "cat >/dev/null; echo GUARD-RAN >&2; exit 2";
/// A real one holds few large writes. With hundreds, the times vary widely between runs.
const WRITES_PER_CONVERSATION: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Via {
    Gemini,
    Grok,
    Adapter,
}

/// What the transcript gains before each call.
#[derive(Clone, Copy)]
enum News {
    ToolResult,
    TheWrite,
}

struct Entry<'a> {
    machine: &'a Machine,
    via: Via,
    project: PathBuf,
    command: String,
    variables: Vec<(String, String)>,
    payload: Vec<u8>,
    input: Value,
    turns: Cell<usize>,
}

impl<'a> Entry<'a> {
    /// With `content`, the call is a write of it. Without, a short command.
    fn install(machine: &'a Machine, via: Via, groups: &Value, content: Option<&str>) -> Self {
        let project = machine.project(
            ["gemini", "grok", "adapter"][via as usize],
            &json!({ "PreToolUse": groups }),
        );
        let (file, event) = if via == Via::Grok {
            (".grok/hooks/hookmigrate.json", "PreToolUse")
        } else {
            (".gemini/settings.json", "BeforeTool")
        };
        match via {
            Via::Adapter => machine.time(ADAPTER, ADAPTER_INSTALL, &project),
            _ => machine.time(
                OURS,
                &["--to", ["gemini", "grok"][via as usize], "--yes"],
                &project,
            ),
        };
        let settings: Value =
            serde_json::from_slice(&fs::read(project.join(file)).unwrap()).unwrap();
        let handler = &settings["hooks"][event][0]["hooks"][0];
        let command = handler["command"].as_str().unwrap().to_owned();
        let mut variables = Vec::new();
        for (name, value) in handler["env"].as_object().into_iter().flatten() {
            variables.push((name.clone(), value.as_str().unwrap().to_owned()));
        }

        let input = content.map_or(
            json!({ "command": "cargo test", "description": "run" }),
            |text| json!({ "file_path": "a.rs", "content": text }),
        );
        let transcript = project.join("chat_history.jsonl");
        let payload = if via == Via::Grok {
            let tool = content.map_or("run_terminal_command", |_| "write");
            let shown = content.map_or(input.clone(), |_| input.to_string()[..128 * 1024].into());
            json!({ "sessionId": "s", "cwd": project, "workspaceRoot": project, "transcriptPath": transcript, "toolName": tool, "toolUseId": "c",
                "toolInput": shown, "toolInputTruncated": content.is_some(), "hook_event_name": event, "tool_name": tool, "tool_input": shown })
        } else {
            let tool = content.map_or("run_shell_command", |_| "write_file");
            json!({ "session_id": "s", "transcript_path": transcript, "cwd": project, "hook_event_name": event, "tool_name": tool, "tool_input": input })
        };
        let payload = payload.to_string().into_bytes();
        let entry = Self {
            machine,
            via,
            project,
            command,
            variables,
            payload,
            input,
            turns: Cell::new(0),
        };
        if content.is_some() {
            entry.record_the_write();
        }
        entry
    }

    fn transcript(&self) -> BufWriter<fs::File> {
        let path = self.project.join("chat_history.jsonl");
        BufWriter::new(
            fs::File::options()
                .create(true)
                .append(true)
                .open(path)
                .unwrap(),
        )
    }

    fn record_the_write(&self) {
        let id = self.turns.replace(self.turns.get() + 1).to_string();
        let line = match self.via {
            Via::Grok => {
                json!({ "type": "assistant", "tool_calls": [{ "id": "c", "name": "write", "arguments": self.input.to_string() }] })
            }
            _ => {
                json!({ "id": id, "type": "gemini", "toolCalls": [{ "id": id, "name": "write_file", "args": self.input }] })
            }
        };
        writeln!(self.transcript(), "{line}").unwrap();
    }

    fn forget_conversation(&self) {
        fs::remove_file(self.project.join("chat_history.jsonl")).unwrap();
        fs::remove_dir_all(self.project.join("state")).ok();
    }

    /// Adds tool results to the host's transcript, as a conversation would.
    fn talk(&self, results: usize) {
        let (mut file, output) = (self.transcript(), "test result: ok. 12 passed\n".repeat(37));
        for _ in 0..results {
            let id = self.turns.replace(self.turns.get() + 1).to_string();
            let line = match self.via {
                Via::Grok => {
                    json!({ "type": "tool_result", "tool_call_id": id, "content": output })
                }
                _ => {
                    json!({ "id": id, "type": "user", "content": [{ "functionResponse": { "id": id, "response": { "output": output } } }] })
                }
            };
            writeln!(file, "{line}").unwrap();
        }
    }

    fn start(&self, command: &str) -> (f64, String) {
        let (shell, channel) = if self.via == Via::Grok {
            ("sh", Channel::Pipe)
        } else {
            ("bash", Channel::Socket)
        };
        let mut command = self.machine.command(shell, &["-c", command], &self.project);
        command.env("XDG_STATE_HOME", self.project.join("state"));
        command.envs(self.variables.clone());
        time(command, &self.payload, channel)
    }

    fn call(&self, news: News) -> f64 {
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

pub fn overhead() {
    let guard = |matcher| group(matcher, &[GUARD.into()]);
    let others = |matcher: fn(usize) -> String| {
        (1..200).map(move |number| group(&matcher(number), &[format!("./other.sh {number}")]))
    };
    let among = |matcher| Value::from_iter(others(matcher).chain([guard("Bash")]));
    let source = "    let name = \"value\"; // a line of code\n".repeat(25_000);
    let rows = [
        (
            "One guard",
            json!([guard("Bash")]),
            None,
            0,
            News::ToolResult,
        ),
        (
            "200 hooks, one matches",
            among(|number| format!("mcp__server__tool_{number}")),
            None,
            0,
            News::ToolResult,
        ),
        (
            "200 regex hooks, one matches",
            among(|number| format!("mcp__server{number}__.*")),
            None,
            0,
            News::ToolResult,
        ),
        (
            "1 MB `Write`",
            json!([guard("Write")]),
            Some(source.as_str()),
            0,
            News::ToolResult,
        ),
        (
            "1 MB `Write`, 1 MB of new transcript",
            json!([guard("Write")]),
            Some(source.as_str()),
            0,
            News::TheWrite,
        ),
        (
            "One guard, 100 MB transcript",
            json!([guard("Bash")]),
            None,
            92_000,
            News::ToolResult,
        ),
    ];
    head(&[
        "Overhead per call",
        "Gemini CLI",
        "Grok",
        "Adapter",
        "Ratio, Gemini CLI",
        "Ratio, Grok",
    ]);
    for (name, groups, content, earlier_results, news) in rows {
        let machine = Machine::new();
        let [gemini, grok, adapter] = [Via::Gemini, Via::Grok, Via::Adapter]
            .map(|via| Entry::install(&machine, via, &groups, content));
        for entry in [&gemini, &grok] {
            entry.talk(earlier_results);
        }
        let [in_gemini, in_grok, in_adapter, by_bash, by_sh] = medians(
            301,
            [
                &|| gemini.call(news),
                &|| grok.call(news),
                &|| adapter.call(news),
                &|| gemini.start(GUARD).0,
                &|| grok.start(GUARD).0,
            ],
        );
        let (gemini, grok, adapter) = (in_gemini - by_bash, in_grok - by_sh, in_adapter - by_bash);
        println!(
            "| {name} | {gemini:.2} ms | {grok:.2} ms | {adapter:.2} ms | {:.2} | {:.2} |",
            gemini / adapter,
            grok / adapter
        );
    }

    head(&["Peak memory of the bridge", "Gemini CLI", "Grok"]);
    let reporter = json!([group(
        "",
        &["cat >/dev/null; grep VmHWM /proc/$PPID/status >&2; exit 2".into()]
    )]);
    for (name, content) in [
        ("Small call", None),
        ("1 MB `Write`", Some(source.clone())),
        ("10 MB `Write`", Some(source.repeat(10))),
    ] {
        let [gemini, grok] = [Via::Gemini, Via::Grok].map(|via| {
            let machine = Machine::new();
            let entry = Entry::install(&machine, via, &reporter, content.as_deref());
            let answer: Value = serde_json::from_str(&entry.start(&entry.command).1).unwrap();
            peak_in(answer["reason"].as_str().unwrap()).unwrap()
        });
        println!("| {name} | {gemini:.1} MB | {grok:.1} MB |");
    }
}

pub fn side_by_side() {
    let sleeper = |number| format!("sleep 0.1; echo GUARD-RAN {number} >&2; exit 2");
    let groups = json!([group("Bash", &Vec::from_iter((0..8).map(sleeper)))]);
    head(&[
        "Eight 100 ms hooks",
        "All eight",
        "One, started directly",
        "Ratio",
    ]);
    for (name, via) in [("Gemini CLI", Via::Gemini), ("Grok", Via::Grok)] {
        let machine = Machine::new();
        let entry = Entry::install(&machine, via, &groups, None);
        let [eight, one] = medians(
            11,
            [&|| entry.call(News::ToolResult), &|| {
                entry.start(&sleeper(0)).0
            }],
        );
        println!(
            "| {name} | {eight:.0} ms | {one:.0} ms | {:.2} |",
            eight / one
        );
    }
}
