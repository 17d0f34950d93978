//! The bridge starts only where a hook needs it, and nothing is lost for that.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::{GEMINI, GROK, LOCAL, Sandbox, context, hook, says, settings, specific, text};
use serde_json::{Value, json};
use std::time::Duration;

const SHELL: &str = "run_shell_command";
const HISTORY: &str = "~/grok/chat_history.jsonl";

fn note() -> Value {
    says(specific(
        "PreToolUse",
        json!({ "additionalContext": "NOTE" }),
    ))
}

fn with_script(event: &str, name: &str, code: &str) -> Sandbox {
    let start = if name.contains(".py") {
        "python3"
    } else {
        "sh"
    };
    let sandbox = Sandbox::with(&[(event, "", hook(&format!("{start} {name}")))]);
    sandbox.write(name, code);
    sandbox.migrate();
    sandbox
}

#[test]
fn on_gemini_only_a_guard_that_may_give_context_has_an_entry_after_the_call() {
    for (name, code, is_needed) in [
        ("a.sh", "if grep -q rm; then echo no >&2; exit 2; fi", false),
        ("a.sh", r#"echo '{"decision":"block"}'"#, false),
        ("a.sh", r#"jq -n --arg a "$1" '{reason: $a}'"#, false),
        (
            "a.py",
            "import json, sys\nprint(json.dumps({'decision': 'block'}))",
            false,
        ),
        ("a.sh", r#"echo '{"additionalContext":"a"}'"#, true),
        ("a.sh", r#"echo '{"continue": false}'"#, true),
        ("a.sh", "cat notes.json", true),
        ("a.sh", r#"echo "$(cat notes.json)""#, true),
        (
            "a.sh",
            r#"jq -n --argjson a "$1" '{hookSpecificOutput: $a}'"#,
            true,
        ),
        ("a.sh", "npx some-guard", true),
        ("a.sh", ". ./library.sh", true),
        ("a.py", "import sys, hook_kit\nhook_kit.run()", true),
        ("a.py", "print(open('notes.json').read())", true),
        ("a.py", "out['continue'] = False", true),
        ("a.py", "print(os.environ['ANSWER'])", true),
        ("a.py", "print(a)", true),
        ("a.py", "print(reason, file=sys.stderr)", false),
        ("a.sh", r#"jq -n --arg a "$1" '{($a): false}'"#, true),
        ("~/a.sh", "exit 2", true),
    ] {
        let sandbox = with_script("PreToolUse", name, code);
        let entry = sandbox.entry(GEMINI, "AfterTool", SHELL);
        assert_eq!(entry.is_some(), is_needed, "{code}");
    }
}

#[test]
fn on_gemini_only_a_start_that_may_set_variables_has_an_entry_before_commands() {
    for (code, is_needed) in [
        ("git status; cat NOTES.md", false),
        (r#"echo A=1 >> "$CLAUDE_ENV_FILE""#, true),
        ("some-tool session-start", true),
    ] {
        let sandbox = with_script("SessionStart", "a.sh", code);
        let entry = sandbox.entry(GEMINI, "BeforeTool", SHELL);
        assert_eq!(entry.is_some(), is_needed, "{code}");
    }
}

#[test]
fn a_script_that_comes_to_need_an_entry_is_announced() {
    let sandbox = with_script("PreToolUse", "a.sh", "exit 0");
    assert_eq!(sandbox.begin(Gemini), json!({}));
    sandbox.write("a.sh", "cat notes.json");
    assert!(text(&sandbox.begin(Gemini)["systemMessage"]).contains("cannot run fully"));
    sandbox.run("--to gemini --check").exits(1);
}

#[test]
fn without_its_entry_after_the_call_a_guard_still_ends_the_turn() {
    let halt = r#"echo '{"continue": false, "stopReason": "spent"}'"#;
    let sandbox = with_script("PreToolUse", "a.sh", "exit 0");
    sandbox.begin(Gemini);
    sandbox.write("a.sh", halt);
    assert_eq!(
        sandbox.before_shell(Gemini, "ls"),
        json!({ "continue": false, "stopReason": "spent" })
    );
    sandbox.write("a.sh", text(&note()["command"]));
    let answer = sandbox.before_shell(Gemini, "ls");
    assert!(text(&answer["systemMessage"]).contains("hookmigrate --to gemini"));

    // With the entry the call runs first, as in Claude Code.
    let sandbox = with_script("PreToolUse", "a.sh", halt);
    assert_eq!(sandbox.before_shell(Gemini, "ls"), json!({}));
    assert_eq!(sandbox.after_shell(Gemini, "ls", "", 0)["continue"], false);
}

#[test]
fn a_test_says_when_a_hook_has_no_entry() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    let later = settings(&[("PreToolUse", "Write", hook("exit 2"))]);
    sandbox.write_json(LOCAL, &later);
    sandbox
        .run("test Write file_path=a content=b --on gemini")
        .says("Gemini CLI allowed")
        .says("it ran none of these hooks; see `hookmigrate --to gemini`");
}

#[test]
fn groks_entries_after_a_call_take_only_the_tools_of_hooks() {
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Read", note()),
        ("PostToolUse", "Write", hook("true")),
    ]);
    for event in ["PostToolUse", "PostToolUseFailure"] {
        assert!(sandbox.entry(GROK, event, "write").is_some());
        assert!(sandbox.entry(GROK, event, "read_file").is_none());
    }
    assert!(sandbox.entry(GROK, "PreToolUse", "list_dir").is_some());
}

#[test]
fn on_grok_a_later_hook_without_its_entry_is_announced() {
    // The local file brings spare entries, so both kinds of project are covered.
    for has_local_file in [false, true] {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("true"))]);
        if has_local_file {
            sandbox.write_json(LOCAL, &settings(&[("PostToolUse", "Read", hook("true"))]));
        }
        sandbox.migrate();
        assert_eq!(sandbox.begin(Grok), json!({}));

        let file = ".claude/settings.json";
        let mut shared: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
        shared["hooks"]["PostToolUse"] = json!([{ "matcher": "Bash", "hooks": [hook("true")] }]);
        sandbox.write_json(file, &shared);
        sandbox.begin(Grok);
        let message = sandbox.prompt(Grok, "go")["systemMessage"].to_string();
        assert!(
            message.contains("PostToolUse hook at .claude/settings.json"),
            "{message}"
        );
    }
}

#[test]
fn context_that_grok_dropped_with_a_refused_call_is_sent_again() {
    let call = json!({ "type": "assistant", "tool_calls": [{ "id": "call_1" }] });
    let reminder =
        json!({ "type": "user", "content": "…:\nSTART", "synthetic_reason": "reminder" });
    let next = json!({ "type": "assistant", "tool_calls": [{ "id": "call_2" }] });
    for (history, expected) in [
        (format!("{call}\n{next}\n"), "START"),
        (format!("{call}\n{reminder}\n{next}\n"), ""),
        (format!("{call}\n"), ""),
    ] {
        let sandbox = Sandbox::migrated(&[("SessionStart", "", hook("echo START"))]);
        sandbox.begin(Grok);
        assert_eq!(context(&sandbox.before_shell(Grok, "ls")), "START");
        sandbox.write(HISTORY, &history);
        assert_eq!(
            context(&sandbox.before_shell(Grok, "ls")),
            expected,
            "{history}"
        );
    }
}

#[test]
fn dropped_context_goes_with_the_next_call_though_groks_history_lags() {
    let sandbox = Sandbox::migrated(&[("SessionStart", "", hook("echo START"))]);
    sandbox.begin(Grok);
    assert_eq!(context(&sandbox.before_shell(Grok, "ls")), "START");
    let refused = json!({ "type": "assistant", "tool_calls": [{ "id": "call_1" }] });
    sandbox.write(HISTORY, format!("{refused}\n"));

    let fields = json!({
        "toolName": "run_terminal_command", "toolUseId": "call_2", "toolInput": { "command": "ls" },
    });
    let child = sandbox.start_entry(GROK, &sandbox.payload(Grok, "PreToolUse", fields));
    std::thread::sleep(Duration::from_millis(100));
    let next = json!({ "type": "assistant", "tool_calls": [{ "id": "call_2" }] });
    sandbox.write(HISTORY, format!("{refused}\n{next}\n"));
    sandbox.finish(child.unwrap()).exits(0).says("START");
}

#[test]
fn a_start_that_grok_sends_late_keeps_the_context_of_the_first_prompt() {
    let sandbox = Sandbox::migrated(&[("UserPromptSubmit", "", hook("echo PROMPT"))]);
    sandbox.prompt(Grok, "go");
    sandbox.begin(Grok);
    assert_eq!(context(&sandbox.before_shell(Grok, "ls")), "PROMPT");
}

#[test]
#[cfg_attr(windows, ignore = "Git Bash starts every hook")]
fn a_plain_script_fares_as_it_would_in_the_shell() {
    let command = r#""$CLAUDE_PROJECT_DIR"/guard first"#;
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(command))]);
    let message = sandbox.before_shell(Gemini, "ls")["systemMessage"].to_string();
    assert!(message.contains("guard: "), "{message}");
    for first_line in ["#!/bin/sh", "# no interpreter"] {
        sandbox.write("guard", format!("{first_line}\necho $1 >&2; exit 2"));
        sandbox.chmod("guard", 0o755);
        assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "first");
    }
}
