//! `hookmigrate test`.

use crate::sandbox::*;
use serde_json::json;

#[test]
fn it_shows_a_dead_guard_before_a_migration_and_a_live_one_after() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("./guard.sh"))]);
    sandbox.write(
        "guard.sh",
        "#!/bin/sh\ngrep -q '\"tool_name\":\"Bash\".*touch' && echo 'Not that.' >&2 && exit 2\nexit 0",
    );
    let line = "test Bash command='touch made' --on gemini,grok --expect blocked";
    sandbox
        .run(line)
        .exits(1)
        .says("Claude Code blocked")
        .says("Gemini CLI allowed")
        .says("Not as expected: Gemini CLI, Grok.");
    sandbox.migrate();
    let output = sandbox.run(line).exits(0);
    assert_eq!(
        output
            .out
            .matches("guard.sh (.claude/settings.json:9)  Not that.")
            .count(),
        3,
        "{}",
        output.out
    );
    sandbox
        .run("test Bash command=ls --expect allowed")
        .exits(0)
        .says("no hook objected");
    assert!(!sandbox.exists("made") && !sandbox.exists("~/.local/state"));
}

#[test]
fn it_tells_a_guard_that_failed_from_one_that_allowed() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("./gone.sh"))]);
    let output = sandbox.run("test Bash command=ls").exits(0);
    assert_eq!(
        output.out.matches("status 127").count(),
        3,
        "{}",
        output.out
    );
}

#[test]
fn it_reports_questions_rewrites_and_other_events() {
    let answering = |fields| says(specific("PreToolUse", fields));
    let sandbox = Sandbox::migrated(&[
        (
            "PreToolUse",
            "Read",
            answering(json!({ "permissionDecision": "ask" })),
        ),
        (
            "PreToolUse",
            "Bash",
            answering(json!({ "updatedInput": { "command": "true" } })),
        ),
        (
            "PreToolUse",
            "mcp__github__.*|Skill",
            hook("grep -q '\"number\":12\\|deploy' && exit 2"),
        ),
        ("UserPromptSubmit", "", hook("grep -q password && exit 2")),
        ("SubagentStop", "", hook(DENY)),
    ]);
    for (words, verdict) in [
        ("Read file_path=a", "asked"),
        ("Bash command=ls", "rewritten"),
        ("mcp__github__merge number:=12", "blocked"),
        ("--event UserPromptSubmit prompt='my password'", "blocked"),
        ("--event SubagentStop", "blocked"),
    ] {
        assert_eq!(
            sandbox
                .run(&format!("test {words} --expect {verdict}"))
                .exits(0)
                .out
                .matches(&format!(" {verdict} "))
                .count(),
            3
        );
    }
    sandbox
        .run("test Skill skill=deploy --expect blocked")
        .exits(0)
        .says("Grok n/a");
    sandbox
        .run("test bash command=ls")
        .exits(2)
        .says("Write `Bash`");
}

#[test]
fn each_host_reads_its_own_hooks_by_its_own_rules() {
    let sandbox = Sandbox::new();
    for (command, in_gemini, in_grok) in [
        ("exit 2", "allowed", "blocked"),
        ("echo no; exit 3", "blocked", "allowed"),
        ("echo $UNSET; echo no; exit 2", "blocked", "allowed"),
    ] {
        sandbox.write_json(GEMINI, &settings(&[("BeforeTool", "shell", hook(command))]));
        sandbox.write_json(
            ".grok/hooks/own.json",
            &settings(&[("PreToolUse", "Bash", hook(command))]),
        );
        sandbox
            .run("test Bash command=ls")
            .exits(0)
            .says(&format!("Gemini CLI {in_gemini}"))
            .says(&format!("Grok {in_grok}"));
    }
    sandbox.write("~/.gemini/trustedFolders.json", "{}");
    sandbox
        .run("test Bash command=ls")
        .says("Gemini CLI allowed")
        .says("does not trust this folder");
}
