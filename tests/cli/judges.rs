//! `prompt` and `agent` hooks, with a script in the place of each host's program.

use crate::sandbox::*;
use serde_json::{Value, json};

/// Keeps what it was given, then runs the test's `reply`.
const FAKE_HOST: &str = r#"#!/bin/sh
cat > "$HOME/message"
pwd > "$HOME/folder"
while [ $# -gt 0 ]; do
    [ "$1" = --prompt-file ] && cp "$2" "$HOME/message"
    shift
done
cat ../.gemini/settings.json ../.grok/config.toml ../.grok/hooks/* > "$HOME/config" 2>/dev/null
. "$HOME/reply"
"#;

fn judge(kind: &str, extra: Value) -> Value {
    merged(json!({ "type": kind, "prompt": "Safe?" }), extra)
}

fn with_fake_hosts(mut sandbox: Sandbox) -> Sandbox {
    sandbox.install("~/bin/gemini", FAKE_HOST);
    sandbox.install("~/bin/grok", FAKE_HOST);
    sandbox
}

fn guarded_by(handler: Value) -> Sandbox {
    with_fake_hosts(Sandbox::migrated(&[("PreToolUse", "Bash", handler)]))
}

fn model_says(sandbox: &Sandbox, text: &str) {
    sandbox.write_json("~/answer", &json!({ "response": text, "text": text }));
    sandbox.write("~/reply", "cat \"$HOME/answer\"");
}

#[test]
fn a_judge_sees_the_event_and_its_refusal_blocks() {
    for host in HOSTS {
        let extra = json!({ "prompt": "Is $ARGUMENTS safe?", "continueOnBlock": true });
        let sandbox = guarded_by(judge("prompt", extra));
        model_says(&sandbox, r#"{"ok": true, "reason": "fine"}"#);
        assert_eq!(sandbox.before_shell(host, "cat @.env"), json!({}));
        let message = sandbox.read("~/message");
        assert!(
            message.contains(r#""command":"cat \u0040.env""#),
            "{message}"
        );
        assert!(!message.contains('@') && message.ends_with("} safe?"));
        let folder = sandbox.read("~/folder");
        assert!(
            !std::path::Path::new(folder.trim())
                .parent()
                .unwrap()
                .exists()
        );

        model_says(&sandbox, r#"{"ok": false, "reason": "no"}"#);
        let answer = sandbox.before_shell(host, "ls");
        assert!(is_refusal(&answer));
        assert_eq!(answer["reason"], "[Is $ARGUMENTS safe?]: no");
    }
}

#[test]
fn a_judge_that_fails_after_it_was_asked_allows() {
    let replies = [
        r#"echo '{"response": "I would not.", "text": "I would not."}'"#,
        r#"echo '{"error": {"code": 500}, "message": "API error (status 500)"}'; exit 1"#,
        "sleep 60",
    ];
    for host in HOSTS {
        let sandbox = guarded_by(judge(
            "prompt",
            json!({ "onFailure": "block", "timeout": 1 }),
        ));
        for reply in replies {
            sandbox.write("~/reply", reply);
            let answer = sandbox.before_shell(host, "ls");
            assert!(!is_refusal(&answer), "{reply}: {answer}");
            assert!(text(&answer["systemMessage"]).contains("did not judge"));
        }
    }
}

#[test]
fn a_judge_that_cannot_start_or_log_in_refuses_only_what_it_guards() {
    let cases = [
        (r#"echo '{"message": "Not signed in."}'; exit 41"#, "log in"),
        ("echo SECRET >&2; exit 1", "status 1"),
        ("exit 0", "status 0"),
        (
            r#"echo "{\"message\": \"Couldn't start\"}"; exit 52"#,
            "status 52",
        ),
        #[cfg(unix)]
        ("kill -9 $$", "signal 9"),
    ];
    for host in HOSTS {
        let handler = judge("prompt", json!({}));
        let hooks = [
            ("PreToolUse", "Bash", handler.clone()),
            ("Stop", "", handler),
        ];
        let sandbox = with_fake_hosts(Sandbox::migrated(&hooks));
        for (reply, cause) in cases {
            sandbox.write("~/reply", reply);
            let answer = sandbox.before_shell(host, "ls");
            assert!(is_refusal(&answer), "{reply}: {answer}");
            assert!(text(&answer["reason"]).contains(cause), "{answer}");
            assert!(!answer.to_string().contains("SECRET"));
            assert!(!is_refusal(&sandbox.stop(host, false)));
        }
        sandbox.write("~/bin/gemini", "#!/no/such/program\n");
        sandbox.write("~/bin/grok", "#!/no/such/program\n");
        assert!(sandbox.blocks(host, "ls"));
    }
}

#[test]
fn an_event_past_the_limit_is_refused_unasked() {
    let sandbox = guarded_by(judge("prompt", json!({})));
    model_says(&sandbox, r#"{"ok": true}"#);
    let answer = sandbox.before_shell(Host::Gemini, &"x".repeat(1 << 20));
    assert!(text(&answer["reason"]).contains("limit of 1 MiB"));
    assert!(!sandbox.exists("~/message"));
}

#[test]
fn the_nested_run_gets_the_login_and_no_server() {
    let sandbox = guarded_by(judge("prompt", json!({})));
    model_says(&sandbox, r#"{"ok": true}"#);
    let auth = json!({ "auth": { "selectedType": "KEPT" } });
    let user = json!({ "security": auth, "mcpServers": { "DROPPED": {} } });
    sandbox.write_json("~/.gemini/settings.json", &user);
    let config = "[model.KEPT]\nmodel = 'x'\n[mcp_servers.DROPPED]\ncommand = 'x'\n";
    sandbox.write("~/.grok/config.toml", config);
    let plugins = json!({ "enabledPlugins": { "notes@market": true } });
    sandbox.write_json("~/.claude/settings.json", &plugins);
    for host in HOSTS {
        assert!(!sandbox.blocks(host, "ls"));
        let config = sandbox.read("~/config");
        assert!(
            config.contains("KEPT") && !config.contains("DROPPED"),
            "{config}"
        );
    }
    assert!(sandbox.read("~/config").contains(r#"disabled = ["notes"]"#));
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn an_agents_reads_obey_the_rules() {
    // The kind of call, its path, and whether it is refused.
    let calls = [
        (0, "src/main.rs", false),
        (0, "deep/.env", true),
        (0, "link", true),
        (0, "asked.txt", true),
        (0, "~/outside", true),
        (1, "src", false),
        (1, "deep", true),
        (2, "src/main.rs", true),
    ];
    let tools = [
        [
            ("read_file", "file_path"),
            ("grep_search", "dir_path"),
            ("write_file", "file_path"),
        ],
        [
            ("read_file", "target_file"),
            ("grep", "path"),
            ("write", "file_path"),
        ],
    ];
    for host in HOSTS {
        let sandbox = with_fake_hosts(Sandbox::new());
        let rules =
            json!({ "permissions": { "deny": ["Read(.env)"], "ask": ["Read(/asked.txt)"] } });
        let hooks = settings(&[("PreToolUse", "Bash", judge("agent", json!({})))]);
        sandbox.write_json(SHARED, &merged(hooks, rules));
        sandbox.migrate();
        for file in ["src/main.rs", "deep/.env", "asked.txt", "~/outside"] {
            sandbox.write(file, "text");
        }
        sandbox.shell("ln -s deep/.env link").exits(0);
        for (index, (kind, path, _)) in calls.iter().enumerate() {
            let (tool, field) = tools[host as usize][*kind];
            let input = json!({ field: sandbox.path(path), "pattern": "x", "content": "x" });
            let payload = sandbox.payload_before(host, tool, input);
            sandbox.write_json(&format!("~/calls/{index}"), &payload);
        }
        let reply = r#"gate=$(grep -o '"command":"[^|]*' "$HOME/config" | cut -d'"' -f4)
            for call in "$HOME"/calls/*; do sh -c "$gate" < "$call"; done > "$HOME/verdicts""#;
        sandbox.write("~/reply", reply);
        sandbox.before_shell(host, "ls");

        let verdicts = sandbox.read("~/verdicts");
        assert_eq!(verdicts.lines().count(), calls.len());
        for (line, (_, path, is_refused)) in verdicts.lines().zip(calls) {
            let answer = serde_json::from_str(line).unwrap();
            assert_eq!(is_refusal(&answer), is_refused, "{host:?} {path}: {answer}");
        }
    }
}

#[test]
fn the_nested_runs_variable_turns_no_guard_off() {
    for host in HOSTS {
        for handler in [hook(DENY), judge("prompt", json!({}))] {
            for folder in ["", "~/empty"] {
                let mut sandbox = guarded_by(handler.clone());
                model_says(&sandbox, r#"{"ok": false}"#);
                std::fs::create_dir(sandbox.path("~/empty")).unwrap();
                let folder = sandbox.path(folder).display().to_string();
                sandbox.env.push(("HOOKMIGRATE_JUDGE_FOLDER", folder));
                assert!(sandbox.blocks(host, "ls"));
            }
        }
    }
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn an_entry_that_the_nested_run_starts_runs_no_hook() {
    let sandbox = guarded_by(judge("prompt", json!({})));
    sandbox.write_json(
        "~/.claude/settings.json",
        &settings(&[("Stop", "", hook("touch ~/fired"))]),
    );
    let reply = r#"printf '{"session_id":"two","transcript_path":"","cwd":"%s","hook_event_name":"AfterAgent"}' "$PWD" > ../event
        hookmigrate run gemini --scope user < ../event > "$HOME/nested"
        [ -e "$HOME/fired" ] && touch "$HOME/fired-in-nested"
        HOOKMIGRATE_JUDGE_FOLDER= hookmigrate run gemini --scope user < ../event"#;
    sandbox.write("~/reply", reply);
    sandbox.before_shell(Host::Gemini, "ls");
    assert_eq!(sandbox.read("~/nested").trim(), "{}");
    assert!(sandbox.exists("~/fired") && !sandbox.exists("~/fired-in-nested"));
}

#[test]
fn the_report_names_the_cost_and_what_does_not_run() {
    let cases = [
        ("Stop", judge("prompt", json!({})), "costs model calls"),
        ("Stop", judge("prompt", json!({})), "hides GEMINI_API_KEY"),
        ("Stop", judge("agent", json!({})), "not run commands"),
        ("SessionStart", judge("prompt", json!({})), "1 dead"),
        (
            "PermissionRequest",
            judge("prompt", json!({})),
            "1 unsupported",
        ),
        (
            "Stop",
            json!({ "type": "mcp_tool", "server": "s", "tool": "t" }),
            "1 unsupported",
        ),
    ];
    for (event, handler, expected) in cases {
        Sandbox::with(&[(event, "", handler)])
            .run("--to gemini --dry-run")
            .says(expected);
    }
    Sandbox::with(&[("Stop", "", judge("prompt", json!({})))])
        .run("--to gemini --native --dry-run")
        .says("no equivalent of `prompt`");
}
