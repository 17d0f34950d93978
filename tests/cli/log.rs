use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};
use std::io::{BufRead, BufReader};
use std::path::PathBuf;

fn log_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    sandbox
        .tree("~/.local/state/hookmigrate/logs")
        .into_iter()
        .filter_map(|(path, bytes)| bytes.and(Some(path)))
        .collect()
}

#[test]
fn the_log_tells_what_ran_and_what_never_has() {
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook("./guard.sh")),
        ("Stop", "", hook("./gate.sh")),
    ]);
    sandbox.write("guard.sh", "#!/bin/sh\nexit 2");
    sandbox.run("log").exits(0).says("No calls yet");
    sandbox.before_shell(Gemini, "ls");
    sandbox.before(Grok, "grep", json!({ "pattern": "x" }));
    let output = sandbox
        .run("log --all")
        .exits(0)
        .says("gemini PreToolUse Bash blocked blocked guard.sh (.claude/settings.json:9) exit 2");
    let output = output
        .says("grok PreToolUse Grep no hook matched")
        .says("never run: gemini Stop gate.sh");
    assert!(!output.out.contains("gemini  PreToolUse  guard.sh"));
}

#[test]
fn the_log_is_private_and_holds_no_secret() {
    let commands = [
        "TOKEN=SECRET ./a.sh --key SECRET",
        "K=$(echo SECRET) true",
        "true https://example.com/SECRET.js",
        "echo SECRET; echo SECRET >&2; exit 2",
    ];
    // Under Wine a subshell can hang, and would then take the default ten minutes.
    let hooks = commands.map(|command| hook_with(command, json!({ "timeout": 20 })));
    let sandbox = Sandbox::migrated(&hooks.map(|handler| ("PreToolUse", "", handler)));
    sandbox.before_shell(Gemini, "echo SECRET");
    let file = &log_files(&sandbox)[0];
    let line = std::fs::read_to_string(file).unwrap();
    assert!(!line.contains("SECRET"), "{line}");
    assert_eq!(
        serde_json::from_str::<Value>(&line).unwrap()["hooks"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    #[cfg(unix)]
    assert_eq!(crate::system::mode(file) & 0o077, 0);
}

#[test]
fn the_log_is_bounded_and_still_knows_what_ran() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    sandbox.before_shell(Grok, "ls");
    let current = log_files(&sandbox).remove(0);
    for _ in 0..4 {
        let full = std::fs::read_to_string(&current).unwrap_or_default() + &"\n".repeat(1 << 20);
        std::fs::write(&current, full).unwrap();
        sandbox.before(Grok, "grep", json!({}));
    }
    assert!(
        log_files(&sandbox)
            .iter()
            .map(|file| file.metadata().unwrap().len())
            .sum::<u64>()
            < 3 << 20
    );
    let output = sandbox.run("log").says("never run: gemini PreToolUse").out;
    assert!(
        !output.contains("Bash") && !output.contains("  grok    PreToolUse  true"),
        "{output}"
    );
}

#[test]
fn follow_prints_calls_as_they_come() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.before_shell(Gemini, "ls");
    let mut follower = sandbox.start(
        sandbox
            .command(PROGRAM)
            .args(["log", "--follow", "--format", "json"]),
        b"",
    );
    let mut hosts = BufReader::new(follower.stdout.take().unwrap())
        .lines()
        .map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap()["host"].clone());
    assert_eq!(hosts.next().unwrap(), "gemini");
    sandbox.before_shell(Grok, "ls");
    assert_eq!(hosts.next().unwrap(), "grok");
    follower.kill().and_then(|()| follower.wait()).unwrap();
}
