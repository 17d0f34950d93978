//! What hooks are shown of Grok's calls, in each of its tool sets.

use crate::sandbox::Host::Grok;
use crate::sandbox::*;
use crate::system::symlink;
use serde_json::{Value, json};
use std::time::Duration;

const HISTORY: &str = "~/grok/chat_history.jsonl";

fn recording(event: &str) -> Sandbox {
    Sandbox::migrated(&[(event, "", hook(RECORD))])
}

/// The name and the input's values of each call that a hook saw, with paths relative to the project.
fn shown(sandbox: &Sandbox, tool: &str, input: Value) -> Vec<String> {
    sandbox.before(Grok, tool, input);
    let mut calls = Vec::new();
    for seen in sandbox.seen() {
        let values: Value = seen["tool_input"]
            .as_object()
            .unwrap()
            .values()
            .map(|value| match value.as_str() {
                Some(text) => sandbox.name_of(text).into(),
                None => value.clone(),
            })
            .collect();
        calls.push(format!("{} {values}", text(&seen["tool_name"])));
    }
    calls
}

fn record_call(sandbox: &Sandbox, name: &str, input: &Value) {
    let call = json!({ "id": "call_1", "name": name, "arguments": input.to_string() });
    let record = json!({ "type": "assistant", "tool_calls": [call] });
    sandbox.write(HISTORY, format!("{record}\n"));
}

fn after(sandbox: &Sandbox, tool: &str, input: &Value, result: &Value) -> Value {
    let fields = json!({
        "toolName": tool, "toolUseId": "call_1", "toolInput": input,
        "toolResult": result, "toolResultTruncated": result.is_string(),
    });
    sandbox.send(Grok, "PostToolUse", fields);
    sandbox.seen().remove(0)
}

fn rewriting(matcher: &str, input: &Value) -> Sandbox {
    let answer = specific("PreToolUse", json!({ "updatedInput": input }));
    Sandbox::migrated(&[("PreToolUse", matcher, says(answer))])
}

#[test]
fn every_tool_set_is_shown_as_claudes_tools() {
    let sandbox = recording("PreToolUse");
    let calls = json!([
        ["hashline_read", { "target_file": "a", "offset": "2" }, r#"Read ["a",2]"#],
        ["hashline_grep", { "pattern": "x", "-i": 1 }, r#"Grep ["x",true,"content"]"#],
        ["run_terminal_cmd", { "command": "ls", "is_background": "Yes" }, r#"Bash ["ls",true]"#],
        ["run_terminal_command", { "command": "ls", "is_background": true }, r#"Bash ["ls",true]"#],
        ["bash", { "command": "ls" }, r#"Bash ["ls"]"#],
        ["read", { "filePath": "a" }, r#"Read ["a"]"#],
        ["edit", { "filePath": "a", "oldString": "", "newString": "y" }, r#"Write ["a","y"]"#],
        ["grep", { "pattern": "x", "include": "*.pem" }, r#"Grep ["x","*.pem","content"]"#],
        ["read_file", { "file_path": "a" }, r#"Read ["a"]"#],
        ["list_dir", { "dir_path": "d" }, r#"Glob ["d","*"]"#],
        ["Write", { "path": "a", "contents": "x" }, r#"Write ["a","x"]"#],
        ["Delete", { "path": "a" }, r#"Write ["a",""]"#],
    ]);
    for call in calls.as_array().unwrap() {
        assert_eq!(
            shown(&sandbox, text(&call[0]), call[1].clone()),
            [text(&call[2])]
        );
    }
}

#[test]
fn a_filter_that_the_tool_set_ignores_is_not_shown() {
    let sandbox = recording("PreToolUse");
    let grep = json!({ "name": "grep", "parameters": { "properties": { "glob": {} } } });
    sandbox.write_json(
        "~/grok/tool_definitions.json",
        &json!([{ "function": grep }]),
    );
    let ignored = shown(
        &sandbox,
        "grep",
        json!({ "pattern": "x", "include": "*.md" }),
    );
    assert_eq!(ignored, [r#"Grep ["x","content"]"#]);
    let obeyed = shown(&sandbox, "grep", json!({ "pattern": "x", "glob": "*.md" }));
    assert_eq!(obeyed, [r#"Grep ["x","*.md","content"]"#]);
}

#[test]
fn a_command_is_shown_with_the_folder_it_runs_in() {
    let record = hook(r#"cat >> "$CLAUDE_PROJECT_DIR/seen""#);
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", record)]);
    sandbox.write("lib/a", "");
    sandbox.before(Grok, "bash", json!({ "command": "ls", "workdir": "lib" }));
    assert_eq!(sandbox.seen()[0]["cwd"], json!(sandbox.path("lib")));
}

#[test]
fn each_change_of_a_batch_or_patch_is_shown() {
    let sandbox = recording("PreToolUse");
    sandbox.write("a", "one\ntwo\nthree\n");
    let edits = json!([
        { "op": "replace", "anchor": "1:ab", "end_anchor": "2:cd→two", "content": "x" },
        { "op": "insert_after", "anchor": "EOF", "content": "y" },
    ]);
    for edits in [edits.to_string().into(), edits] {
        assert_eq!(
            shown(
                &sandbox,
                "hashline_edit",
                json!({ "file_path": "a", "edits": edits })
            ),
            [
                r#"Edit ["a","one\ntwo","x",false]"#,
                r#"Edit ["a","three","three\ny",false]"#
            ]
        );
    }
    let patch = "*** Begin Patch\n*** Add File: n\n+x\n*** Delete File: d\n*** Update File: a\n*** Move to: b\n@@\n one\n-two\n+2\n*** End Patch";
    assert_eq!(
        shown(&sandbox, "apply_patch", json!({ "patch": patch })),
        [
            r#"Write ["n","x\n"]"#,
            r#"Write ["d",""]"#,
            r#"Write ["b","one\ntwo\nthree\n"]"#,
            r#"Write ["a",""]"#,
            r#"Edit ["b","one\ntwo","one\n2",false]"#,
        ]
    );
}

#[test]
fn a_call_that_cannot_be_shown_is_refused_only_if_it_has_a_guard() {
    let guarded = Sandbox::migrated(&[("PreToolUse", "Bash|Read|Edit|mcp__.*", hook("true"))]);
    let unguarded = Sandbox::migrated(&[("PreToolUse", "WebFetch", hook(DENY))]);
    let no_line = json!({ "op": "replace", "anchor": "ab:cd", "content": "x" });
    let calls = json!([
        ["run_terminal_command", { "cmd": "ls" }],
        ["bash", { "command": ["ls"] }],
        ["read_file", { "path": ".env" }],
        ["read_file", { "target_file": "a", "file_path": ".env" }],
        ["hashline_edit", { "file_path": "a", "edits": no_line }],
        ["hashline_edit", { "file_path": "a", "edits": [{ "op": "swap" }] }],
        ["apply_patch", { "patch": "*** Begin Patch\n*** Copy File: a\n*** End Patch" }],
        ["s__t", { "tool_name": "s__t", "tool_input": "[1]" }],
        ["s__t", { "tool_name": "s__t", "tool_input": {}, "text": "x" }],
    ]);
    for call in calls.as_array().unwrap() {
        let (tool, input) = (text(&call[0]), &call[1]);
        assert!(
            is_refusal(&guarded.before(Grok, tool, input.clone())),
            "{call}"
        );
        assert!(
            !is_refusal(&unguarded.before(Grok, tool, input.clone())),
            "{call}"
        );
    }
}

#[test]
fn a_rewrite_uses_the_fields_of_the_tool_set() {
    let read = rewriting("Read", &json!({ "file_path": "/b" }));
    for (tool, key) in [
        ("read_file", "file_path"),
        ("read", "filePath"),
        ("Read", "path"),
    ] {
        let answer = read.before(Grok, tool, json!({ key: "/a" }));
        assert_eq!(
            answer["hookSpecificOutput"]["updatedInput"],
            json!({ key: "/b" })
        );
    }
    let write = rewriting("Write", &json!({ "file_path": "/b", "content": "y" }));
    let input = json!({ "file_path": "/a", "edits": { "op": "write", "content": "x" } });
    assert_eq!(
        write.before(Grok, "hashline_edit", input)["hookSpecificOutput"]["updatedInput"],
        json!({ "file_path": "/b", "edits": [{ "op": "write", "content": "y" }] })
    );
    let patch = json!({ "patch": "*** Begin Patch\n*** Add File: a\n+x\n*** End Patch" });
    assert!(is_refusal(&write.before(Grok, "apply_patch", patch)));
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn a_path_is_the_file_that_grok_opens() {
    let sandbox = recording("PreToolUse");
    sandbox.write("vendor/deep/x", "");
    sandbox.write("a\u{202f}b", "");
    symlink("vendor/deep", sandbox.path("link")).unwrap();
    let rootless = format!("{}/vendor/a", &sandbox.project.to_str().unwrap()[1..]);
    for typed in ["\" vendor/a\n\"", r"'vendor/a\r\n'", &rootless, "link/../a"] {
        let input = json!({ "target_file": typed });
        assert_eq!(
            shown(&sandbox, "read_file", input),
            [r#"Read ["vendor/a"]"#]
        );
    }
    let read = shown(&sandbox, "read_file", json!({ "target_file": "a b" }));
    assert_eq!(read, ["Read [\"a\u{202f}b\"]"]);
    let write = shown(
        &sandbox,
        "write",
        json!({ "file_path": "a b", "content": "" }),
    );
    assert_eq!(write, [r#"Write ["a b",""]"#]);
}

#[test]
fn the_history_tells_a_stray_key_from_an_argument() {
    let sandbox = recording("PreToolUse");
    let input = json!({ "tool_name": "s__t", "tool_input": { "text": "a" }, "text": "b" });
    record_call(&sandbox, "use_tool", &input);
    assert_eq!(
        shown(&sandbox, "s__t", input.clone()),
        [r#"mcp__s__t ["a"]"#]
    );
    record_call(&sandbox, "s__t", &input);
    assert_eq!(
        shown(&sandbox, "s__t", input),
        [r#"mcp__s__t ["s__t",{"text":"a"},"b"]"#]
    );
}

#[test]
fn cut_off_arguments_are_read_from_their_file_and_never_from_an_older_call() {
    let sandbox = recording("PreToolUse");
    let cut = json!({ "toolName": "s__t", "toolUseId": "call_1", "toolInput": "{ [truncated]", "toolInputTruncated": true });
    sandbox.write("arguments", r#"{"text":"a"}"#);
    sandbox.write("call", r#"{"tool_name":"s__t","tool_input":{"text":"a"}}"#);
    for input in [
        json!({ "tool_name": "s__t", "tool_input_file": "arguments", "tool_input": null }),
        json!({ "file": "call", "description": "save" }),
    ] {
        record_call(&sandbox, "use_tool", &input);
        sandbox.send(Grok, "PreToolUse", cut.clone());
        assert_eq!(sandbox.seen()[0]["tool_input"], json!({ "text": "a" }));
    }
    let result = json!({ "type": "tool_result", "tool_call_id": "call_1" });
    sandbox.write(HISTORY, format!("{}{result}\n", sandbox.read(HISTORY)));
    assert!(is_refusal(&sandbox.send(Grok, "PreToolUse", cut)));
}

#[test]
fn a_cut_does_not_change_how_a_call_went() {
    let sandbox = Sandbox::migrated(&[
        ("PostToolUse", "", hook(RECORD)),
        ("PostToolUseFailure", "", hook(RECORD)),
    ]);
    let command = json!({ "command": "make" });
    sandbox.write("~/grok/terminal/call_1.log", b"out\xff");
    let early_cut = json!(r#"{"type":"Bash","output":[111,117 [truncated]"#);
    for (success, event) in [(false, "PostToolUseFailure"), (true, "PostToolUse")] {
        let mut log = Vec::new();
        for (session, success) in [("one", success), ("other", !success)] {
            let call = json!({ "tool_call_id": "call_1", "success": success });
            log.push(
                json!({ "sid": session, "msg": "shell.tool.exec_done", "ctx": call }).to_string(),
            );
        }
        sandbox.write("~/.grok/logs/unified.jsonl", log.join("\n"));
        let seen = after(&sandbox, "run_terminal_command", &command, &early_cut);
        assert_eq!(seen["hook_event_name"], event);
    }
    let late_cut = json!(r#"{"type":"Bash","output_for_prompt":"exit: 3 [long]\nou [truncated]"#);
    let seen = after(&sandbox, "run_terminal_command", &command, &late_cut);
    assert_eq!(seen["error"], "Exit code 3\nout\u{fffd}");

    let write = json!({ "file_path": "a", "content": "x" });
    for (old, kind) in [("", "create"), ("old", "update")] {
        let cut = format!(
            r#"{{"type":"SearchReplace","EditsApplied":{{"old_string":"{old}","new_string":"x [truncated]"#
        );
        let seen = after(&sandbox, "write", &write, &cut.into());
        assert_eq!(seen["tool_response"]["type"], kind);
    }

    sandbox.write("a", "one\ntwo\nthree");
    let read = json!({ "target_file": "a", "offset": -2, "limit": 1 });
    let seen = after(&sandbox, "read_file", &read, &json!("{ [truncated]"));
    assert_eq!(seen["tool_response"]["file"]["content"], "two\n");
}

#[test]
fn an_error_inside_a_result_is_a_failure() {
    let sandbox = recording("PostToolUseFailure");
    let calls = json!([
        ["web_fetch", { "url": "u" }, { "type": "WebFetch", "Error": { "message": "no" } }],
        ["skill", { "name": "s" }, { "type": "Skill", "success": false, "tool_result": "no" }],
        ["todo_write", {}, { "type": "Todo", "DuplicateId": "no" }],
        ["grep_files", { "pattern": "x" }, { "type": "CodexGrepFiles", "Error": "no" }],
        ["kill_command_or_subagent", {}, { "type": "KillTask", "TaskNotFound": "no" }],
    ]);
    for call in calls.as_array().unwrap() {
        assert_eq!(
            after(&sandbox, text(&call[0]), &call[1], &call[2])["error"],
            "no"
        );
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs jq, which Wine lacks")]
fn a_stop_hook_finds_a_reply_that_grok_writes_late() {
    let copy = hook(r#"cat > seen; cp "$(jq -r .transcript_path seen)" copy"#);
    for (event, agent) in [("Stop", None), ("SubagentStop", Some("explore"))] {
        let sandbox = Sandbox::migrated(&[(event, "", copy.clone())]);
        let prompt = json!({ "type": "user", "content": "Go.", "prompt_index": 0 });
        sandbox.write(HISTORY, format!("{prompt}\n"));
        let fields = json!({
            "reason": "end_turn", "subagentType": agent, "lastAssistantMessage": "All… [+6 chars]",
            "backgroundTasks": [{ "id": "1", "agentType": "plan" }],
        });
        let child = sandbox.start_entry(GROK, &sandbox.payload(Grok, event, fields));
        std::thread::sleep(Duration::from_millis(200));
        let reply = json!({ "type": "assistant", "content": "All done." });
        sandbox.write(HISTORY, format!("{prompt}\n{reply}\n"));
        sandbox.finish(child.unwrap()).exits(0);

        assert_eq!(sandbox.read("copy").matches("All done.").count(), 1);
        let seen = sandbox.seen().remove(0);
        assert_eq!(seen["last_assistant_message"], "All done.");
        assert_eq!(
            seen["background_tasks"],
            json!([{ "id": "1", "agent_type": "plan" }])
        );
    }
}

#[test]
fn only_the_users_prompts_reach_prompt_hooks() {
    let sandbox = recording("UserPromptSubmit");
    for id in ["subagent-completed-1", "notifications-1", "3f2a"] {
        sandbox.send(
            Grok,
            "UserPromptSubmit",
            json!({ "prompt": id, "promptId": id }),
        );
    }
    let seen = sandbox.seen();
    assert_eq!((seen.len(), text(&seen[0]["prompt"])), (1, "3f2a"));
}

#[test]
fn a_hook_on_calls_that_grok_does_not_show_differs() {
    for (matcher, words) in [
        ("WebSearch", "features.backend_tools"),
        ("", "features.backend_tools"),
        ("WebFetch", "features.backend_tools"),
        ("Skill", "SKILL.md"),
        ("NotebookEdit", "like any other file"),
    ] {
        let sandbox = Sandbox::with(&[("PreToolUse", matcher, hook(DENY))]);
        sandbox
            .run("--to grok --dry-run")
            .says("differs")
            .says(words);
    }
}
