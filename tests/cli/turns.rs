//! Sessions, prompts, stops, subagents, compaction and the transcript.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};

fn recording(events: &[&str]) -> Sandbox {
    Sandbox::migrated(&Vec::from_iter(
        events.iter().map(|event| (*event, "", hook(RECORD))),
    ))
}

fn column(rows: &[Value], key: &str) -> Value {
    rows.iter().map(|row| row[key].clone()).collect()
}

fn lines(records: &[Value]) -> String {
    records
        .iter()
        .map(|record| record.to_string() + "\n")
        .collect()
}

#[test]
fn a_stop_gate_gives_up_and_its_retries_are_no_prompts() {
    let sandbox = Sandbox::migrated(&[
        ("Stop", "", hook("cat >> seen; exit 2")),
        ("UserPromptSubmit", "", hook("touch prompted")),
    ]);
    for round in 0..8 {
        let answer = sandbox.stop(Gemini, round > 0);
        sandbox.prompt(Gemini, text(&answer["reason"]));
    }
    assert!(!is_refusal(&sandbox.stop(Gemini, true)) && !sandbox.exists("prompted"));
    sandbox.prompt(Gemini, "Stop hook feedback: typed by hand");
    assert!(sandbox.exists("prompted"));
    sandbox.stop(Gemini, false);
    assert_eq!(
        column(&sandbox.seen(), "stop_hook_active"),
        json!([false, true, true, true, true, true, true, true, true, false])
    );
}

#[test]
fn only_claudes_moments_reach_hooks() {
    let sandbox = Sandbox::migrated(&[
        ("SessionStart", "", hook("echo start")),
        ("UserPromptSubmit", "", hook(RECORD)),
        ("Stop", "", hook(RECORD)),
        ("SessionEnd", "", hook(RECORD)),
    ]);
    sandbox.begin(Gemini);
    sandbox.prompt(Gemini, "<hook_context>start</hook_context>\n\ntyped");
    for _ in 0..3 {
        sandbox.send(Gemini, "SessionEnd", json!({ "reason": "exit" }));
    }
    sandbox.begin(Grok);
    sandbox.prompt(Grok, "<user_query>\ntyped\n</user_query>");
    sandbox.send(
        Grok,
        "UserPromptSubmit",
        json!({ "prompt": "x", "promptId": "task-completed-1" }),
    );
    sandbox.send(
        Grok,
        "UserPromptSubmit",
        json!({ "prompt": "x", "sessionId": "two", "subagentType": "explore" }),
    );
    sandbox.send(
        Grok,
        "SessionEnd",
        json!({ "sessionId": "two", "subagentType": "explore" }),
    );
    sandbox.send(Grok, "Stop", json!({ "reason": "shutdown" }));
    let seen = sandbox.seen();
    assert_eq!(
        (column(&seen, "prompt"), column(&seen, "reason")),
        (
            json!(["typed", null, "typed"]),
            json!([null, "other", null])
        )
    );
}

#[test]
fn continue_false_ends_the_turn() {
    let sandbox = Sandbox::migrated(&[(
        "PostToolUse",
        "Bash",
        says(json!({ "continue": false, "stopReason": "spent" })),
    )]);
    assert_eq!(
        sandbox.after_shell(Gemini, "ls", "", 0),
        json!({ "continue": false, "stopReason": "spent" })
    );
    sandbox.begin(Grok);
    sandbox.after_shell(Grok, "ls", "", 0);
    assert!(sandbox.blocks(Grok, "ls"));
    sandbox.prompt(Grok, "go on");
    assert!(!sandbox.blocks(Grok, "ls"));
}

#[test]
fn a_gemini_subagent_is_recognised_from_start_to_stop() {
    let briefing = says(specific(
        "SubagentStart",
        json!({ "additionalContext": "BRIEF" }),
    ));
    let gate = hook(
        "cat > last; cat last >> seen; grep -q 'stop_hook_active\":false' last && exit 2; true",
    );
    let sandbox = Sandbox::migrated(&[
        ("SubagentStart", "Explore", briefing),
        ("SubagentStop", "", gate),
        ("PreToolUse", "Bash", hook(RECORD)),
    ]);
    let task = json!({ "agent_name": "codebase_investigator", "prompt": "Look." });
    assert_eq!(
        sandbox.before(Gemini, "invoke_agent", task.clone())["hookSpecificOutput"]["tool_input"]["prompt"],
        "BRIEF\n\nLook."
    );
    sandbox.before_shell(Gemini, "inside");
    let finish = || {
        is_refusal(&sandbox.before(
            Gemini,
            "complete_task",
            json!({ "result": { "response": "Found." } }),
        ))
    };
    assert!(finish() && !finish());
    sandbox.send(
        Gemini,
        "AfterTool",
        json!({ "tool_name": "invoke_agent", "tool_input": task, "tool_response": {} }),
    );
    sandbox.before_shell(Gemini, "outside");
    let seen = sandbox.seen();
    assert_eq!(
        column(&seen, "agent_type"),
        json!(["Explore", "Explore", "Explore", null])
    );
    assert_eq!(
        (
            &seen[0]["agent_id"],
            text(&seen[1]["last_assistant_message"])
        ),
        (&seen[1]["agent_id"], "Found.")
    );
}

#[test]
fn a_declined_gemini_subagent_marks_no_later_call() {
    let sandbox = recording(&["PreToolUse"]);
    sandbox.before(
        Gemini,
        "invoke_agent",
        json!({ "agent_name": "generalist", "prompt": "Look." }),
    );
    sandbox.write(
        "~/chats/main.jsonl",
        lines(&[json!({ "type": "gemini", "toolCalls": [{ "name": "invoke_agent", "status": "cancelled" }] })]),
    );
    sandbox.before_shell(Gemini, "ls");
    assert_eq!(column(&sandbox.seen(), "agent_id"), json!([null, null]));
}

#[test]
fn gemini_compaction_hooks_fire_only_when_it_compacts() {
    let sandbox = Sandbox::migrated(&[
        ("PreCompact", "", hook(RECORD)),
        ("PostCompact", "", hook(RECORD)),
        ("SessionStart", "compact", hook("echo RULES")),
    ]);
    let request = |tokens: u64, texts: &[&str]| {
        sandbox.write(
            "~/chats/main.jsonl",
            lines(&[json!({ "id": tokens.to_string(), "type": "gemini", "tokens": { "input": tokens } })]),
        );
        sandbox.send(Gemini, "PreCompress", json!({ "trigger": "auto" }));
        let messages = texts
            .iter()
            .zip(["user", "model"].iter().cycle())
            .map(|(text, role)| json!({ "role": role, "content": text }));
        sandbox.send(
            Gemini,
            "BeforeModel",
            json!({ "llm_request": { "messages": Value::from_iter(messages) } }),
        )
    };
    assert_eq!(request(100, &["hello"]), json!({}));
    assert!(sandbox.seen().is_empty());
    let compacted = [
        "SUMMARY",
        "Got it. Thanks for the additional context!",
        "more",
    ];
    for answer in [request(600_000, &compacted), request(200, &compacted)] {
        assert_eq!(
            answer["hookSpecificOutput"]["llm_request"]["messages"][0]["content"],
            "SUMMARY\n\nRULES"
        );
    }
    assert_eq!(
        column(&sandbox.seen(), "hook_event_name"),
        json!(["PreCompact", "PostCompact"])
    );
}

#[test]
fn a_permission_prompt_shows_its_call() {
    let sandbox = Sandbox::migrated(&[
        ("PermissionRequest", "Bash", hook(RECORD)),
        ("Notification", "permission_prompt", hook(RECORD)),
    ]);
    for (host, fields) in [
        (Gemini, json!({ "notification_type": "ToolPermission" })),
        (Grok, json!({ "notificationType": "permission_prompt" })),
    ] {
        sandbox.before_shell(host, "make");
        sandbox.send(host, "Notification", fields);
        let seen = sandbox.seen();
        assert_eq!(
            (
                text(&seen[0]["tool_input"]["command"]),
                text(&seen[1]["notification_type"])
            ),
            ("make", "permission_prompt")
        );
    }
}

#[test]
fn the_transcript_is_claudes_private_and_grows_with_the_hosts() {
    let sandbox = recording(&["Stop"]);
    let call = json!({ "id": "m2", "type": "gemini", "content": "On it.", "toolCalls": [{ "id": "c", "name": "run_shell_command", "args": { "command": "ls" } }] });
    let gemini = [
        json!({ "id": "m1", "type": "user", "content": [{ "text": "List." }] }),
        call.clone(),
        call,
        json!({ "id": "m3", "type": "user", "content": [{ "functionResponse": { "id": "c", "response": { "output": "a" } } }] }),
    ];
    let grok = [
        json!({ "type": "system", "content": "You are Grok." }),
        json!({ "type": "user", "content": [{ "text": "<user_query>\nList.\n</user_query>" }], "prompt_index": 0 }),
        json!({ "type": "assistant", "content": "On it.", "tool_calls": [{ "id": "c", "name": "run_terminal_command", "arguments": "{\"command\": \"ls\"}" }] }),
        json!({ "type": "tool_result", "tool_call_id": "c", "content": "a" }),
    ];
    for (host, file, records) in [
        (Gemini, "~/chats/main.jsonl", gemini),
        (Grok, "~/grok/chat_history.jsonl", grok),
    ] {
        let whole = lines(&records);
        // It grows, first to the middle of a line, and is then rewritten without its start.
        for text in [&whole[..whole.len() - 9], &whole, &lines(&records[2..])] {
            sandbox.write(file, text);
            sandbox.stop(host, false);
        }
        let path = text(&sandbox.seen()[0]["transcript_path"]).to_owned();
        let rows = std::fs::read_to_string(&path).unwrap();
        let contents = rows
            .lines()
            .map(|row| serde_json::from_str::<Value>(row).unwrap()["message"]["content"].clone());
        let expected = json!([
            "List.",
            [{ "type": "text", "text": "On it." }],
            [{ "type": "tool_use", "id": "c", "name": "Bash", "input": { "command": "ls" } }],
            [{ "type": "tool_result", "tool_use_id": "c", "content": "a", "is_error": false }],
        ]);
        assert_eq!(Value::from_iter(contents), expected);
        #[cfg(unix)]
        assert_eq!(crate::system::mode(path) & 0o077, 0);
    }
}
