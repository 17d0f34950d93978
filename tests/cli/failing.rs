//! When the bridge cannot do its job, or a hook misbehaves.

use crate::codex::CODEX;
use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};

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
        assert!(
            is_refusal(&refusal) && text(&refusal["reason"]).contains(cause),
            "{refusal}"
        );
        let mention = json!({ "content": r#""tool_name":"run_terminal_command""# });
        for answer in [
            sandbox.before(host, other_tool, mention),
            sandbox.stop(host, false),
            sandbox.after_shell(host, "ls", "", 0),
        ] {
            assert!(
                !is_refusal(&answer) && text(&answer["systemMessage"]).contains("hookmigrate"),
                "{answer}"
            );
        }
    }
}

fn is_alive(sandbox: &Sandbox, pid_file: &str) -> bool {
    let pid = sandbox.read(pid_file).trim().to_owned();
    assert!(pid.parse::<u32>().is_ok(), "no process id in {pid_file}");
    let processes = sandbox.shell("ps -A -o pid= -o stat=").exits(0).out;
    processes.lines().any(|line| {
        let mut columns = line.split_whitespace();
        columns.next() == Some(&pid) && !columns.any(|state| state.starts_with('Z'))
    })
}

#[test]
#[cfg_attr(
    windows,
    ignore = "under PowerShell, Grok's entry then refuses every tool"
)]
fn without_the_program_guards_hold() {
    let mut sandbox = guarded();
    sandbox.is_installed = false;
    assert_only_guarded_calls_are_refused(&sandbox, "Install it on PATH");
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
    sandbox.run("--to codex --yes").exits(0);
    let oversized = json!({ "content": "x".repeat(65 << 20) }).to_string();
    for input in [
        "",
        "not json",
        "[]",
        "{}",
        r#"{"cwd": "/", "hook_event_name": "BeforeTool"}"#,
        &oversized,
    ] {
        for (file, before, tool, stop) in [
            (GEMINI, "BeforeTool", "run_shell_command", "AfterAgent"),
            (GROK, "PreToolUse", "run_terminal_command", "Stop"),
            (CODEX, "PreToolUse", "Bash", "Stop"),
        ] {
            let answer = |event, tool| {
                let entry = sandbox.entry(file, event, tool).unwrap();
                sandbox.feed_entry(&entry, input).exits(0).json()
            };
            assert!(is_refusal(&answer(before, tool)), "{file}");
            assert!(input.contains(before) || !is_refusal(&answer(stop, "")));
        }
    }
}

#[cfg(target_os = "linux")]
#[test]
fn running_out_of_memory_never_passes_a_guard() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Write", hook(DENY))]);
    sandbox.run("--to gemini,codex --yes").exits(0);
    let content = "x".repeat(30 << 20);
    let input = json!({ "file_path": "a", "content": content });
    let write = sandbox.payload_before(Gemini, "write_file", input);
    let patch = format!("*** Begin Patch\n*** Add File: a\n+{content}\n*** End Patch");
    let patch = crate::codex::payload(
        &sandbox,
        "PreToolUse",
        crate::codex::call("apply_patch", &patch),
    );
    for (file, payload) in [(GEMINI, write), (CODEX, patch)] {
        let (event, tool) = (&payload["hook_event_name"], &payload["tool_name"]);
        let entry = sandbox.entry(file, text(event), text(tool)).unwrap();
        let payload = payload.to_string();
        // The steps are smaller than the content, so one limit falls between reading and copying it.
        let answers = [80, 95, 110, 125, 140].map(|megabytes| {
            let capped = format!("ulimit -v {}; {entry}", megabytes << 10);
            sandbox.feed(&capped, &payload).exits(0).json()
        });
        assert!(answers.iter().all(is_refusal), "{answers:?}");
        let mut reasons = answers.iter().map(|answer| text(&answer["reason"]));
        assert!(reasons.any(|it| it.contains("aborted")), "{answers:?}");
    }
}

#[test]
fn a_call_too_deep_for_a_guard_to_parse_never_passes_it() {
    let sandbox =
        Sandbox::migrated(&[("PreToolUse", "Bash|TodoWrite|mcp__notes__add", hook(RECORD))]);
    let input = |depth| {
        format!(
            r#"{{"command":"rm","x":{}{}}}"#,
            "[".repeat(depth),
            "]".repeat(depth)
        )
    };
    let from_gemini = |fields: Value, input: &str| {
        let entry = sandbox
            .entry(GEMINI, "BeforeTool", "run_shell_command")
            .unwrap();
        let payload = sandbox.payload(
            Gemini,
            "BeforeTool",
            merged(fields, json!({ "tool_input": "INPUT" })),
        );
        let payload = payload.to_string().replace(r#""INPUT""#, input);
        sandbox.feed_entry(&entry, &payload).json()
    };
    let from_groks_file = |input: &str| {
        sandbox.write("input.json", input);
        let call = json!({ "id": "c", "arguments": r#"{"tool_input_file":"input.json"}"# });
        sandbox.write(
            "~/grok/chat_history.jsonl",
            format!("{}\n", json!({ "type": "assistant", "tool_calls": [call] })),
        );
        sandbox.send(
            Grok,
            "PreToolUse",
            json!({ "toolName": "notes__add", "toolUseId": "c", "toolInputTruncated": true }),
        )
    };
    let mcp = json!({ "tool_name": "mcp_notes_add", "mcp_context": { "server_name": "notes", "tool_name": "add" } });
    for (input, is_refused) in [
        (input(64), false),
        (input(65), true),
        (input(100_000), true),
        (r#"{"x":[1e999]}"#.into(), true),
    ] {
        for answer in [from_gemini(mcp.clone(), &input), from_groks_file(&input)] {
            assert_eq!(
                answer["reason"]
                    .as_str()
                    .is_some_and(|reason| reason.contains("64 levels")),
                is_refused,
                "{answer}"
            );
        }
        assert_eq!(sandbox.seen().len(), if is_refused { 0 } else { 2 });
    }

    let with_renamed_items = input(300).replace(r#""x""#, r#""todos""#);
    assert!(is_refusal(&from_gemini(
        json!({ "tool_name": "write_todos" }),
        &with_renamed_items
    )));

    // A field that Claude's tool lacks is left out, of the host's payload too.
    assert!(!is_refusal(&from_gemini(
        json!({ "tool_name": "run_shell_command" }),
        &input(200)
    )));
    assert_eq!(sandbox.seen()[0]["tool_input"], json!({ "command": "rm" }));
}

#[test]
fn without_a_place_for_state_verdicts_stand_and_nothing_loops() {
    let sandbox =
        Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY)), ("Stop", "", hook(DENY))]);
    sandbox.write("~/.local/state", "not a folder");
    assert!(
        HOSTS
            .iter()
            .all(|host| sandbox.before_shell(*host, "ls")["reason"] == "refused")
    );
    assert!(is_refusal(&sandbox.stop(Gemini, false)) && !is_refusal(&sandbox.stop(Gemini, true)));
}

#[test]
fn a_session_id_is_never_a_path() {
    let sandbox = Sandbox::migrated(&[("Stop", "", hook(DENY))]);
    let before = sandbox.tree("");
    assert!(is_refusal(&sandbox.send(
        Gemini,
        "AfterAgent",
        json!({ "session_id": "../../../../../project/x\0" })
    )));
    assert!(sandbox.tree("") == before);
}

#[test]
fn a_misbehaving_hook_never_costs_anothers_denial() {
    let limited = |command| hook_with(command, json!({ "timeout": 0.3 }));
    let unruly = [
        limited("yes"),
        limited("yes >&2"),
        limited("trap '' TERM; sleep 60"),
        hook_with("sleep 5 &", json!({ "timeout": 10 })),
        hook("exec <&-"),
        hook("kill -SEGV $$"),
    ];
    let hooks: Vec<_> = unruly
        .into_iter()
        .chain([hook(DENY)])
        .map(|handler| ("PreToolUse", "Write", handler))
        .collect();
    let answer = Sandbox::migrated(&hooks).before(
        Gemini,
        "write_file",
        json!({ "file_path": "a", "content": "x".repeat(3 << 20) }),
    );
    assert_eq!(answer["reason"], "refused");
}

#[test]
fn more_hooks_than_run_at_once_all_run() {
    let hooks: Vec<_> = (0..150)
        .map(|number| ("Stop", "", hook(&format!("echo {number} >> log"))))
        .collect();
    let sandbox = Sandbox::migrated(&hooks);
    sandbox.stop(Grok, false);
    assert_eq!(sandbox.read("log").lines().count(), 150);
}

#[test]
#[cfg_attr(
    windows,
    ignore = "it looks for the child with `ps`; the tests for Windows have their own"
)]
fn a_timeout_ends_the_hooks_children() {
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "",
        hook_with(
            "(trap '' TERM; sleep 60) & echo $! > pid; wait",
            json!({ "timeout": 1 }),
        ),
    )]);
    assert!(text(&sandbox.before_shell(Gemini, "ls")["systemMessage"]).contains("timed out"));
    eventually("the child ends", || !is_alive(&sandbox, "pid"));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no signals")]
fn stopping_the_bridge_stops_its_hooks() {
    for signal in ["TERM", "KILL"] {
        let sandbox = Sandbox::migrated(&[(
            "Stop",
            "",
            hook("sleep 60 & echo $! > pid; sleep 0.3; touch ready; wait"),
        )]);
        let bridge = sandbox
            .start_entry(GEMINI, &sandbox.payload(Gemini, "AfterAgent", json!({})))
            .unwrap();
        eventually("the hook starts", || sandbox.exists("ready"));
        assert!(is_alive(&sandbox, "pid"));
        sandbox
            .shell(&format!("kill -{signal} {}", bridge.id()))
            .exits(0);
        sandbox.finish(bridge);
        eventually("the hook ends", || !is_alive(&sandbox, "pid"));
    }
}

#[test]
fn a_runaway_matcher_runs_its_guard_instead_of_hanging() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "^mcp__(?=(a+)+$)", hook(DENY))]);
    assert_eq!(
        sandbox.before(Grok, &format!("{}__x", "a".repeat(60)), json!({}))["reason"],
        "refused"
    );
}
