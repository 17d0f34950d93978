//! Entries in `cmd`, which Grok and Codex can take in place of PowerShell.

use super::{node, project};
use crate::codex::{self, CODEX};
use crate::sandbox::Host::Grok;
use crate::sandbox::{GROK, Output, Sandbox, is_refusal, text};
use serde_json::{Value, json};

const GUARD: &str = "if (fs.readFileSync(0, 'utf8').includes('push')) process.exit(2)";

fn migrated() -> Sandbox {
    let start = node("fs.writeFileSync('started', 'yes')", json!({}));
    let sandbox = project(&[
        ("PreToolUse", "Bash", node(GUARD, json!({}))),
        ("SessionStart", "", start),
    ]);
    sandbox.run("--to grok,codex --yes").exits(0);
    sandbox
}

fn send(sandbox: &Sandbox, file: &str, payload: &Value) -> Output {
    let tool = payload["tool_name"].as_str().unwrap_or_default();
    let entry = sandbox.entry(file, text(&payload["hook_event_name"]), tool);
    let mut cmd = sandbox.command(std::env::var_os("ComSpec").unwrap());
    cmd.args(["/C", &entry.unwrap()]);
    sandbox.finish(sandbox.start(&mut cmd, payload.to_string().as_bytes()))
}

/// What Grok's entry and Codex's make of a command.
fn before_shell(sandbox: &Sandbox, command: &str) -> [Output; 2] {
    let of_grok =
        sandbox.payload_before(Grok, "run_terminal_command", json!({ "command": command }));
    let of_codex = codex::payload(sandbox, "PreToolUse", codex::call("Bash", command));
    [
        send(sandbox, GROK, &of_grok),
        send(sandbox, CODEX, &of_codex),
    ]
}

#[test]
fn a_guard_decides() {
    let sandbox = migrated();
    for output in before_shell(&sandbox, "git push") {
        assert!(is_refusal(&output.exits(0).json()));
    }
    for output in before_shell(&sandbox, "git status") {
        assert_eq!(output.exits(0).json(), json!({}));
    }
}

#[test]
fn without_the_bridge_a_call_is_refused() {
    let mut sandbox = migrated();
    sandbox.env.push(("Path", String::new()));
    for output in before_shell(&sandbox, "git status") {
        // Codex heeds exit 2 only with a reason.
        assert!(output.exits(2).err.contains("hookmigrate"));
    }
}

#[test]
fn a_sessions_start_runs_its_hooks() {
    let sandbox = migrated();
    let start = sandbox.payload(Grok, "SessionStart", json!({ "source": "new" }));
    send(&sandbox, GROK, &start).exits(0);
    assert_eq!(sandbox.read("started"), "yes");
}
