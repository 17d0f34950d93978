//! When the bridge cannot do its job, or a hook misbehaves.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::json;

fn guarded() -> Sandbox {
    Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook("true")),
        ("Stop", "", hook("true")),
        ("PostToolUse", "", hook("true")),
    ])
}

fn assert_only_guarded_calls_are_refused(sandbox: &Sandbox, cause: &str) {
    for (host, other_tool) in [(Gemini, "invoke_agent"), (Grok, "write")] {
        let refusal = sandbox.before_shell(host, "ls");
        assert!(is_refusal(&refusal) && text(&refusal["reason"]).contains(cause), "{refusal}");
        let mention = json!({ "content": r#""tool_name":"run_terminal_command""# });
        for answer in [
            sandbox.before(host, other_tool, mention),
            sandbox.stop(host, false),
            sandbox.after_shell(host, "ls", "", 0),
        ] {
            assert!(!is_refusal(&answer) && text(&answer["systemMessage"]).contains("hookmigrate"), "{answer}");
        }
    }
}

fn is_alive(sandbox: &Sandbox, pid_file: &str) -> bool {
    sandbox.shell(&format!("ps -o stat= -p $(cat {pid_file}) | grep -qv Z")).code == 0
}

#[test]
fn without_the_program_guards_hold() {
    let mut sandbox = guarded();
    sandbox.is_installed = false;
    assert_only_guarded_calls_are_refused(&sandbox, "until hookmigrate is installed");
}

#[test]
fn with_unreadable_settings_guards_hold() {
    let sandbox = guarded();
    sandbox.write(SHARED, "{\n  oops");
    assert_only_guarded_calls_are_refused(&sandbox, "settings.json:2:3");
}

#[test]
fn a_payload_that_is_not_understood_never_passes_a_guard() {
    let sandbox = guarded();
    let oversized = json!({ "content": "x".repeat(65 << 20) }).to_string();
    let deep = format!("{{\"a\": {}{}}}", "[".repeat(100_000), "]".repeat(100_000));
    for input in ["", "not json", "[]", "{}", r#"{"cwd": "/", "hook_event_name": "BeforeTool"}"#, &oversized, &deep] {
        let answer = |event, tool| {
            let entry = sandbox.entry(GEMINI, event, tool).unwrap();
            sandbox.finish(sandbox.start(sandbox.command("sh").args(["-c", &entry]), input.as_bytes())).exits(0).json()
        };
        assert!(is_refusal(&answer("BeforeTool", "run_shell_command")));
        assert!(input.contains("BeforeTool") || !is_refusal(&answer("AfterAgent", "")));
    }
}

#[test]
fn without_a_place_for_state_verdicts_stand_and_nothing_loops() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY)), ("Stop", "", hook(DENY))]);
    sandbox.write("~/.local/state", "not a folder");
    assert!(HOSTS.iter().all(|host| sandbox.before_shell(*host, "ls")["reason"] == "refused"));
    assert!(is_refusal(&sandbox.stop(Gemini, false)) && !is_refusal(&sandbox.stop(Gemini, true)));
}

#[test]
fn a_session_id_is_never_a_path() {
    let sandbox = Sandbox::migrated(&[("Stop", "", hook(DENY))]);
    let before = sandbox.tree("");
    assert!(is_refusal(&sandbox.send(Gemini, "AfterAgent", json!({ "session_id": "../../../../../project/x\0" }))));
    assert!(sandbox.tree("") == before);
}

#[test]
fn a_misbehaving_hook_never_costs_anothers_denial() {
    let limited = |command| hook_with(command, json!({ "timeout": 0.3 }));
    let unruly = [
        limited("yes"),
        limited("yes >&2"),
        limited("trap '' TERM; sleep 60"),
        hook("sleep 5 &"),
        hook("exec <&-"),
        hook("kill -SEGV $$"),
    ];
    let hooks: Vec<_> =
        unruly.into_iter().chain([hook(DENY)]).map(|handler| ("PreToolUse", "Write", handler)).collect();
    let answer = Sandbox::migrated(&hooks).before(
        Gemini,
        "write_file",
        json!({ "file_path": "a", "content": "x".repeat(3 << 20) }),
    );
    assert_eq!(answer["reason"], "refused");
}

#[test]
fn more_hooks_than_run_at_once_all_run() {
    let hooks: Vec<_> = (0..150).map(|number| ("Stop", "", hook(&format!("echo {number} >> log")))).collect();
    let sandbox = Sandbox::migrated(&hooks);
    sandbox.stop(Grok, false);
    assert_eq!(sandbox.read("log").lines().count(), 150);
}

#[test]
fn a_timeout_ends_the_hooks_children() {
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "",
        hook_with("(trap '' TERM; sleep 60) & echo $! > pid; wait", json!({ "timeout": 1 })),
    )]);
    assert!(text(&sandbox.before_shell(Gemini, "ls")["systemMessage"]).contains("timed out"));
    eventually("the child ends", || !is_alive(&sandbox, "pid"));
}

#[test]
fn stopping_the_bridge_stops_its_hooks() {
    for signal in ["TERM", "KILL"] {
        let sandbox =
            Sandbox::migrated(&[("Stop", "", hook("sleep 60 & echo $! > pid; sleep 0.3; touch ready; wait"))]);
        let bridge = sandbox.start_entry(GEMINI, &sandbox.payload(Gemini, "AfterAgent", json!({}))).unwrap();
        eventually("the hook starts", || sandbox.exists("ready"));
        assert!(is_alive(&sandbox, "pid"));
        sandbox.shell(&format!("kill -{signal} {}", bridge.id())).exits(0);
        sandbox.finish(bridge);
        eventually("the hook ends", || !is_alive(&sandbox, "pid"));
    }
}

#[test]
fn a_runaway_matcher_runs_its_guard_instead_of_hanging() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "^mcp__(a+)+$", hook(DENY))]);
    assert_eq!(sandbox.before(Grok, &format!("{}__x", "a".repeat(60)), json!({}))["reason"], "refused");
}
