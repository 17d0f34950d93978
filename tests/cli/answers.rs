//! How hooks are started, and how their answers count.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use crate::system::{PWD, for_bash};
use serde_json::{Value, json};

fn permission(word: &str) -> Value {
    specific(
        "PreToolUse",
        json!({ "permissionDecision": word, "permissionDecisionReason": "because" }),
    )
}

#[test]
fn an_answer_blocks_exactly_when_it_would_in_claude_code() {
    let then = |answer: Value, rest: &str| hook(&format!("printf %s '{answer}'; {rest}"));
    let cases = [
        (hook("exit 2"), true),
        (then(json!({}), "exit 2"), true),
        (says(permission("deny")), true),
        (then(permission("deny"), "exit 1"), true),
        (says(json!({ "decision": "block" })), true),
        (
            says(merged(permission("allow"), json!({ "decision": "block" }))),
            true,
        ),
        (
            says(merged(
                specific("Stop", json!({})),
                json!({ "decision": "block" }),
            )),
            true,
        ),
        (
            says(merged(
                specific("Nope", json!({})),
                json!({ "decision": "block" }),
            )),
            false,
        ),
        (
            says(json!({ "decision": "block", "suppressOutput": "yes" })),
            false,
        ),
        // Windows does not tell that a host has no terminal, so there the host asks.
        (says(permission("ask")), cfg!(unix)),
        (
            hook(r#"printf %s '{"decision": "block", "reason": "half \ud83d"}'"#),
            true,
        ),
        (hook(r"printf '\377' >&2; exit 2"), true),
        (hook_with("exit 1", json!({ "onFailure": "block" })), true),
        (
            hook_with("kill -9 $$", json!({ "onFailure": "block" })),
            true,
        ),
        (
            hook_with("sleep 30", json!({ "onFailure": "block", "timeout": 0.1 })),
            true,
        ),
        (hook("exit 1"), false),
        (hook("no-such-program"), false),
        (says(permission("allow")), false),
        (says(json!({ "decision": "deny" })), false),
        (
            says(json!({ "hookSpecificOutput": { "permissionDecision": "deny" } })),
            false,
        ),
        (
            hook(&format!("echo hello; echo '{}'", permission("deny"))),
            false,
        ),
        (hook_with("exit 2", json!({ "async": true })), false),
        (then(json!({ "async": true }), "exit 2"), false),
        (hook("echo '{\"async\": true}'; sleep 2; exit 2"), false),
    ];
    for (handler, blocks) in cases {
        let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", handler.clone())]);
        for host in HOSTS {
            assert_eq!(sandbox.blocks(host, "ls"), blocks, "{host:?} {handler}");
        }
    }
}

#[test]
fn hooks_run_side_by_side_and_copies_run_once() {
    let meets = |own, other| {
        hook(&format!(
            "touch {own}; until [ -e {other} ]; do sleep 0.01; done; echo {own} >> log"
        ))
    };
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", meets("a", "b")),
        ("PreToolUse", "", meets("b", "a")),
        ("PreToolUse", "Bash|Read", meets("a", "b")),
    ]);
    sandbox.before_shell(Gemini, "ls");
    assert_eq!(sandbox.read("log").lines().count(), 2);
}

#[test]
fn a_hook_gets_claudes_surroundings() {
    let sandbox = Sandbox::new();
    let script = hook(&format!(
        "echo \"$CLAUDE_PROJECT_DIR $LEVEL $OTHER\" > shell; {PWD} >> shell"
    ));
    let direct = hook_with(
        "sh",
        json!({ "args": ["-c", "printf %s \"$0\" > direct", "${CLAUDE_PROJECT_DIR} $HOME; x"] }),
    );
    sandbox.write_json(
        SHARED,
        &merged(
            settings(&[("Stop", "", script), ("Stop", "", direct)]),
            json!({ "env": { "LEVEL": "shared", "OTHER": 1 } }),
        ),
    );
    sandbox.write_json(LOCAL, &json!({ "env": { "LEVEL": "local" } }));
    sandbox.migrate();
    sandbox.stop(Grok, false);
    let (project, in_bash) = (sandbox.project.display(), for_bash(&sandbox.project));
    assert_eq!(
        sandbox.read("shell"),
        format!("{in_bash} local 1\n{in_bash}\n")
    );
    assert_eq!(sandbox.read("direct"), format!("{project} $HOME; x"));
}

#[test]
fn a_webhook_gets_the_payload_and_only_allowed_variables() {
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let webhook = json!({
        "type": "http", "url": format!("http://localhost:{}/", server.server_addr().to_ip().unwrap().port()),
        "headers": { "X-Key": "<$KEY|${OTHER}>" }, "allowedEnvVars": ["KEY"],
    });
    let mut sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", webhook)]);
    sandbox.env = vec![
        ("KEY", "one\r\nX-Evil: 1".into()),
        ("OTHER", "secret".into()),
    ];
    let exchange = std::thread::spawn(move || {
        let mut request = server.recv().unwrap();
        let body: Value = serde_json::from_reader(request.as_reader()).unwrap();
        let key = request
            .headers()
            .iter()
            .find(|header| header.field.equiv("X-Key"))
            .unwrap()
            .value
            .to_string();
        request
            .respond(tiny_http::Response::from_string(
                permission("deny").to_string(),
            ))
            .unwrap();
        (body, key)
    });
    assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "because");
    let (body, key) = exchange.join().unwrap();
    assert_eq!(
        (text(&body["tool_name"]), key.as_str()),
        ("Bash", "<oneX-Evil: 1|>")
    );
    assert!(
        !sandbox.blocks(Gemini, "ls"),
        "a webhook that is down does not block"
    );
}

#[test]
#[cfg_attr(
    windows,
    ignore = "on Windows the hosts' commands are PowerShell's, and get no env file"
)]
fn the_env_file_reaches_shell_commands_and_stays_hidden_from_hooks() {
    let sandbox = Sandbox::migrated(&[
        (
            "SessionStart",
            "",
            hook("echo 'export TOOL=pinned' > \"$CLAUDE_ENV_FILE\""),
        ),
        ("PostToolUse", "Bash", hook(RECORD)),
    ]);
    for (host, key) in [(Gemini, "tool_input"), (Grok, "updatedInput")] {
        sandbox.begin(host);
        let answer = sandbox.before_shell(host, "printenv TOOL");
        let command = text(&answer["hookSpecificOutput"][key]["command"]);
        assert_eq!(sandbox.shell(command).out, "pinned\n");
        sandbox.after_shell(host, command, "pinned", 0);
        assert_eq!(sandbox.seen()[0]["tool_input"]["command"], "printenv TOOL");
    }
}

#[test]
fn context_waits_for_an_event_that_can_carry_it() {
    let note = says(specific(
        "PreToolUse",
        json!({ "additionalContext": "NOTE" }),
    ));
    let sandbox = Sandbox::migrated(&[
        ("SessionStart", "", hook("echo START")),
        ("PreToolUse", "Bash", note),
        ("PostToolUse", "Bash", hook("echo LINT >&2; exit 2")),
    ]);
    assert_eq!(context(&sandbox.begin(Gemini)), "START");
    sandbox.begin(Grok);
    for (host, before, after) in [(Gemini, "", "NOTE\n\n"), (Grok, "START\n\nNOTE", "")] {
        assert_eq!(context(&sandbox.before_shell(host, "ls")), before);
        let answer = sandbox.after_shell(host, "ls", "", 0);
        assert_eq!(
            (context(&answer), is_refusal(&answer)),
            (&*format!("{after}A PostToolUse hook objects:\nLINT"), false)
        );
    }
}

#[test]
fn on_grok_a_long_reason_arrives_whole() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("seq 200 >&2; exit 2"))]);
    assert_eq!(
        text(&sandbox.before_shell(Grok, "ls")["reason"])
            .chars()
            .count(),
        256
    );
    assert!(text(&sandbox.stop(Grok, false)["reason"]).ends_with("199\n200"));
    assert!(!is_refusal(&sandbox.stop(Grok, true)));
}

#[test]
fn an_async_hook_answers_later() {
    let late = format!(
        "until [ -e go ]; do sleep 0.01; done; echo '{}'",
        specific("PreToolUse", json!({ "additionalContext": "LATE" }))
    );
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "Bash",
        hook_with(&late, json!({ "async": true })),
    )]);
    assert_eq!(sandbox.before_shell(Gemini, "ls"), json!({}));
    sandbox.write("go", "");
    eventually("the context arrives", || {
        context(&sandbox.after_shell(Gemini, "ls", "", 0)) == "LATE"
    });
}

#[test]
fn fifty_calls_at_once_lose_no_context_and_no_log_line() {
    let echo = hook(
        r#"printf '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "additionalContext": "NOTE-%s"}}' $$"#,
    );
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", echo)]);
    std::thread::scope(|threads| {
        for _ in 0..50 {
            threads.spawn(|| sandbox.before_shell(Gemini, "ls"));
        }
    });
    assert_eq!(sandbox.run("log --format json").out.lines().count(), 50);
    assert_eq!(
        context(&sandbox.after_shell(Gemini, "ls", "", 0))
            .matches("NOTE-")
            .count(),
        50
    );
}
