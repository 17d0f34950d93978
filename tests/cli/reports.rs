//! What people read: the table, the diff, the host's screen and the log.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};

#[test]
#[cfg_attr(
    windows,
    ignore = "on Windows a report also says that commands are not bash"
)]
fn one_table_after_the_diff_has_each_hook_and_each_reason_once() {
    let named = hook_with("true", json!({ "statusMessage": "Checking paths..." }));
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Bash", named),
        ("PostToolUse", "edit", hook("cargo fmt")),
        ("PostToolUse", "edit", hook("npm run lint")),
    ]);
    let output = sandbox.run("--to gemini,grok --dry-run").exits(0);
    let out = output
        .says("Hook Event Matcher Gemini CLI Grok Where")
        .says("Checking paths PreToolUse Bash same same .claude/settings.json:9")
        .says("cargo fmt PostToolUse edit dead [1] dead [1")
        .says("npm run lint PostToolUse edit dead [1] dead [1")
        .out;
    assert_eq!(out.matches("cargo fmt").count(), 1, "{out}");
    assert_eq!(out.matches("matches nothing").count(), 1, "{out}");
    assert!(out.rfind("\n+").unwrap() < out.find("Claude Code →").unwrap());
    sandbox.migrate().says("`hookmigrate verify`");
}

#[test]
fn only_a_command_is_long_in_the_examples_run() {
    let sandbox = Sandbox::new();
    sandbox.copy_in("examples/project");
    let output = sandbox.run("--to gemini,grok --dry-run").exits(0);
    for line in output.says(r#""description": "Runs this"#).out.lines() {
        let is_command = line
            .trim_start_matches(['+', ' '])
            .starts_with("\"command\"");
        assert!(is_command || line.chars().count() <= 160, "{line}");
    }
}

#[test]
fn entries_are_laid_out_as_the_files_own_are() {
    let own = settings(&[("BeforeTool", "glob", hook("./own.sh"))]);
    for (indent, newline) in [("  ", "\n"), ("\t", "\r\n"), ("    ", "\n")] {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
        let before = pretty(&own, indent, newline);
        sandbox.write(GEMINI, &before);
        sandbox.migrate();
        for (file, indent, newline) in [(GEMINI, indent, newline), (SHARED, "  ", "\n")] {
            let written = sandbox.read(file);
            let value = serde_json::from_str(&written).unwrap();
            pretty_assertions::assert_eq!(written, pretty(&value, indent, newline));
        }
        sandbox.run("undo --yes").exits(0);
        assert_eq!(sandbox.read(GEMINI), before);
    }
}

fn pretty(value: &Value, indent: &str, newline: &str) -> String {
    let text = format!("{value:#}\n");
    text.replace("  ", indent).replace('\n', newline)
}

#[test]
fn gemini_shows_which_hook_blocked_and_why() {
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook("true")),
        ("PreToolUse", "Bash", hook("./guard.sh --key hunter2")),
    ]);
    sandbox.write("guard.sh", "#!/bin/sh\nprintf 'no\\033way' >&2; exit 2");
    let answer = sandbox.before_shell(Gemini, "ls");
    assert_eq!(answer["systemMessage"], "Blocked by guard.sh: no way");
}

#[test]
fn gemini_hears_once_of_a_new_hook() {
    let old = ("PreToolUse", "Bash", hook("./old.sh"));
    let sandbox = Sandbox::migrated(std::slice::from_ref(&old));
    assert_eq!(sandbox.begin(Gemini), json!({}));
    let new = ("PreToolUse", "Bash", hook("./new.sh --key hunter2"));
    sandbox.write_json(SHARED, &settings(&[old, new]));
    let answer = sandbox.begin(Gemini);
    let message = text(&answer["systemMessage"]);
    assert!(message.contains("new.sh on PreToolUse (.claude/settings.json:"));
    assert!(!message.contains("old.sh") && !message.contains("hunter2"));
    assert_eq!(sandbox.begin(Gemini), json!({}));
}

#[test]
fn a_missing_bridge_says_how_to_install_it() {
    let mut sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    sandbox.is_installed = false;
    let texts = [
        sandbox.begin(Gemini)["systemMessage"].clone(),
        sandbox.before_shell(Gemini, "ls")["systemMessage"].clone(),
        sandbox.before_shell(Grok, "ls")["reason"].clone(),
    ];
    for said in &texts {
        assert!(text(said).contains("cargo install"), "{said}");
    }
}

#[test]
fn the_log_hides_idle_events_and_agrees_with_its_hooks() {
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook("false")),
        ("PostToolUse", "Bash", hook(DENY)),
    ]);
    sandbox.before_shell(Grok, "ls");
    sandbox.after_shell(Grok, "ls", "", 0);
    sandbox.before(Grok, "grep", json!({ "pattern": "x" }));
    let output = sandbox
        .run("log")
        .says("PreToolUse Bash failed failed false")
        .says("PostToolUse Bash blocked blocked echo")
        .says("1 event ran no hook");
    assert!(!output.out.contains("Grep"), "{}", output.out);
    sandbox.run("log --last 1").says("PostToolUse Bash blocked");
    sandbox.run("log --all").says("Grep no hook matched");
}
