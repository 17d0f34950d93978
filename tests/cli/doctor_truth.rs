//! `doctor`, `test` and the report say what would really happen, from where they are run.

use crate::sandbox::*;
use serde_json::{Value, json};

const COMMIT: &str =
    "git init -q . && git add -A && git -c user.name=a -c user.email=a@a.test commit -qm a";

/// The report's row for the only hook, on this host.
fn row(sandbox: &Sandbox, flags: &str) -> Value {
    let plan = sandbox.run(&format!("--to {flags} --dry-run --format json"));
    find_row(&plan.json()).unwrap().clone()
}

fn find_row(value: &Value) -> Option<&Value> {
    match value {
        Value::Object(fields) if fields.contains_key("outcome") => Some(value),
        Value::Object(fields) => fields.values().find_map(find_row),
        Value::Array(items) => items.iter().find_map(find_row),
        _ => None,
    }
}

#[test]
fn in_a_subfolder_only_grok_has_the_projects_hooks() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write("src/keep", "");
    for line in ["cd src && hookmigrate doctor", "hookmigrate doctor src"] {
        let output = sandbox
            .shell(line)
            .exits(1)
            .says("Started in src, Claude Code does not load this file")
            .says("Started in src, Gemini CLI does not load this file")
            .says("Live in Grok");
        assert_eq!(output.out.matches("Live in").count(), 1, "{}", output.out);
    }
    sandbox
        .shell("cd src && hookmigrate test Bash command=ls --expect blocked")
        .exits(1)
        .says("started in src")
        .says("Not as expected: Claude Code, Gemini CLI.");
    sandbox.run("doctor").exits(0);
}

#[test]
fn the_local_file_reaches_a_subfolder() {
    let sandbox = Sandbox::new();
    let hooks = settings(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write_json(".claude/settings.local.json", &hooks);
    sandbox.write("src/keep", "");
    sandbox
        .run("doctor src")
        .exits(0)
        .says("Live in Claude Code");
    sandbox
        .run("test Bash command=ls --project src --expect blocked")
        .exits(0);
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_worktree_lacks_what_git_ignores() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(".gitignore", ".gemini\n");
    sandbox
        .shell(&format!("{COMMIT} && git worktree add -q ../tree"))
        .exits(0);
    sandbox
        .run("doctor ../tree")
        .exits(1)
        .says("warning[worktree-lacks-settings]")
        .says("Gemini CLI runs none of its hooks here");
    sandbox
        .run("test Bash command=ls --project ../tree --expect blocked")
        .exits(1)
        .says("Not as expected: Gemini CLI.");
    sandbox.shell("cp -R .gemini ../tree").exits(0);
    sandbox.run("doctor ../tree").exits(0);
}

#[test]
fn a_package_is_not_told_to_make_a_repository() {
    let sandbox = Sandbox::new();
    let hooks = settings(&[("Stop", "", hook("true"))]);
    sandbox.write_json("api/.claude/settings.json", &hooks);
    sandbox.write("~/.grok/hooks/keep", "");
    let output = sandbox.run("doctor api").says("hookmigrate --to grok");
    assert!(!output.out.contains("git init"), "{}", output.out);
}

#[test]
fn test_tells_of_a_denial_that_did_not_count() {
    for (command, cause) in [
        (
            r#"echo checking; echo '{"decision": "block"}'"#,
            "text before or after the JSON",
        ),
        (
            r#"echo '{"permissionDecision": "deny"}'"#,
            "not in the form",
        ),
    ] {
        let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(command))]);
        let output = sandbox
            .run("test Bash command=ls --expect allowed")
            .exits(0);
        assert_eq!(output.out.matches(cause).count(), 3, "{}", output.out);
    }
}

#[test]
fn test_shows_a_system_message() {
    for answer in [
        json!({ "systemMessage": "Mind the gap." }),
        json!({ "systemMessage": "Mind the gap.", "decision": "block", "reason": "Refused." }),
    ] {
        let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", says(answer))]);
        let output = sandbox.run("test Bash command=ls --on gemini").exits(0);
        assert_eq!(
            output.out.matches("Mind the gap.").count(),
            2,
            "{}",
            output.out
        );
    }
}

#[test]
fn a_hook_that_stands_down_on_grok_differs_there() {
    let command = r#"[ -n "$GROK_HOOK_EVENT" ] && exit 0; exit 2"#;
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(command))]);
    assert_eq!(row(&sandbox, "grok")["outcome"], "differs");
    assert_eq!(row(&sandbox, "gemini")["outcome"], SAME_IF_BASH);
    sandbox
        .run("test Bash command=ls --expect blocked")
        .says("Not as expected: Grok.");
}

#[test]
fn groks_policy_stops_the_bridge_too() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(
        "~/.grok/requirements.toml",
        "allow_managed_hooks_only = true",
    );
    sandbox.write("~/.grok/config.toml", "folder_trust.enabled = false");
    sandbox
        .run("test Bash command=ls --expect blocked")
        .says("turned off in ~/.grok/requirements.toml")
        .says("Not as expected: Grok.");
    sandbox
        .run("--to grok --dry-run")
        .says("allow_managed_hooks_only")
        .says("1 hook: 1 unsupported");
    sandbox.run("--to grok --check").exits(0);
    sandbox.write_json(LOCAL, &json!({ "permissions": { "deny": ["Bash(rm *)"] } }));
    sandbox
        .run("--to grok --yes --strict")
        .exits(1)
        .says("1 rule: 1 unsupported");
}

#[test]
fn a_hook_that_cannot_fire_is_not_the_same() {
    let with_rule = |rule| hook_with(DENY, json!({ "if": rule }));
    for (matcher, handler, outcome) in [
        ("Bash\u{a0}", hook(DENY), "dead"),
        ("Bash\u{a0}?", hook(DENY), SAME_IF_BASH),
        ("WebFetch", with_rule("WebFetch(domain:a.test)"), "dead"),
        ("Bash", with_rule("Bash(rm *)"), SAME_IF_BASH),
        ("Bash", hook("./gone.sh"), "differs"),
    ] {
        let sandbox = Sandbox::with(&[("PreToolUse", matcher, handler)]);
        assert_eq!(row(&sandbox, "gemini")["outcome"], outcome, "{matcher}");
    }
}

#[test]
fn a_start_hook_differs_only_if_it_may_print() {
    for (command, outcome) in [
        ("mkdir -p logs && date >> logs/starts", "same"),
        ("./quiet.sh", "same"),
        ("python3 quiet.py", "same"),
        ("git status && date >> starts", "differs"),
        ("python3 loud.py", "differs"),
        ("make", "differs"),
    ] {
        let sandbox = Sandbox::with(&[("SessionStart", "startup", hook(command))]);
        sandbox.write("quiet.sh", "#!/bin/sh\necho started >&2\ntouch seen\n");
        sandbox.write("quiet.py", "open('seen', 'w')\n");
        sandbox.write("loud.py", "print('context')\n");
        assert_eq!(row(&sandbox, "grok")["outcome"], outcome, "{command}");
    }
}

#[test]
fn only_a_hook_that_can_block_is_a_lost_guard() {
    for (command, is_guard) in [
        ("jq -r .tool_input.command >> log", false),
        ("python3 log.py", false),
        ("python3 guard.py", true),
        ("make check", true),
        (DENY, true),
    ] {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(command))]);
        sandbox.write("log.py", "import sys\nprint('seen')\nsys.exit(0)\n");
        sandbox.write("guard.py", "import sys\nsys.exit(0 if fine() else 2)\n");
        std::fs::remove_dir(sandbox.path(".git")).unwrap();
        let row = row(&sandbox, "grok");
        assert_eq!(row["outcome"], "unsupported");
        assert_eq!(
            row.to_string().contains("guard-lost"),
            is_guard,
            "{command}"
        );
    }
}

#[test]
fn nobody_is_told_to_let_through_a_variable_that_is_never_set() {
    let sandbox = Sandbox::with(&[("Stop", "", hook("echo $FILE_PATH $TEAM_NAME"))]);
    let output = sandbox.run("--to gemini --dry-run").says("TEAM_NAME");
    assert!(!output.out.contains("FILE_PATH"), "{}", output.out);
}

#[test]
fn the_fix_for_a_list_of_hooks_names_an_event() {
    let sandbox = Sandbox::new();
    sandbox.write_json(SHARED, &json!({ "hooks": [hook("true")] }));
    sandbox
        .run("doctor")
        .exits(1)
        .says(r#""hooks": {"PreToolUse": ["#);
}

#[test]
fn a_repeated_finding_is_printed_once() {
    let slow = hook_with("true", json!({ "timeout": 5000 }));
    let sandbox = Sandbox::with(&[("Stop", "", slow.clone()), ("SessionStart", "", slow)]);
    let output = sandbox
        .run("doctor")
        .says("warning[timeout-in-milliseconds] 2 places at: .claude/settings.json:")
        .says("2 warnings");
    assert_eq!(output.out.matches("counts in seconds").count(), 1);
}
