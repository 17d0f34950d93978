//! Codex: permission rules, and hooks that ask a model, with a script in the place of `codex`.

use crate::codex::{migrated, patch, send, shell};
use crate::sandbox::*;
use serde_json::{Value, json};

/// Keeps what it was given, then prints the test's `events`.
const FAKE_CODEX: &str = r#"#!/bin/sh
cat > "$HOME/message"
echo "$*" > "$HOME/arguments"
echo "$CODEX_HOME" > "$HOME/folder"
cat "$CODEX_HOME/config.toml" > "$HOME/config"
readlink "$CODEX_HOME/auth.json" > "$HOME/login"
cat "$HOME/events"
"#;

fn judge(kind: &str) -> Value {
    json!({ "type": kind, "prompt": "Safe?", "continueOnBlock": true })
}

fn with_fake_codex(mut sandbox: Sandbox) -> Sandbox {
    sandbox.install("~/bin/codex", FAKE_CODEX);
    sandbox
}

fn model_says(sandbox: &Sandbox, text: &str) {
    let item = json!({ "type": "agent_message", "text": text });
    let message = json!({ "type": "item.completed", "item": item });
    let end = json!({ "type": "turn.completed" });
    sandbox.write("~/events", format!("a warning\n{message}\n{end}\n"));
}

fn run_fails(sandbox: &Sandbox, message: &str) {
    let event = json!({ "type": "turn.failed", "error": { "message": message } });
    sandbox.write("~/events", event.to_string());
}

fn with_rules(permissions: Value, hooks: &[(&str, &str, Value)]) -> Sandbox {
    let sandbox = Sandbox::new();
    let rules = json!({ "permissions": permissions });
    sandbox.write_json(SHARED, &merged(settings(hooks), rules));
    sandbox
}

fn restart(sandbox: &Sandbox) {
    send(sandbox, "SessionStart", json!({ "source": "startup" }));
}

fn prompt(sandbox: &Sandbox) -> Value {
    send(sandbox, "UserPromptSubmit", json!({ "prompt": "hello" }))
}

fn asks_for_trust(answer: &Value) -> bool {
    is_refusal(answer) && text(&answer["reason"]).contains("hookmigrate trust")
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn a_judge_shares_only_the_login_and_the_model() {
    let sandbox = with_fake_codex(migrated(&[("PreToolUse", "Bash", judge("prompt"))]));
    let config = "model = \"mine\"\nnotify = [\"OWN\"]\nmcp_servers.a.command = \"OWN\"\n\
                  features.shell_tool = true\n";
    sandbox.write("~/.codex/config.toml", config);
    sandbox.write("~/.codex/auth.json", "{}");
    model_says(&sandbox, r#"{"ok": true}"#);
    assert_eq!(shell(&sandbox, "touch $skill"), json!({}));
    assert!(sandbox.read("~/message").contains(r"touch \u0024skill"));

    let config = sandbox.read("~/config");
    for line in ["model = \"mine\"", "shell_tool = false", "hooks = false"] {
        assert!(config.lines().any(|it| it == line), "{config}");
    }
    assert!(!config.contains("OWN"));
    let arguments = sandbox.read("~/arguments");
    assert!(arguments.contains("--ephemeral --sandbox read-only"));
    let login = sandbox.path("~/.codex/auth.json");
    assert_eq!(sandbox.read("~/login").trim(), login.to_str().unwrap());
    assert!(!std::path::Path::new(sandbox.read("~/folder").trim()).exists());

    model_says(&sandbox, r#"{"ok": false, "reason": "no"}"#);
    assert_eq!(shell(&sandbox, "ls")["reason"], "[Safe?]: no");
}

#[test]
fn a_failed_request_allows_and_a_judge_that_was_never_asked_refuses() {
    let sandbox = with_fake_codex(migrated(&[("PreToolUse", "Bash", judge("prompt"))]));
    run_fails(&sandbox, "unexpected status 500");
    let answer = shell(&sandbox, "ls");
    assert!(!is_refusal(&answer));
    assert!(text(&answer["systemMessage"]).contains("did not judge"));

    run_fails(&sandbox, "unexpected status 401 Unauthorized: SECRET");
    let answer = shell(&sandbox, "ls");
    assert!(text(&answer["reason"]).contains("codex login"));
    assert!(!answer.to_string().contains("SECRET"));

    sandbox.write("~/events", "");
    assert!(text(&shell(&sandbox, "ls")["reason"]).contains("codex exec hello"));

    model_says(&sandbox, r#"{"ok": true}"#);
    sandbox.write("~/.codex/config.toml", "key = SECRET");
    let answer = shell(&sandbox, "ls");
    assert!(is_refusal(&answer) && !answer.to_string().contains("SECRET"));
}

#[test]
fn an_agent_hook_is_unsupported_and_starts_no_judge() {
    let sandbox = with_fake_codex(Sandbox::with(&[
        ("PreToolUse", "Bash", judge("agent")),
        ("Stop", "", judge("prompt")),
    ]));
    let plan = sandbox.plan("codex").to_string();
    assert!(plan.contains(r#""outcome":"unsupported""#), "{plan}");
    assert!(plan.contains("a judge with a shell cannot be held to `Read` rules"));
    sandbox.run("--to codex --yes");
    assert_eq!(shell(&sandbox, "ls"), json!({}));
    assert!(!sandbox.exists("~/message"));
}

#[test]
fn an_unagreed_judge_is_not_asked_and_its_calls_are_refused() {
    let sandbox = with_fake_codex(migrated(&[("Stop", "", hook("true"))]));
    model_says(&sandbox, r#"{"ok": true}"#);
    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "Bash", judge("prompt"))]));
    restart(&sandbox);
    assert!(asks_for_trust(&shell(&sandbox, "ls")));
    assert!(!is_refusal(&patch(&sandbox, "*** Add File: a\n+x")));
    assert!(!sandbox.exists("~/message"));

    sandbox.run("trust --yes").exits(0);
    restart(&sandbox);
    assert_eq!(shell(&sandbox, "ls"), json!({}));
    assert!(sandbox.exists("~/message"));
}

#[test]
fn a_new_changed_or_removed_guard_of_prompts_refuses_them() {
    let on_prompt = |handler| settings(&[("UserPromptSubmit", "", handler)]);
    for (file, content) in [
        (LOCAL, on_prompt(hook("touch ran"))),
        (LOCAL, on_prompt(judge("prompt"))),
        (SHARED, on_prompt(hook("touch ran"))),
        (SHARED, json!({})),
        (LOCAL, json!({ "disableAllHooks": true })),
    ] {
        let sandbox = with_fake_codex(migrated(&[("UserPromptSubmit", "", hook("true"))]));
        model_says(&sandbox, r#"{"ok": true}"#);
        sandbox.write_json(file, &content);
        restart(&sandbox);
        assert!(asks_for_trust(&prompt(&sandbox)), "{content}");
        assert!(!sandbox.exists("ran") && !sandbox.exists("~/message"));
        sandbox.run("trust --yes").exits(0);
        restart(&sandbox);
        assert_eq!(prompt(&sandbox), json!({}), "{content}");
    }
}

#[test]
fn an_unagreed_hook_that_cannot_block_refuses_no_prompt() {
    let sandbox = migrated(&[("UserPromptSubmit", "", hook("true"))]);
    let in_background = hook_with("touch ran", json!({ "async": true }));
    sandbox.write_json(LOCAL, &settings(&[("UserPromptSubmit", "", in_background)]));
    restart(&sandbox);
    assert!(!is_refusal(&prompt(&sandbox)));
}

#[test]
fn rules_decide_the_same_with_or_without_a_hook_on_reads() {
    let rules = json!({ "deny": ["Read(.env)", "Grep"], "ask": ["Read(asked)"] });
    for hooks in [vec![], vec![("PreToolUse", "Read|Grep", hook("true"))]] {
        let sandbox = with_rules(rules.clone(), &hooks);
        sandbox.write(".env", "");
        sandbox.run("--to codex --yes");
        for (command, is_refused) in [
            ("cat .env", true),
            ("rg key .env", true),
            ("sed -n 1p asked", true),
            ("ls asked", false),
            ("cat other", false),
            ("rg key .", false),
        ] {
            let answer = shell(&sandbox, command);
            assert_eq!(is_refusal(&answer), is_refused, "{command}: {answer}");
        }
        assert!(is_refusal(&patch(&sandbox, "*** Delete File: .env")));
    }
}

#[test]
fn each_rule_says_what_codex_lets_past_it() {
    for (list, rule, outcome, gap) in [
        ("deny", "Edit(vendor/**)", "same", None),
        ("deny", "Agent(Explore)", "same", None),
        ("deny", "mcp__my-notes__save-note", "same", None),
        ("ask", "Skill(deploy)", "same", None),
        ("deny", "Bash(rm *)", "differs", Some("typed-input")),
        ("deny", "Read(.env)", "differs", Some("rule-shell-reads")),
        ("deny", "Read", "differs", Some("rule-on-file-tool")),
        ("deny", "mcp__a__b-c_d", "differs", Some("rule-mcp-names")),
        ("ask", "Edit(a)", "differs", Some("rule-ask-refuses")),
        ("deny", "Grep", "unsupported", Some("rule-on-file-tool")),
        ("deny", "Glob", "unsupported", Some("rule-on-file-tool")),
        ("deny", "WebSearch", "unsupported", Some("hosted-web")),
        (
            "deny",
            "WebFetch(domain:a.test)",
            "unsupported",
            Some("hosted-web"),
        ),
    ] {
        let sandbox = with_rules(json!({ list: [rule] }), &[]);
        let report = sandbox.run("--to codex --dry-run --format json").json();
        let row = &report["projects"][0]["rules"][0];
        assert_eq!(row["outcome"], outcome, "{rule}: {report}");
        if let Some(gap) = gap {
            assert!(row["gaps"].to_string().contains(gap), "{row}");
        }
    }
}
