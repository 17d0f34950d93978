//! How a hook's tree of processes ends, and what may outlive a call.

use super::{guarded_by, node};
use crate::sandbox::Host::Gemini;
use crate::sandbox::{GEMINI, Sandbox, eventually, is_refusal};
use serde_json::{Value, json};
use std::fs::File;
use std::os::windows::fs::OpenOptionsExt;
use std::process::Child;

/// Starts a grandchild that keeps the file `held` open until there is a file `end`. Node would
/// end a child with its parent, unless it is detached.
const SPAWN: &str = r"
const fs = require('fs');
require('child_process').spawn(process.execPath, ['-e', `
  const fs = require('fs');
  fs.openSync('held', 'w');
  fs.writeFileSync('started', '');
  setInterval(() => fs.existsSync('end') && process.exit(), 50);
  setTimeout(process.exit, 120000);
`], { detached: true, stdio: 'ignore' }).unref();
";
const HANG: &str = "setTimeout(() => {}, 120000);";

fn grandchild_runs(sandbox: &Sandbox) -> bool {
    assert!(sandbox.exists("started"), "the grandchild never started");
    let mut alone = File::options();
    let opened = alone.read(true).share_mode(0).open(sandbox.path("held"));
    opened.is_err()
}

fn call(sandbox: &Sandbox) -> Value {
    let fields = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "ls" } });
    sandbox.payload(Gemini, "BeforeTool", fields)
}

fn assert_tree_ends_with(sandbox: &Sandbox, mut process: Child) {
    eventually("the grandchild starts", || sandbox.exists("started"));
    assert!(grandchild_runs(sandbox));
    process.kill().unwrap();
    process.wait().unwrap();
    eventually("the grandchild ends", || !grandchild_runs(sandbox));
}

#[test]
fn a_timeout_ends_the_hooks_grandchild() {
    let sandbox = guarded_by(node(&[SPAWN, HANG].concat(), json!({ "timeout": 20 })));
    let answer = sandbox.before_shell(Gemini, "ls");
    assert!(answer.to_string().contains("timed out"), "{answer}");
    eventually("the grandchild ends", || !grandchild_runs(&sandbox));
}

#[test]
fn a_killed_bridge_takes_the_hooks_grandchild_along() {
    let sandbox = guarded_by(node(&[SPAWN, HANG].concat(), json!({})));
    let bridge = sandbox.start_entry(GEMINI, &call(&sandbox)).unwrap();
    assert_tree_ends_with(&sandbox, bridge);
}

#[test]
fn so_does_the_end_of_the_entrys_powershell() {
    let sandbox = guarded_by(node(&[SPAWN, HANG].concat(), json!({})));
    let entry = sandbox.entry(GEMINI, "BeforeTool", "run_shell_command");
    let mut shell = sandbox.in_host_shell(&entry.unwrap());
    let shell = sandbox.start(&mut shell, call(&sandbox).to_string().as_bytes());
    assert_tree_ends_with(&sandbox, shell);
}

/// Through PowerShell, and to the end of its output, for which a host waits.
fn call_as_host(sandbox: &Sandbox) {
    let entry = sandbox.entry(GEMINI, "BeforeTool", "run_shell_command");
    let mut shell = sandbox.in_host_shell(&entry.unwrap());
    let shell = sandbox.start(&mut shell, call(sandbox).to_string().as_bytes());
    assert!(!is_refusal(&sandbox.finish(shell).exits(0).json()));
}

#[test]
fn what_a_hook_leaves_running_goes_on_and_does_not_hold_the_call() {
    for extra in [json!({}), json!({ "async": true })] {
        let sandbox = guarded_by(node(SPAWN, extra));
        call_as_host(&sandbox);
        eventually("the grandchild starts", || sandbox.exists("started"));
        assert!(grandchild_runs(&sandbox));
        sandbox.write("end", "");
        eventually("the grandchild ends", || !grandchild_runs(&sandbox));
    }
}

#[test]
fn a_hook_in_the_background_can_still_read_a_large_input_and_print() {
    let script = r#"
        const fs = require('fs');
        console.log('{"async": true}');
        const timer = setInterval(() => {
          if (!fs.existsSync('go')) return;
          clearInterval(timer);
          const size = JSON.parse(fs.readFileSync(0)).tool_input.command.length;
          for (const stream of [1, 2]) fs.writeSync(stream, 'x'.repeat(200000));
          fs.writeFileSync('size', String(size));
        }, 50);"#;
    let sandbox = guarded_by(node(script, json!({})));
    assert!(!sandbox.blocks(Gemini, &"x".repeat(300_000)));
    sandbox.write("go", "");
    eventually("the hook finishes", || sandbox.read("size") == "300000");
}

#[test]
fn a_long_answer_arrives_whole() {
    let script =
        "console.log(JSON.stringify({ pad: 'x'.repeat(900000), decision: 'block', reason: 'é' }))";
    let answer = guarded_by(node(script, json!({}))).before_shell(Gemini, "ls");
    assert_eq!(answer["reason"], "é");
}

#[test]
fn calls_at_once_all_get_their_verdict_and_their_line_in_the_log() {
    let sandbox = guarded_by(node("process.exit(2)", json!({})));
    let calls = [(); 6].map(|()| sandbox.start_entry(GEMINI, &call(&sandbox)).unwrap());
    for bridge in calls {
        let answer = sandbox.finish(bridge).json();
        assert!(answer.to_string().contains("gave no reason"), "{answer}");
    }
    let log = sandbox.run("log").exits(0).out;
    assert_eq!(log.matches("PreToolUse Bash").count(), 6, "{log}");
}
