//! The first call of a session on a large input, and on one ten times as large.

use crate::fixture::{GUARD, Machine, OURS, group};
use crate::timing::{Channel, head, medians, time};
use serde_json::{Value, json};
use std::cell::Cell;
use std::fs;
use std::path::{Path, PathBuf};

const ROUNDS: usize = 7;
const PUSH: &str = "Bash(git push *)";
const TRANSCRIPT: &str = "transcript.jsonl";

struct Call {
    host: &'static str,
    settings: Value,
    tool: &'static str,
    input: Value,
    /// Shows in the answer that the call was judged.
    expected: &'static str,
}

/// What grows, how many of it the smaller input has, and what makes a call with that many.
type Input = (&'static str, usize, fn(&Path, usize) -> Call);

const INPUTS: [Input; 8] = [
    ("chained `&&`, with an `if`", 2000, chain_with_if),
    ("chained `&&`, with a `deny` rule", 2000, chain_with_rule),
    ("nested `$(`, with an `if`", 2000, nest_with_if),
    ("regex matchers that all match", 40, regexes),
    ("files in a patch, with an `Edit` rule", 100, patch),
    ("files that a command reads, with a `Read` rule", 100, reads),
    ("files under a search, with a `Read` rule", 1000, search),
    ("messages of 1 KB in the transcript", 1000, transcript),
];

pub fn calls() {
    let machine = Machine::new();
    head(&["First call with", "Time", "Ten times the input", "Growth"]);
    let sessions = Cell::new(0);
    for (index, (name, count, make)) in INPUTS.into_iter().enumerate() {
        let [small, large] = [count, 10 * count].map(|count| {
            let project = machine.project(&format!("{index}-{count}"), &json!({}));
            let call = make(&project, count);
            fs::write(
                project.join(".claude/settings.json"),
                call.settings.to_string(),
            )
            .unwrap();
            machine.time(OURS, &["--to", call.host, "--yes"], &project);
            (project, call)
        });
        let send = |(project, call): &(PathBuf, Call)| {
            sessions.set(sessions.get() + 1);
            let command = machine.command(OURS, &["run", call.host], project);
            let payload = call.payload(project, sessions.get()).to_string();
            let (milliseconds, answer) = time(command, payload.as_bytes(), Channel::Pipe);
            assert!(answer.contains(call.expected), "{name}: {answer:.500}");
            milliseconds
        };
        let [small, large] = medians(ROUNDS, [&|| send(&small), &|| send(&large)]);
        let growth = large / small;
        println!("| {count} {name} | {small:.1} ms | {large:.1} ms | {growth:.1} |");
    }
}

impl Call {
    fn payload(&self, project: &Path, session: usize) -> Value {
        let is_gemini = self.host == "gemini";
        let mut payload = json!({
            "session_id": session.to_string(),
            "transcript_path": project.join(TRANSCRIPT),
            "cwd": project,
            "hook_event_name": if is_gemini { "BeforeTool" } else { "PreToolUse" },
            "tool_name": self.tool,
            "tool_input": self.input,
        });
        if self.host == "grok" {
            for (key, twin) in [
                ("sessionId", "session_id"),
                ("workspaceRoot", "cwd"),
                ("toolName", "tool_name"),
                ("toolInput", "tool_input"),
            ] {
                payload[key] = payload[twin].clone();
            }
        }
        payload
    }
}

fn denying(rule: &str) -> Value {
    json!({ "permissions": { "deny": [rule] } })
}

fn guarded_command(command: &str) -> Call {
    let mut guard = group("Bash", &[GUARD.into()]);
    guard["hooks"][0]["if"] = PUSH.into();
    Call {
        host: "gemini",
        settings: json!({ "hooks": { "PreToolUse": [guard] } }),
        tool: "run_shell_command",
        input: json!({ "command": command }),
        expected: "GUARD-RAN",
    }
}

fn chain_with_if(_: &Path, count: usize) -> Call {
    guarded_command(&("make all && ".repeat(count) + "git push origin"))
}

fn chain_with_rule(project: &Path, count: usize) -> Call {
    Call {
        settings: denying(PUSH),
        expected: PUSH,
        ..chain_with_if(project, count)
    }
}

fn nest_with_if(_: &Path, count: usize) -> Call {
    guarded_command(&("echo $(".repeat(count) + "git push origin" + &")".repeat(count)))
}

fn regexes(_: &Path, count: usize) -> Call {
    let groups = (0..count).map(|number| {
        let matcher = format!("^(Edit|Write)(Tool)?$|mcp__.*__(write|edit).*{number}");
        group(&matcher, &[GUARD.into()])
    });
    Call {
        host: "gemini",
        settings: json!({ "hooks": { "PreToolUse": Value::from_iter(groups) } }),
        tool: "write_file",
        input: json!({ "file_path": "a", "content": "b" }),
        expected: "GUARD-RAN",
    }
}

fn patch(_: &Path, count: usize) -> Call {
    let files = (1..count).map(|number| format!("*** Add File: src/{number}.rs\n+fn a() {{}}\n"));
    let files = Vec::from_iter(files).concat();
    let patch = format!("*** Begin Patch\n{files}*** Add File: a.pem\n+a\n*** End Patch");
    Call {
        host: "codex",
        settings: denying("Edit(*.pem)"),
        tool: "apply_patch",
        input: json!({ "command": patch }),
        expected: "Edit(*.pem)",
    }
}

fn reads(_: &Path, count: usize) -> Call {
    let commands = Vec::from_iter((1..count).map(|number| format!("cat src/{number}.rs; ")));
    Call {
        host: "codex",
        settings: denying("Read(.env)"),
        tool: "Bash",
        input: json!({ "command": commands.concat() + "cat .env" }),
        expected: "Read(.env)",
    }
}

fn search(project: &Path, count: usize) -> Call {
    for number in 0..count {
        let folder = project.join(format!("src/{}", number / 20));
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{number}.rs")), "").unwrap();
    }
    fs::write(project.join("src/a.pem"), "").unwrap();
    Call {
        host: "grok",
        settings: denying("Read(*.pem)"),
        tool: "grep",
        input: json!({ "pattern": "key" }),
        expected: "updatedInput",
    }
}

fn transcript(project: &Path, count: usize) -> Call {
    let text = "The tests pass. ".repeat(64);
    let lines = (0..count).map(|id| {
        let message = json!({ "id": id.to_string(), "type": "gemini", "content": text });
        format!("{message}\n")
    });
    fs::write(project.join(TRANSCRIPT), Vec::from_iter(lines).concat()).unwrap();
    guarded_command("git push origin")
}
