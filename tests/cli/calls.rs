//! What a hook is shown of a host's tool call, and what becomes of its rewrite.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use pretty_assertions::assert_eq;
use serde_json::{Value, json};

fn rewriting(matcher: &str, input: Value) -> Sandbox {
    Sandbox::migrated(&[(
        "PreToolUse",
        matcher,
        says(specific("PreToolUse", json!({ "updatedInput": input }))),
    )])
}

#[test]
fn a_hook_sees_claudes_names_and_fields() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "", hook(RECORD))]);
    sandbox.write("a.txt", "a");
    let file = sandbox.path("a.txt");
    let calls = [
        (
            Gemini,
            "read_file",
            json!({ "file_path": "a.txt", "start_line": 10, "end_line": 14 }),
            "Read",
            json!({ "file_path": file, "offset": 10, "limit": 5 }),
        ),
        (
            Gemini,
            "replace",
            json!({ "file_path": "a.txt", "instruction": "x", "old_string": "a", "new_string": "b" }),
            "Edit",
            json!({ "file_path": file, "old_string": "a", "new_string": "b", "replace_all": false }),
        ),
        (
            Gemini,
            "invoke_agent",
            json!({ "agent_name": "generalist", "prompt": "go" }),
            "Agent",
            json!({ "prompt": "go", "subagent_type": "general-purpose", "description": "" }),
        ),
        (
            Gemini,
            "write_todos",
            json!({ "todos": [{ "description": "x", "status": "pending" }] }),
            "TodoWrite",
            json!({ "todos": [{ "content": "x", "status": "pending" }] }),
        ),
        (
            Gemini,
            "a_new_tool",
            json!({ "x": 1, "wait_for_previous": true }),
            "a_new_tool",
            json!({ "x": 1 }),
        ),
        (
            Grok,
            "read_file",
            json!({ "target_file": " 'x/../a.txt' " }),
            "Read",
            json!({ "file_path": file }),
        ),
        (
            Grok,
            "read_file",
            json!({ "target_file": "~/b" }),
            "Read",
            json!({ "file_path": sandbox.path("~/b") }),
        ),
        (
            Grok,
            "monitor",
            json!({ "command": "ls" }),
            "Bash",
            json!({ "command": "ls", "run_in_background": true }),
        ),
        (
            Grok,
            "my_notes__save",
            json!({ "tool_name": "my_notes__save", "tool_input": { "a": 1 } }),
            "mcp__my_notes__save",
            json!({ "a": 1 }),
        ),
        (
            Grok,
            "my_notes__save",
            json!({ "a": 1 }),
            "mcp__my_notes__save",
            json!({ "a": 1 }),
        ),
    ];
    for (host, tool, input, claude_tool, claude_input) in calls {
        sandbox.before(host, tool, input);
        let seen = &sandbox.seen()[0];
        assert_eq!(
            (text(&seen["tool_name"]), &seen["tool_input"]),
            (claude_tool, &claude_input)
        );
        assert_eq!(seen["hookmigrate"]["payload"]["tool_name"], tool);
    }
}

#[test]
fn a_gemini_mcp_name_is_split_by_its_context() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "mcp__my_notes__save_note", hook(DENY))]);
    let call = |server, tool| json!({ "tool_name": "mcp_my_notes_save_note", "tool_input": {}, "mcp_context": { "server_name": server, "tool_name": tool } });
    assert!(is_refusal(&sandbox.send(
        Gemini,
        "BeforeTool",
        call("my_notes", "save_note")
    )));
    assert!(!is_refusal(&sandbox.send(
        Gemini,
        "BeforeTool",
        call("my", "notes_save_note")
    )));
}

#[test]
fn a_guard_sees_every_file_and_url_that_gemini_will_open() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Read|Edit|WebFetch", hook(RECORD))]);
    for file in ["deep/my key.txt", "deep/b.md"] {
        sandbox.write(file, "");
    }
    let key = json!(sandbox.path("deep/my key.txt"));
    let calls = [
        (
            "read_file",
            json!({ "file_path": "@deep/my%20key.txt" }),
            vec![key.clone()],
        ),
        (
            "replace",
            json!({ "file_path": "my key.txt", "old_string": "a", "new_string": "b" }),
            vec![key.clone()],
        ),
        (
            "read_many_files",
            json!({ "include": ["deep/b.md", "**/*.TXT"] }),
            vec![json!(sandbox.path("deep/b.md")), key],
        ),
        (
            "web_fetch",
            json!({ "prompt": "Compare https://a.example and http://b.example/x" }),
            vec![json!("https://a.example"), json!("http://b.example/x")],
        ),
    ];
    for (tool, input, targets) in calls {
        sandbox.before(Gemini, tool, input);
        let seen = sandbox.seen().into_iter().map(|seen| {
            seen["tool_input"]
                .get("url")
                .unwrap_or(&seen["tool_input"]["file_path"])
                .clone()
        });
        assert_eq!(Vec::from_iter(seen), targets);
    }
}

#[test]
fn creating_a_file_by_an_edit_meets_write_and_edit_guards_once() {
    for (host, tool) in [(Gemini, "replace"), (Grok, "search_replace")] {
        for (matcher, shown_as) in [
            ("Write", "Write"),
            ("Edit", "Edit"),
            ("Edit|Write", "Write"),
        ] {
            let sandbox = Sandbox::migrated(&[("PreToolUse", matcher, hook(RECORD))]);
            sandbox.before(
                host,
                tool,
                json!({ "file_path": "new", "old_string": "", "new_string": "text" }),
            );
            assert_eq!(
                Vec::from_iter(sandbox.seen().iter().map(|seen| seen["tool_name"].clone())),
                [shown_as]
            );
        }
    }
}

#[test]
fn a_cut_off_input_is_recovered_or_refused() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Write", hook(RECORD))]);
    let cut = |tool| json!({ "toolName": tool, "toolUseId": "c7", "toolInput": "{\"file_pa… [truncated]", "toolInputTruncated": true });
    assert!(is_refusal(&sandbox.send(Grok, "PreToolUse", cut("write"))));
    assert!(!is_refusal(&sandbox.send(Grok, "PreToolUse", cut("grep"))));

    let content = "x".repeat(300_000);
    let arguments = json!({ "file_path": "a", "content": content }).to_string();
    sandbox.write(
        "~/grok/chat_history.jsonl",
        format!("{{}}\n{}\n", json!({ "type": "assistant", "tool_calls": [{ "id": null, "arguments": {} }, { "id": "c7", "arguments": arguments }] })),
    );
    assert!(!is_refusal(&sandbox.send(Grok, "PreToolUse", cut("write"))));
    assert!(sandbox.seen()[0]["tool_input"]["content"] == content);

    let history = sandbox.read("~/grok/chat_history.jsonl");
    sandbox.write(
        "~/grok/chat_history.jsonl",
        history + r#"{"type":"assistant","tool_calls":[{"id":"c7","argu"#,
    );
    assert!(
        is_refusal(&sandbox.send(Grok, "PreToolUse", cut("write"))),
        "an older call with this id was shown"
    );

    for flawed in [
        r#"{"content":"a"}{"content":"b"}"#,
        r#"{"content":"a"#,
        r#"{"content":"\x"}"#,
        "[]",
    ] {
        let record =
            json!({ "type": "assistant", "tool_calls": [{ "id": "c7", "arguments": flawed }] });
        sandbox.write("~/grok/chat_history.jsonl", format!("{record}\n"));
        assert!(
            is_refusal(&sandbox.send(Grok, "PreToolUse", cut("write"))),
            "{flawed}"
        );
    }
}

#[test]
fn a_rewrite_comes_back_in_the_hosts_fields() {
    let sandbox = rewriting(
        "Read",
        json!({ "file_path": "/other", "offset": 5, "limit": 2 }),
    );
    let answer = sandbox.before(Gemini, "read_file", json!({ "file_path": "a" }));
    assert_eq!(
        answer["hookSpecificOutput"]["tool_input"],
        json!({ "file_path": "/other", "start_line": 5, "end_line": 6 })
    );
    let answer = sandbox.before(
        Grok,
        "read_file",
        json!({ "target_file": "a", "format": "text" }),
    );
    assert_eq!(
        answer["hookSpecificOutput"]["updatedInput"],
        json!({ "target_file": "/other", "format": "text", "offset": 5, "limit": 2 })
    );

    let answer = rewriting("Bash", json!({ "command": "true" })).before_shell(Grok, "ls");
    assert_eq!(
        answer["hookSpecificOutput"]["updatedInput"],
        json!({ "command": "true", "description": "run" })
    );
    let answer = rewriting("WebFetch", json!({ "url": "https://b.example" })).before(
        Gemini,
        "web_fetch",
        json!({ "prompt": "Read https://a.example now" }),
    );
    assert_eq!(
        answer["hookSpecificOutput"]["tool_input"],
        json!({ "prompt": "Read https://b.example now" })
    );
    let answer = rewriting("mcp__.*", json!({ "b": 2 })).before(
        Grok,
        "s__t",
        json!({ "tool_name": "s__t", "tool_input": { "a": 1 } }),
    );
    assert_eq!(
        answer["hookSpecificOutput"]["updatedInput"],
        json!({ "tool_name": "s__t", "tool_input": { "b": 2 } })
    );
}

#[test]
fn a_rewrite_that_cannot_be_carried_over_refuses_the_call() {
    let answer = rewriting("Glob", json!({ "pattern": "*.md" })).before(
        Grok,
        "list_dir",
        json!({ "target_directory": "." }),
    );
    assert!(is_refusal(&answer) && text(&answer["reason"]).contains("`pattern`"));
}

#[test]
fn results_and_failures_go_to_their_own_events() {
    let sandbox = Sandbox::migrated(&[
        ("PostToolUse", "", hook(RECORD)),
        ("PostToolUseFailure", "", hook(RECORD)),
    ]);
    for host in HOSTS {
        sandbox.after_shell(host, "cat log", "Exit Code: 9", 0);
        sandbox.after_shell(host, "make", "broken", 2);
        sandbox.after_shell(host, "ls | grep x", "", 1);
        let seen = sandbox.seen();
        assert_eq!(seen[0]["tool_response"]["stdout"], "Exit Code: 9");
        assert_eq!(
            (text(&seen[1]["hook_event_name"]), text(&seen[1]["error"])),
            ("PostToolUseFailure", "Exit code 2\nbroken")
        );
        assert_eq!(seen[2]["hook_event_name"], "PostToolUse");
    }
}

#[test]
fn a_replaced_result_hides_the_original() {
    let replacement = says(specific(
        "PostToolUse",
        json!({ "updatedToolOutput": { "stdout": "[hidden]", "stderr": "" } }),
    ));
    let sandbox = Sandbox::migrated(&[("PostToolUse", "Bash", replacement)]);
    assert!(text(&sandbox.after_shell(Gemini, "env", "KEY", 0)["reason"]).ends_with("[hidden]"));
    let result =
        &sandbox.after_shell(Grok, "env", "KEY", 0)["hookSpecificOutput"]["updatedToolOutput"];
    assert_eq!(
        (text(&result["output_for_prompt"]), &result["output"]),
        ("[hidden]", &json!(b"[hidden]"))
    );
    assert_eq!(sandbox.after_shell(Gemini, "env", "[hidden]", 0), json!({}));
}

#[test]
fn an_if_rule_finds_its_command_anywhere_in_the_line() {
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "Bash",
        hook_with(DENY, json!({ "if": "Bash(git push *)" })),
    )]);
    let runs = [
        "git push",
        "ls && git push origin",
        "A=1 git  \"push\" x",
        "echo $(git push x)",
        "sudo -u me git push x",
        "if true; then git push x; fi",
        "g\\it push x",
        "git > log push x",
        "git \\\npush x",
        "gi\\\nt push x",
        "$GIT push x",
        "git \"$verb\"",
        "echo 'unclosed",
        "git {push,pull} x",
        "bash <<E\ngit push x\nE",
        "echo $UNKNOWN",
    ];
    let spares = [
        "git pushed",
        "F=a; touch $F",
        "git status",
        "echo 'git push x'",
        "ls # git push x",
        "git commit -m \"$(date)\"",
        #[cfg(unix)] // On Windows the command is PowerShell's, which has no here-documents.
        "cat <<'E'\ngit push x\nE",
    ];
    for command in runs {
        assert!(sandbox.blocks(Gemini, command), "{command}");
    }
    for command in spares {
        assert!(!sandbox.blocks(Gemini, command), "{command}");
    }
}

#[test]
fn an_if_rule_also_meets_the_command_as_written() {
    for (rule, command) in [
        ("Bash(HUSKY=0 *)", "ls; HUSKY=0 git commit"),
        ("Bash(psql -c \"DROP *)", "psql -c \"DROP TABLE a\" > log"),
    ] {
        assert!(
            Sandbox::migrated(&[("PreToolUse", "Bash", hook_with(DENY, json!({ "if": rule })))])
                .blocks(Grok, command)
        );
    }
}

#[test]
fn a_redacting_hook_sees_all_that_the_model_gets_of_a_cut_off_result() {
    let sandbox = Sandbox::migrated(&[(
        "PostToolUse",
        "Grep",
        hook("cat >> seen # may set updatedToolOutput"),
    )]);
    let result = r#"{"type":"GrepSearch","stdout":[104,105,10,10 [truncated]"#;
    let answer = sandbox.send(
        Grok,
        "PostToolUse",
        json!({ "toolName": "grep", "toolInput": {}, "toolResult": result, "toolResultTruncated": true }),
    );
    assert_eq!(sandbox.seen()[0]["tool_response"]["content"], "hi\n");
    assert_eq!(
        answer["hookSpecificOutput"]["updatedToolOutput"]["stdout"]
            .as_array()
            .unwrap()[..3],
        [104, 105, 10]
    );
}

#[test]
fn an_if_rule_on_paths_goes_by_gitignore() {
    let cases = [
        ("*.lock", "deep/A.LOCK", "a.locks"),
        ("src/**", "src/a/b", "lib/src/a"),
        ("/a", "a", "d/a"),
        ("./.env", "pkg/.env", "env"),
        #[cfg(not(wine))] // Wine makes no symlinks.
        ("real/**", "link/a", "other/a"),
        ("~/*", "../home/a", "a"),
        #[cfg(unix)]
        ("//etc/**", "/etc/a", "etc/a"),
        #[cfg(windows)]
        ("//c/etc/**", "C:/etc/a", "etc/a"),
    ];
    for (pattern, inside, outside) in cases {
        let sandbox = Sandbox::migrated(&[(
            "PreToolUse",
            "",
            hook_with(DENY, json!({ "if": format!("Write({pattern})") })),
        )]);
        crate::system::symlink("real", sandbox.path("link")).unwrap();
        let blocks = |path| {
            is_refusal(&sandbox.before(Grok, "write", json!({ "file_path": path, "content": "" })))
        };
        assert!(blocks(inside) && !blocks(outside), "{pattern}");
    }
}

#[test]
fn a_hook_written_for_grok_keeps_groks_payload() {
    let denies = hook("cat >> seen; echo '{\"decision\": \"deny\", \"reason\": \"no\"}'");
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "run_terminal_command", denies),
        ("StopCancelled", "", hook(RECORD)),
    ]);
    sandbox.migrate().says("keeps running with Grok's payload");
    assert!(sandbox.blocks(Grok, "ls") && !sandbox.blocks(Gemini, "ls"));
    sandbox.send(Grok, "StopCancelled", json!({ "reason": "max_turns" }));
    let seen = sandbox.seen();
    assert_eq!(
        (
            text(&seen[0]["toolInput"]["command"]),
            text(&seen[1]["reason"])
        ),
        ("ls", "max_turns")
    );
}
