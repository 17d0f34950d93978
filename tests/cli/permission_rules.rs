//! `permissions.deny` and `permissions.ask`, from the report to the bridge.

use crate::sandbox::*;
use serde_json::{Value, json};

const USER: &str = "~/.claude/settings.json";
const GEMINI_OF_USER: &str = "~/.gemini/settings.json";

fn denying(rules: &[&str]) -> Value {
    json!({ "permissions": { "deny": rules } })
}

fn project(content: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_json(SHARED, content);
    sandbox
}

fn migrated(content: &Value) -> Sandbox {
    let sandbox = project(content);
    sandbox.migrate();
    sandbox
}

fn rewriting_to(command: &str) -> Value {
    let answer = specific(
        "PreToolUse",
        json!({ "updatedInput": { "command": command } }),
    );
    settings(&[("PreToolUse", "Bash", says(answer))])
}

fn outcomes(plan: &Value) -> Vec<&str> {
    let rules = plan["rules"].as_array().unwrap();
    rules.iter().map(|rule| text(&rule["outcome"])).collect()
}

#[test]
fn rules_alone_migrate_and_hold_where_hooks_are_off() {
    let content = denying(&["Bash(git push *)", "Read(.env)"]);
    let sandbox = project(&merged(content, json!({ "disableAllHooks": true })));
    sandbox.run("--check").exits(1).says("no host has entries");
    let outcomes = if cfg!(windows) {
        "1 same, 1 differs"
    } else {
        "2 same"
    };
    sandbox.migrate().says(&format!("2 rules: {outcomes}"));
    sandbox.run("--check").exits(0);
    for host in HOSTS {
        assert!(sandbox.blocks(host, "true && sudo git push"));
        assert!(sandbox.blocks(host, "cat app/.env"));
        assert!(!sandbox.blocks(host, "git pull"));
    }
    sandbox
        .run("log")
        .says("deny rule Bash(git push *) (.claude/settings.json:4)");
    sandbox.write_json(SHARED, &denying(&["Bash(git push *)", "WebFetch"]));
    sandbox.run("--check").exits(1);
}

#[test]
fn each_rule_has_an_outcome() {
    let sandbox = project(&json!({ "permissions": {
        "deny": ["Bash(rm *)", "Bash(git push)", "Write(.env)", 5],
        "ask": ["Edit(a/b)"],
        "allow": ["Bash(ls)"],
    } }));
    let plan = sandbox.plan("gemini");
    assert_eq!(
        outcomes(&plan),
        [SAME_IF_BASH, SAME_IF_BASH, "dead", "dead", "same"]
    );
    assert_eq!(plan["rules"][4]["rule"], "Edit(a/b)");
    assert_eq!(plan["rules"][4]["list"], "ask");
    assert!(text(&plan["rules"][2]["reasons"][0]).contains("`Edit(.env)`"));
    assert_eq!(
        outcomes(&sandbox.plan("grok")),
        [SAME_IF_BASH, "differs", "dead", "dead", "differs"]
    );
    assert_eq!(
        outcomes(&sandbox.plan("gemini --native")),
        ["unsupported", "unsupported", "dead", "dead", "unsupported"]
    );
    sandbox
        .run("--to grok --strict --yes")
        .exits(1)
        .says(if cfg!(windows) {
            "3 rules would differ"
        } else {
            "2 rules would differ"
        });
    sandbox
        .run("--to grok --dry-run --format sarif")
        .says("rule-longer-commands");
    sandbox
        .run("--to gemini --strict --yes")
        .exits(i32::from(cfg!(windows)))
        .says("`allow` rules (1) do not move");
}

#[test]
fn a_hundred_rules_take_a_few_lines() {
    let rules: Vec<_> = (0..100).map(|it| format!("Bash(tool{it} *)")).collect();
    let sandbox = project(&json!({ "permissions": { "deny": rules } }));
    let output = sandbox.run("--to gemini --dry-run").says("and 97 more");
    assert_eq!(output.out.matches("Bash(tool").count(), 3);
}

#[test]
fn rules_see_the_call_after_a_rewrite() {
    let rules = denying(&["Bash(rm *)"]);
    let made_bad = migrated(&merged(rewriting_to("rm x"), rules.clone()));
    let made_good = migrated(&merged(rewriting_to("trash x"), rules));
    for host in HOSTS {
        assert!(made_bad.blocks(host, "ls"));
        assert!(!made_good.blocks(host, "rm x"));
    }
    made_bad
        .run("test Bash command=ls --expect blocked")
        .exits(0);
}

#[test]
fn one_entry_judges_a_rule_and_each_judges_its_own_rewrite() {
    let sandbox = project(&denying(&["Bash(rm *)"]));
    sandbox.write_json(USER, &denying(&["Bash(halt *)"]));
    sandbox.migrate().says("Your own `deny` and `ask` rules");
    assert!(sandbox.blocks(Host::Gemini, "halt"));

    sandbox.run("--to gemini --scope user --yes").exits(0);
    let start = sandbox.payload(Host::Gemini, "SessionStart", json!({ "source": "startup" }));
    for file in [GEMINI_OF_USER, GEMINI] {
        sandbox.send_to(file, &start);
    }
    let call = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "halt" } });
    let call = sandbox.payload(Host::Gemini, "BeforeTool", call);
    assert!(is_refusal(&sandbox.send_to(GEMINI_OF_USER, &call)));
    assert!(!is_refusal(&sandbox.send_to(GEMINI, &call)));

    sandbox.write_json(SHARED, &rewriting_to("halt"));
    sandbox.begin(Host::Gemini);
    assert!(sandbox.blocks(Host::Gemini, "ls"));
}

#[test]
fn rules_fail_closed() {
    for host in HOSTS {
        let mut sandbox = migrated(&denying(&["Bash(rm *)"]));
        let nested = format!("{}rm x{}", "echo $(".repeat(100), ")".repeat(100));
        assert!(sandbox.blocks(host, &nested));

        // A session keeps its rules.
        sandbox.write_json(SHARED, &json!({}));
        assert!(sandbox.blocks(host, "rm x"));

        std::fs::remove_file(sandbox.path(SHARED)).unwrap();
        sandbox.begin(host);
        assert!(sandbox.blocks(host, "ls"));

        sandbox.write_json(SHARED, &json!({}));
        sandbox.write_json(LOCAL, &denying(&["Bash(rm *)"]));
        sandbox.migrate();
        sandbox.write(LOCAL, "{");
        sandbox.begin(host);
        assert!(sandbox.blocks(host, "ls"));

        sandbox.is_installed = false;
        assert!(sandbox.blocks(host, "ls"));
    }
}

#[test]
fn a_call_that_cannot_be_seen_is_refused() {
    let sandbox = migrated(&denying(&["Bash(rm *)"]));
    for (tool, is_refused) in [("run_terminal_command", true), ("write", false)] {
        let call = json!({ "toolName": tool, "toolInput": "{\"comm", "toolInputTruncated": true });
        let answer = sandbox.send(Host::Grok, "PreToolUse", call);
        assert_eq!(is_refusal(&answer), is_refused, "{answer}");
    }
}

#[test]
fn test_names_the_rule_on_each_host() {
    let sandbox = migrated(&json!({ "permissions": { "ask": ["Bash(git push *)"] } }));
    let output = sandbox
        .run("test Bash command='git push' --expect asked")
        .exits(0);
    assert_eq!(output.out.matches("ask rule Bash(git push *)").count(), 3);
}

#[test]
fn a_secret_in_a_rule_is_never_printed() {
    let sandbox = migrated(&denying(&[
        "Bash(deploy --token SECRET *)",
        "WebFetch(https://me:SECRET@a.test/SECRET)",
        "Monitor(KEY=SECRET make)",
    ]));
    let answer = sandbox.before_shell(Host::Gemini, "deploy --token SECRET now");
    assert!(is_refusal(&answer) && !answer.to_string().contains("SECRET"));
    for line in [
        "--to gemini,grok --dry-run",
        "--to gemini,grok --dry-run --format json",
        "--to gemini,grok --dry-run --format sarif",
        "doctor",
        "log",
    ] {
        let output = sandbox.run(line);
        assert!(!format!("{output:?}").contains("SECRET"), "{output:?}");
    }
}

fn with_private_file() -> Sandbox {
    let sandbox = migrated(&denying(&["Read(private.txt)"]));
    sandbox.write("app/private.txt", "PRIVATE");
    sandbox.write("app/public.txt", "PUBLIC");
    sandbox
}

#[test]
fn grok_searches_without_denied_files() {
    let sandbox = with_private_file();
    for (given, sent) in [
        ("", json!("!**/{app/private.txt}")),
        ("*.txt", json!("**/{app/public.txt}")),
        ("*.rs", Value::Null),
    ] {
        let answer = sandbox.before(Host::Grok, "grep", json!({ "pattern": "P", "glob": given }));
        assert!(!is_refusal(&answer));
        assert_eq!(answer["hookSpecificOutput"]["updatedInput"]["glob"], sent);
    }
    let only_denied = json!({ "pattern": "P", "glob": "priv*" });
    assert!(is_refusal(&sandbox.before(Host::Grok, "grep", only_denied)));
}

#[test]
fn gemini_gets_a_search_without_denied_files() {
    let sandbox = with_private_file();
    let found = "Found 2 matches:\n---\nFile: app/private.txt\nL1: PRIVATE\n---\n\
                 File: app/public.txt\nL1: PUBLIC\n---";
    let call = json!({
        "tool_name": "grep_search",
        "tool_input": { "pattern": "P" },
        "tool_response": { "llmContent": found },
    });
    let answer = sandbox.send(Host::Gemini, "AfterTool", call);
    let shown = text(&answer["reason"]);
    assert!(is_refusal(&answer) && shown.contains("PUBLIC") && !shown.contains("PRIVATE"));
}

#[test]
fn a_prompt_cannot_attach_a_denied_file() {
    let sandbox = with_private_file();
    for (name, is_refused) in [("app/private.txt", true), ("app/public.txt", false)] {
        let task = json!({ "prompt": format!("see @{name}"), "description": "look" });
        let answer = sandbox.before(Host::Grok, "spawn_subagent", task);
        assert_eq!(is_refusal(&answer), is_refused);
        let answer = sandbox.prompt(Host::Grok, &format!("see @{name}:1-2"));
        assert_eq!(is_refusal(&answer), is_refused);
        let prompt =
            format!("see @app\n--- Content from referenced files ---\nContent from @{name}:\ntext");
        assert_eq!(
            is_refusal(&sandbox.prompt(Host::Gemini, &prompt)),
            is_refused
        );
    }
}

#[cfg(unix)] // rexpect has no pseudo-terminal for Windows.
#[test]
fn review_can_skip_a_rule() {
    let sandbox = project(&denying(&["Bash(rm *)", "Bash(halt *)"]));
    let mut command = sandbox.command(PROGRAM);
    command.args(["--to", "gemini", "--review"]);
    let mut session = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    for (prompt, reply) in [("(take): ", "s"), ("(take): ", "k"), ("(no): ", "y")] {
        session.exp_string(prompt).unwrap();
        session.send_line(reply).unwrap();
    }
    session.exp_eof().unwrap();
    assert_eq!(outcomes(&sandbox.plan("gemini")), ["skipped", "same"]);
    assert!(!sandbox.blocks(Host::Gemini, "rm x"));
    assert!(sandbox.blocks(Host::Gemini, "halt"));
}

/// A call in a Grok session that started below the package `app`.
fn below_package(sandbox: &Sandbox, command: &str) -> Value {
    sandbox.write("app/src/keep", "");
    let call = json!({ "command": command });
    let call = sandbox.payload_before(Host::Grok, "run_terminal_command", call);
    merged(call, json!({ "cwd": sandbox.path("app/src") }))
}

#[test]
fn a_packages_relative_rule_counts_from_the_package() {
    let sandbox = migrated(&denying(&["Bash(rm *)"]));
    sandbox.write_json("app/.claude/settings.json", &denying(&["Read(config/key)"]));
    sandbox.run("--to grok --yes app").exits(0);
    for (command, is_refused) in [("cat ../config/key", true), ("cat ../../config/key", false)] {
        let answer = sandbox.send_to(GROK, &below_package(&sandbox, command));
        assert_eq!(is_refusal(&answer), is_refused, "{command}");
    }
}

#[test]
fn a_rewrite_by_the_users_hook_meets_a_packages_rule() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("GROK_FOLDER_TRUST", "0".into()));
    sandbox.write_json(USER, &rewriting_to("halt"));
    sandbox.write_json("app/.claude/settings.json", &denying(&["Bash(halt)"]));
    sandbox.run("--to grok --yes app").exits(0);
    sandbox.run("--to grok --yes --scope user").exits(0);
    let call = below_package(&sandbox, "ls");
    let answer = sandbox.send_to("~/.grok/hooks/hookmigrate.json", &call);
    assert!(is_refusal(&answer), "{answer}");
}

#[test]
fn a_batch_says_why_a_rule_is_not_enforced() {
    let sandbox = Sandbox::new();
    for name in ["a", "b"] {
        let file = format!("{name}/.claude/settings.json");
        sandbox.write_json(&file, &denying(&["WebSearch"]));
    }
    let output = sandbox.run("--to codex --dry-run --recursive .");
    output
        .says("unsupported on codex")
        .says("2 rules in 2 projects");
}
