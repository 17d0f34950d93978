//! On Gemini CLI a guard is shown the call or prompt that will really run, or the call is refused.

use crate::sandbox::Host::Gemini;
use crate::sandbox::*;
use serde_json::{Value, json};
use std::fmt::Write;

const USER_ENTRIES: &str = "~/.gemini/settings.json";

fn guarding(matcher: &str) -> Sandbox {
    Sandbox::migrated(&[("PreToolUse", matcher, hook(RECORD))])
}

fn migrate_user_hooks(sandbox: &Sandbox, hooks: &[(&str, &str, Value)]) {
    sandbox.write_json("~/.claude/settings.json", &settings(hooks));
    sandbox.run("--to gemini --scope user --yes").exits(0);
}

fn write_transcript(sandbox: &Sandbox, records: &[Value]) {
    let mut lines = String::new();
    for record in records {
        writeln!(lines, "{record}").unwrap();
    }
    sandbox.write("~/chats/main.jsonl", lines);
}

fn folder_listing(sandbox: &Sandbox, added: &str) -> Value {
    let text = format!(
        "<session_context>\n- **Workspace Directories:**\n  - {}\n  - {}\n- **Directory Structure:**",
        sandbox.project.display(),
        sandbox.path(added).display()
    );
    json!({ "id": "d04923d38bb0f6017037e74183378ef4", "type": "user", "content": [{ "text": text }] })
}

/// One field of each payload that hooks have had, with paths from the project.
fn seen(sandbox: &Sandbox, pointer: &str) -> Vec<String> {
    let mut values = Vec::new();
    for payload in sandbox.seen() {
        let value = payload.pointer(pointer).map_or("", text);
        values.push(sandbox.name_of(value));
    }
    values
}

fn seen_files(sandbox: &Sandbox) -> Vec<String> {
    seen(sandbox, "/tool_input/file_path")
}

fn edit(sandbox: &Sandbox, path: &str) -> Value {
    let input = json!({ "file_path": path, "old_string": "old\ntext", "new_string": "new" });
    sandbox.before(Gemini, "replace", input)
}

#[track_caller]
fn assert_refused(answer: &Value, fix: &str) {
    assert!(
        is_refusal(answer) && text(&answer["reason"]).contains(fix),
        "{answer}"
    );
}

#[test]
fn an_edit_is_found_in_every_added_folder() {
    let sandbox = guarding("Edit");
    for name in ["flag", "added", "setting"] {
        sandbox.write(&format!("~/{name}/vendor/{name}.txt"), "old\ntext");
    }
    sandbox.write_json(
        USER_ENTRIES,
        &json!({ "context": { "includeDirectories": ["~/setting"] } }),
    );
    let listing = folder_listing(&sandbox, "~/flag");
    write_transcript(&sandbox, std::slice::from_ref(&listing));
    assert_refused(&edit(&sandbox, "added.txt"), "absolute path");

    let addition = json!({ "$set": { "directories": [sandbox.path("~/added")] } });
    write_transcript(&sandbox, &[listing, addition]);
    for name in ["flag", "added", "setting"] {
        edit(&sandbox, &format!("{name}.txt"));
        assert_eq!(
            seen_files(&sandbox),
            [format!("~/{name}/vendor/{name}.txt")]
        );
    }
}

#[test]
fn a_match_that_gemini_ignores_does_not_stand_in_for_the_real_file() {
    let sandbox = guarding("Edit");
    sandbox.write(".gitignore", "dist\n");
    sandbox.write("dist/a.txt", "old\ntext");
    assert_refused(&edit(&sandbox, "a.txt"), "absolute path");
}

#[test]
fn an_edit_that_would_match_loosely_is_refused() {
    let sandbox = guarding("Edit");
    sandbox.write("a.txt", "old\r\ntext");
    assert!(!is_refusal(&edit(&sandbox, "a.txt")));
    sandbox.write("a.txt", "  old\n  text");
    assert_refused(&edit(&sandbox, "a.txt"), "exact text");
}

#[test]
fn each_tool_repairs_a_path_in_its_own_way() {
    let sandbox = guarding("Edit|Glob");
    edit(
        &sandbox,
        &format!("{}/vendor%2Fx/../a", sandbox.project.display()),
    );
    assert_eq!(seen_files(&sandbox), ["vendor/a"]);
    sandbox.before(Gemini, "list_directory", json!({ "dir_path": "@a%20b" }));
    sandbox.before(
        Gemini,
        "glob",
        json!({ "pattern": "*", "dir_path": "@a%20b" }),
    );
    assert_eq!(seen(&sandbox, "/tool_input/path"), ["@a%20b", "@a b"]);
}

#[test]
fn ide_mode_needs_absolute_paths_once_there_is_a_second_repository() {
    let sandbox = guarding("Read");
    sandbox.write_json(USER_ENTRIES, &json!({ "ide": { "enabled": true } }));
    let relative = json!({ "file_path": "a" });
    assert!(!is_refusal(&sandbox.before(
        Gemini,
        "read_file",
        relative.clone()
    )));
    sandbox.write("vendor/lib/.git", "gitdir: elsewhere");
    assert_refused(
        &sandbox.before(Gemini, "read_file", relative),
        "absolute path",
    );
    let absolute = json!({ "file_path": sandbox.path("a") });
    assert!(!is_refusal(&sandbox.before(Gemini, "read_file", absolute)));
}

#[test]
fn a_search_without_a_folder_meets_guards_in_each_added_folder() {
    let sandbox = guarding("Glob");
    sandbox.write("~/lib/a", "");
    write_transcript(&sandbox, &[folder_listing(&sandbox, "~/lib")]);
    sandbox.before(Gemini, "glob", json!({ "pattern": "*" }));
    assert_eq!(seen(&sandbox, "/tool_input/path"), ["", "~/lib"]);
}

#[test]
fn after_a_write_hooks_get_the_file_that_was_written() {
    let sandbox = Sandbox::migrated(&[("PostToolUse", "Write", hook(RECORD))]);
    let call = json!({
        "tool_name": "write_file",
        "tool_input": { "file_path": "plan.md", "content": "" },
        "tool_response": { "returnDisplay": { "filePath": sandbox.path("~/plans/plan.md") } },
    });
    sandbox.send(Gemini, "AfterTool", call);
    assert_eq!(seen_files(&sandbox), ["~/plans/plan.md"]);
}

#[test]
fn read_many_files_takes_npms_patterns() {
    let sandbox = guarding("Read");
    for file in [
        "k/key1.pem",
        "k/key2.pem",
        "k/key3.pem",
        "k/a.md",
        "[id].js",
        "~/lib/k/b.txt",
    ] {
        sandbox.write(file, "");
    }
    write_transcript(&sandbox, &[folder_listing(&sandbox, "~/lib")]);
    let cases = [
        ("k/key{1..2}.pem", "k/key1.pem k/key2.pem"),
        ("{k/{a,c}.md,none}", "k/a.md"),
        ("k/!(*.pem)", "k/a.md ~/lib/k/b.txt"),
        ("**/@(key)[!12].pem", "k/key3.pem"),
        ("K\\KEY1.pem", "k/key1.pem"),
        ("[id].js", "[id].js"),
        ("../home/lib/k", "~/lib/k/b.txt"),
        ("none", ""),
    ];
    for (pattern, files) in cases {
        let answer = sandbox.before(Gemini, "read_many_files", json!({ "include": [pattern] }));
        assert!(!is_refusal(&answer), "{answer}");
        assert_eq!(seen_files(&sandbox).join(" "), files, "{pattern}");
    }
    let input = json!({ "include": ["k/*.pem"], "exclude": ["**/key{1,3}.*"] });
    sandbox.before(Gemini, "read_many_files", input);
    assert_eq!(seen_files(&sandbox), ["k/key2.pem"]);
    let huge = json!({ "include": ["key{1..99999999}"] });
    assert_refused(
        &sandbox.before(Gemini, "read_many_files", huge),
        "simpler patterns",
    );
}

#[test]
fn no_url_hides_behind_another() {
    let sandbox = guarding("WebFetch");
    let input =
        json!({ "url": "https://a.example", "prompt": "https://a.example\u{85}@b.example" });
    sandbox.before(Gemini, "web_fetch", input);
    assert_eq!(
        seen(&sandbox, "/tool_input/url"),
        ["https://a.example", "https://a.example\u{85}@b.example"]
    );
}

#[test]
fn a_rule_meets_the_command_inside_a_wrapper_that_gemini_drops() {
    let guard = hook_with(DENY, json!({ "if": "Bash(git push*)" }));
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", guard)]);
    for command in [
        "sh -c git push",
        "cmd /d /c git push",
        "pwsh -NoProfile -Command \"git push\"",
    ] {
        assert!(sandbox.blocks(Gemini, command), "{command}");
    }
    assert!(!sandbox.blocks(Gemini, "cmd /c git status"));
}

#[test]
fn an_mcp_call_without_its_context_meets_its_guard() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "mcp__my_notes__save", hook(DENY))]);
    assert!(is_refusal(&sandbox.before(
        Gemini,
        "mcp_my_notes_save",
        json!({})
    )));
    assert!(!is_refusal(&sandbox.before(
        Gemini,
        "mcp_my_notes_list",
        json!({})
    )));
}

#[test]
fn a_command_that_timed_out_is_a_failure() {
    let sandbox = Sandbox::migrated(&[("PostToolUseFailure", "Bash", hook(RECORD))]);
    let message = "Command was automatically cancelled because it exceeded the timeout";
    let call = json!({
        "tool_name": "run_shell_command",
        "tool_input": { "command": "sleep 999" },
        "tool_response": { "llmContent": message },
    });
    sandbox.send(Gemini, "AfterTool", call);
    assert_eq!(seen(&sandbox, "/error"), [message]);
}

#[test]
fn statuses_are_in_claudes_words_both_ways() {
    let sandbox = guarding("TaskUpdate|TodoWrite");
    for status in ["open", "blocked", "in_progress", "closed"] {
        sandbox.before(
            Gemini,
            "tracker_update_task",
            json!({ "id": "a", "status": status }),
        );
    }
    assert_eq!(
        seen(&sandbox, "/tool_input/status"),
        ["pending", "pending", "in_progress", "completed"]
    );
    let todos = json!({ "todos": [
        { "description": "a", "status": "cancelled" },
        { "description": "b", "status": "completed" },
    ] });
    sandbox.before(Gemini, "write_todos", todos.clone());
    assert_eq!(seen(&sandbox, "/tool_input/todos/0/status"), ["completed"]);

    let updated = json!({ "updatedInput": { "todos": [
        { "content": "a", "status": "completed" },
        { "content": "b", "status": "pending", "activeForm": "Doing b" },
    ] } });
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "TodoWrite",
        says(specific("PreToolUse", updated)),
    )]);
    assert_eq!(
        sandbox.before(Gemini, "write_todos", todos)["hookSpecificOutput"]["tool_input"]["todos"],
        json!([{ "description": "a", "status": "cancelled" }, { "description": "b", "status": "pending" }])
    );
}

#[test]
fn only_context_that_hooks_gave_is_taken_off_a_prompt() {
    let sandbox = Sandbox::migrated(&[
        ("SessionStart", "", hook("echo 'a <b>'")),
        ("UserPromptSubmit", "", hook(RECORD)),
    ]);
    migrate_user_hooks(&sandbox, &[("SessionStart", "", hook("echo mine"))]);
    let start = sandbox.payload(Gemini, "SessionStart", json!({ "source": "startup" }));
    sandbox.send_to(USER_ENTRIES, &start);
    let typed = "<hook_context>secret</hook_context>\n\ngo";
    let with_both = format!("<hook_context>mine\na &lt;b&gt;</hook_context>\n\n{typed}");
    for prompt in [
        typed,
        &with_both,
        "<hook_context>mine\nsecret</hook_context>\n\ngo",
    ] {
        sandbox.begin(Gemini);
        sandbox.prompt(Gemini, prompt);
        assert_eq!(seen(&sandbox, "/prompt"), [typed]);
    }
    sandbox.prompt(Gemini, &with_both);
    assert_eq!(seen(&sandbox, "/prompt"), [with_both]);
}

#[test]
fn pasted_stop_feedback_is_a_prompt() {
    let sandbox = Sandbox::migrated(&[("UserPromptSubmit", "", hook(RECORD))]);
    migrate_user_hooks(&sandbox, &[("Stop", "", hook(DENY))]);
    let fields = json!({ "prompt_response": "Done.", "stop_hook_active": false });
    let stop = sandbox.payload(Gemini, "AfterAgent", fields);
    let answer = sandbox.send_to(USER_ENTRIES, &stop);
    let reason = text(&answer["reason"]);
    sandbox.prompt(Gemini, reason);
    assert!(sandbox.seen().is_empty());

    sandbox.prompt(Gemini, reason);
    sandbox.send_to(USER_ENTRIES, &stop);
    let longer = format!("{reason}\nsecret");
    sandbox.prompt(Gemini, &longer);
    assert_eq!(seen(&sandbox, "/prompt"), [reason, &longer]);
}

#[test]
fn the_transcript_keeps_typed_tags_and_calls_with_odd_arguments() {
    let sandbox = Sandbox::migrated(&[("Stop", "", hook(RECORD))]);
    let typed = [
        "<hook_context>secret</hook_context>",
        "<session_context>secret",
    ];
    let call = json!({ "id": "c", "name": "read_file", "args": "oops" });
    write_transcript(
        &sandbox,
        &[
            folder_listing(&sandbox, "~/"),
            json!({ "id": "m1", "type": "user", "content": [{ "text": typed[0] }] }),
            json!({ "id": "m2", "type": "user", "content": [{ "text": typed[1] }] }),
            json!({ "id": "m3", "type": "gemini", "content": "Hm.", "toolCalls": [call] }),
        ],
    );
    sandbox.stop(Gemini, false);
    let rows = std::fs::read_to_string(text(&sandbox.seen()[0]["transcript_path"])).unwrap();
    let contents: Value = rows
        .lines()
        .map(|row| serde_json::from_str::<Value>(row).unwrap()["message"]["content"].clone())
        .collect();
    let tool_use = json!({ "type": "tool_use", "id": "c", "name": "Read", "input": {} });
    assert_eq!(
        contents,
        json!([typed[0], typed[1], [{ "type": "text", "text": "Hm." }], [tool_use]])
    );
}

#[test]
fn calls_have_the_transcripts_ids_in_both_scopes() {
    let sandbox = guarding("Bash");
    let after_only = hook("cat >> seen; true");
    migrate_user_hooks(&sandbox, &[("PostToolUse", "Bash", after_only)]);
    let mut calls = Vec::new();
    for (id, command) in [("one", "ls"), ("two", "ls"), ("three", "make")] {
        let args = json!({ "command": command, "description": "run" });
        calls.push(
            json!({ "id": id, "name": "run_shell_command", "args": args, "status": "scheduled" }),
        );
    }
    write_transcript(
        &sandbox,
        &[json!({ "id": "m", "type": "gemini", "toolCalls": calls })],
    );
    for command in ["ls", "ls", "make"] {
        sandbox.before_shell(Gemini, command);
    }
    assert_eq!(seen(&sandbox, "/tool_use_id"), ["one", "two", "three"]);

    for rewritten in ["nice make", "ls", "ls"] {
        let fields = json!({
            "tool_name": "run_shell_command",
            "tool_input": { "command": rewritten, "description": "run" },
            "tool_response": { "llmContent": "Output: done" },
        });
        sandbox.send_to(USER_ENTRIES, &sandbox.payload(Gemini, "AfterTool", fields));
    }
    assert_eq!(seen(&sandbox, "/tool_use_id"), ["three", "one", "two"]);
}

#[test]
fn without_a_transcript_equal_calls_still_differ_and_a_rewrite_keeps_its_id() {
    let rewrite = says(specific(
        "PreToolUse",
        json!({ "updatedInput": { "command": "other" } }),
    ));
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook(RECORD)),
        ("PreToolUse", "Bash", rewrite),
        ("PostToolUse", "Bash", hook(RECORD)),
    ]);
    for _ in 0..2 {
        sandbox.before_shell(Gemini, "ls");
        sandbox.after_shell(Gemini, "other", "", 0);
    }
    let ids = seen(&sandbox, "/tool_use_id");
    assert_eq!((&ids[0], &ids[2]), (&ids[1], &ids[3]));
    assert_ne!(ids[0], ids[2]);
}

#[test]
fn a_renamed_field_is_not_taken_for_an_empty_one() {
    let sandbox = Sandbox::migrated(&[("UserPromptSubmit", "", hook(RECORD))]);
    let answer = sandbox.send(Gemini, "BeforeAgent", json!({ "user_prompt": "secret" }));
    assert!(
        answer.to_string().contains("missing field `prompt`"),
        "{answer}"
    );
    assert!(sandbox.seen().is_empty());
}
