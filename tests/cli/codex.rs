//! Codex: patches, reads through the shell, answers, packages and copies.

use crate::sandbox::*;
use serde_json::{Value, json};

pub const CODEX: &str = ".codex/hooks.json";
const ROLLOUT: &str = "~/rollout.jsonl";

pub fn migrated(hooks: &[(&str, &str, Value)]) -> Sandbox {
    let sandbox = Sandbox::with(hooks);
    sandbox.run("--to codex --yes").exits(0);
    sandbox
}

pub fn payload(sandbox: &Sandbox, event: &str, fields: Value) -> Value {
    let common = json!({
        "session_id": "one",
        "transcript_path": sandbox.path(ROLLOUT),
        "cwd": sandbox.project,
        "hook_event_name": event,
    });
    merged(common, fields)
}

pub fn send(sandbox: &Sandbox, event: &str, fields: Value) -> Value {
    sandbox.send_to(CODEX, &payload(sandbox, event, fields))
}

pub fn call(tool: &str, command: &str) -> Value {
    json!({ "tool_name": tool, "tool_input": { "command": command }, "tool_use_id": "call_1" })
}

pub fn shell(sandbox: &Sandbox, command: &str) -> Value {
    send(sandbox, "PreToolUse", call("Bash", command))
}

fn wrapped(body: &str) -> String {
    format!("*** Begin Patch\n{body}\n*** End Patch")
}

pub fn patch(sandbox: &Sandbox, body: &str) -> Value {
    send(sandbox, "PreToolUse", call("apply_patch", &wrapped(body)))
}

/// The tool, and the path within the project, of each payload that was recorded.
fn seen_files(sandbox: &Sandbox) -> Vec<String> {
    let mut files = Vec::new();
    for seen in sandbox.seen() {
        let input = &seen["tool_input"];
        let path = input["file_path"].as_str().or(input["path"].as_str());
        let path = sandbox.name_of(path.unwrap_or_default());
        files.push(format!("{} {path}", text(&seen["tool_name"])));
    }
    files
}

fn rewriting(filter: &str) -> Value {
    hook(&format!(
        "jq '{{hookSpecificOutput: {{hookEventName: \"PreToolUse\", updatedInput: (.tool_input | {filter})}}}}'"
    ))
}

#[test]
fn a_guard_sees_every_file_of_a_patch_and_both_ends_of_a_move() {
    let sandbox = migrated(&[("PreToolUse", "Edit|Write", hook(RECORD))]);
    let body = "*** Add File: x/../a\n+x\n*** Update File: b\n*** Move to: c \n@@\n-one\n+two\n*** Delete File: d";
    assert_eq!(patch(&sandbox, body), json!({}));
    let expected = ["Write a", "Write c", "Write b", "Edit c", "Write d"];
    assert_eq!(seen_files(&sandbox), expected);
}

#[test]
fn a_guard_on_edits_sees_a_deletion_and_no_new_file() {
    let sandbox = migrated(&[("PreToolUse", "Edit", hook(DENY))]);
    assert!(is_refusal(&patch(&sandbox, "*** Delete File: a")));
    assert!(!is_refusal(&patch(&sandbox, "*** Add File: a\n+x")));
    assert!(is_refusal(&patch(&sandbox, "*** Copy File: a")));
}

#[test]
fn a_patch_that_codex_would_not_show_is_refused_where_files_have_a_guard() {
    let guarded = migrated(&[("PreToolUse", "Write", hook("true"))]);
    let unguarded = migrated(&[("PreToolUse", "Bash", hook("true"))]);
    let plain = format!(
        "apply_patch <<'END'\n{}\nEND",
        wrapped("*** Delete File: a")
    );
    for hidden in [
        format!("mkdir a && {plain}"),
        format!("{plain}\nls"),
        format!("{plain}\n# done"),
        format!("{plain}\nA=1\nEND"),
        format!("timeout 9 env {plain}"),
        format!("bash -lc \"{plain}\""),
        format!("cd -- a && {plain}"),
        format!("cd \"$PWD\" && {plain}"),
        format!("cd 2024 && {plain}"),
    ] {
        assert!(is_refusal(&shell(&guarded, &hidden)), "{hidden}");
        assert!(!is_refusal(&shell(&unguarded, &hidden)));
    }
    for shown in [
        &plain,
        &format!("cd a && {plain}\n"),
        &format!("cd 'a b' && {plain}"),
        &format!("cd 2024-01 && {}", plain.replace("END", "THE-END")),
        &plain.replace("<<", "<<-"),
        "bash scripts/apply_patch",
        "rg apply_patch",
        "bash -c 'rg apply_patch'",
    ] {
        assert!(!is_refusal(&shell(&guarded, shown)), "{shown}");
    }
}

#[test]
fn only_a_rule_on_files_refuses_a_patch_that_codex_would_not_show() {
    let patch = wrapped("*** Delete File: vendor/a");
    let hidden = format!("mkdir a && apply_patch <<'END'\n{patch}\nEND");
    for (permissions, is_refused) in [
        (json!({ "ask": ["Edit(vendor/**)"] }), true),
        (json!({ "deny": ["Edit(vendor/**)"] }), true),
        (json!({ "deny": ["Bash(git push *)"] }), false),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write_json(SHARED, &json!({ "permissions": permissions }));
        sandbox.run("--to codex --yes").exits(0);
        let answer = shell(&sandbox, &hidden);
        assert_eq!(is_refusal(&answer), is_refused, "{permissions}: {answer}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs jq, which Wine lacks")]
fn rewrites_go_back_into_the_patch() {
    let sandbox = migrated(&[
        ("PreToolUse", "Write", rewriting(".content |= ascii_upcase")),
        ("PreToolUse", "Edit", rewriting(".new_string += \"!\"")),
    ]);
    let answer = patch(
        &sandbox,
        "*** Add File: a\n+x\n*** Update File: b\n@@ fn main\n-one\n+two",
    );
    let expected = format!(
        "*** Add File: {}\n+X\n*** Update File: b\n@@ fn main\n-one\n+two!",
        sandbox.path("a").display()
    );
    let rewrite =
        json!({ "permissionDecision": "allow", "updatedInput": { "command": wrapped(&expected) } });
    assert_eq!(answer, specific("PreToolUse", rewrite));
}

#[test]
#[cfg_attr(wine, ignore = "needs jq, which Wine lacks")]
fn a_rewrite_that_a_call_cannot_hold_refuses_it() {
    let elsewhere = rewriting(".file_path += \"\\n*** Delete File: b\"");
    let sandbox = migrated(&[("PreToolUse", "Read|Edit|Write", elsewhere)]);
    assert!(is_refusal(&patch(&sandbox, "*** Add File: a\n+x")));
    assert!(is_refusal(&patch(&sandbox, "*** Update File: a\n-x\n+y")));
    assert!(is_refusal(&shell(&sandbox, "cat a")));
}

#[test]
fn hooks_on_reads_meet_the_files_of_a_command() {
    let sandbox = migrated(&[("PreToolUse", "Read|Grep", hook(RECORD))]);
    sandbox.write("src/main.rs", "");
    shell(&sandbox, "head -n 5 a; ls b; echo x > c");
    shell(&sandbox, "rg -n needle src");
    assert_eq!(seen_files(&sandbox), ["Read a", "Grep src"]);
}

#[test]
fn a_hook_that_gets_the_command_gets_no_reads_too() {
    let on_env = hook_with(DENY, json!({ "if": "Read(.env)" }));
    let sandbox = migrated(&[
        ("PreToolUse", "Bash|Read", hook(RECORD)),
        ("PreToolUse", "Bash|Read", on_env),
    ]);
    assert!(!is_refusal(&shell(&sandbox, "cat a")));
    assert_eq!(seen_files(&sandbox), ["Bash "]);
    assert!(is_refusal(&shell(&sandbox, "cat .env")));
}

#[test]
fn the_folder_of_a_call_does_not_choose_its_hooks() {
    let sandbox = migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    let elsewhere = merged(call("Bash", "ls"), json!({ "cwd": sandbox.root }));
    assert_eq!(send(&sandbox, "PreToolUse", elsewhere)["reason"], "refused");
}

#[test]
fn the_entries_of_a_root_and_a_package_each_serve_their_own() {
    let sandbox = migrated(&[("PreToolUse", "Bash", hook("echo root >&2; exit 2"))]);
    let of_package = settings(&[("PreToolUse", "Bash", hook("echo app >&2; exit 2"))]);
    sandbox.write_json("app/.claude/settings.json", &of_package);
    sandbox.write("app/src/keep", "");
    sandbox.run("--to codex --yes app").exits(0);
    let input = payload(&sandbox, "PreToolUse", call("Bash", "ls")).to_string();
    for (file, reason) in [(CODEX, "root"), ("app/.codex/hooks.json", "app")] {
        let entry = sandbox.entry(file, "PreToolUse", "Bash").unwrap();
        let mut command = sandbox.entry_command(&entry);
        command.current_dir(sandbox.path("app/src"));
        let output = sandbox.finish(sandbox.start(&mut command, input.as_bytes()));
        assert_eq!(output.json()["reason"], reason);
    }
}

#[test]
fn hyphens_in_the_names_of_mcp_tools_are_restored() {
    let sandbox = migrated(&[("PreToolUse", "mcp__my-own_docs__get-page", hook(DENY))]);
    sandbox.write("~/.codex/config.toml", "[mcp_servers.my-own_docs]");
    let fields = json!({ "tool_name": "mcp__my_own_docs__get_page", "tool_input": {} });
    assert!(is_refusal(&send(&sandbox, "PreToolUse", fields)));
}

#[test]
fn the_rollout_tells_of_a_failure_and_becomes_the_transcript() {
    let sandbox = migrated(&[("PostToolUseFailure", "Bash", hook(RECORD))]);
    let items = [
        json!({ "type": "FileChange", "id": "call_0", "changes": { "/a": { "type": "update", "unified_diff": "@@ -1 +1 @@\n-one\n+two\n" } } }),
        json!({ "type": "CommandExecution", "id": "call_1", "command": ["sh", "-c", "make"], "status": "failed", "exit_code": 3 }),
    ];
    let lines = items.map(|item| {
        let payload = json!({ "type": "item_completed", "item": item });
        format!("{}\n", json!({ "type": "event_msg", "payload": payload }))
    });
    sandbox.write(ROLLOUT, lines.concat());
    let fields = merged(call("Bash", "make"), json!({ "tool_response": "no\n" }));
    send(&sandbox, "PostToolUse", fields);

    let seen = sandbox.seen().remove(0);
    assert_eq!(seen["error"], "Exit code 3\nno");
    let transcript = std::fs::read_to_string(text(&seen["transcript_path"])).unwrap();
    assert!(transcript.contains(r#""old_string":"one","new_string":"two""#));
    assert!(transcript.contains(r#""name":"Bash","input":{"command":"make"}"#));
}

#[test]
fn without_the_bridge_the_entry_refuses_with_exit_0() {
    let mut sandbox = migrated(&[("PreToolUse", "Read", hook("true"))]);
    sandbox.is_installed = false;
    let entry = sandbox.entry(CODEX, "PreToolUse", "Bash").unwrap();
    let input = payload(&sandbox, "PreToolUse", call("Bash", "cat a")).to_string();
    assert!(is_refusal(
        &sandbox.feed_entry(&entry, &input).exits(0).json()
    ));
    if cfg!(windows) {
        // PowerShell's half of an entry refuses every tool.
        return;
    }
    let input = payload(&sandbox, "PreToolUse", call("apply_patch", "")).to_string();
    sandbox.feed(&entry, &input).exits(1);
}

#[test]
fn only_the_first_guard_changes_a_command() {
    let sandbox = migrated(&[("PostToolUse", "Write", hook("true"))]);
    let guard = ("PreToolUse", "Bash", hook(DENY));
    sandbox.write_json(SHARED, &settings(std::slice::from_ref(&guard)));
    let output = sandbox.run("--to codex --yes").exits(0);
    output.says("until you trust it again");
    let command = sandbox.entry(CODEX, "PreToolUse", "Bash").unwrap();

    let more = [guard, ("PreToolUse", "Write", hook(DENY))];
    sandbox.write_json(SHARED, &settings(&more));
    let output = sandbox.run("--to codex --yes").exits(0);
    assert!(!output.out.contains("trust it again"), "{}", output.out);
    assert_eq!(sandbox.entry(CODEX, "PreToolUse", "Bash").unwrap(), command);
}

#[test]
#[cfg_attr(windows, ignore = "only the POSIX half of an entry looks its tools up")]
fn without_the_bridge_the_entry_finds_its_tools_or_refuses_all() {
    let mut sandbox = Sandbox::new();
    let guard = settings(&[("PreToolUse", "Write|mcp__a__b", hook(DENY))]);
    sandbox.write_json(SHARED, &guard);
    sandbox.write_json("~/.claude/settings.json", &guard);
    sandbox.run("--to codex --yes").exits(0);
    sandbox.run("--to codex --yes --scope user").exits(0);
    sandbox.is_installed = false;
    let input = |tool| payload(&sandbox, "PreToolUse", call(tool, "")).to_string();
    for file in [CODEX, "~/.codex/hooks.json"] {
        let entry = sandbox.entry(file, "PreToolUse", "Bash").unwrap();
        for tool in ["apply_patch", "mcp__a__b"] {
            assert!(is_refusal(
                &sandbox.feed(&entry, &input(tool)).exits(0).json()
            ));
        }
        sandbox.feed(&entry, &input("view_image")).exits(1);
    }

    sandbox.write("package/.codex/hooks.json", "Guarded tools: (Bash).");
    let entry = sandbox.entry(CODEX, "PreToolUse", "Bash").unwrap();
    let in_package = sandbox.feed(&format!("cd package;{entry}"), &input("apply_patch"));
    assert!(is_refusal(&in_package.exits(0).json()));
}

#[test]
#[cfg_attr(
    windows,
    ignore = "on Windows a report also says that commands are not bash"
)]
fn the_report_says_what_differs() {
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Edit|Write", hook("true")),
        ("PreToolUse", "Bash", hook("true")),
        ("PreToolUse", "Read", hook("true")),
        ("PreToolUse", "WebSearch", hook(DENY)),
        ("PostToolUse", "Grep", hook("true")),
    ]);
    let output = sandbox.run("--to codex --dry-run").exits(0);
    output
        .says("1 same, 2 differ")
        .says("2 unsupported")
        .says("THIS GUARD WILL BLOCK NOTHING");
}

#[test]
fn imported_copies_are_replaced_and_come_back_on_undo() {
    let original = hook("python3 \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/a.py x");
    let sandbox = Sandbox::with(&[("PreToolUse", "Edit|Write", original)]);
    let copy = hook("python3 '/elsewhere/.codex/hooks/a.py' x");
    let edited = hook("python3 '/elsewhere/.codex/hooks/a.py' other");
    let own = [
        ("PreToolUse", "Edit|Write", copy),
        ("PreToolUse", "Edit|Write", edited),
    ];
    sandbox.write_json(CODEX, &settings(&own));
    let before = sandbox.read(CODEX);
    sandbox.run("--to codex --yes").exits(0);
    let after = sandbox.read(CODEX);
    assert!(!after.contains("a.py' x") && after.contains("a.py' other"));
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.read(CODEX), before);
}

#[test]
fn a_copy_that_does_more_than_its_hook_stays() {
    let guard = settings(&[("PreToolUse", "Bash", hook(DENY))]);
    let sandbox = Sandbox::new();
    sandbox.write_json(LOCAL, &guard);
    sandbox.write_json(CODEX, &guard);
    sandbox.run("--to codex --yes").exits(0);
    assert!(
        sandbox.read(CODEX).contains(DENY),
        "teammates have only the copy"
    );

    for (of_copy, stays) in [("exit 0", false), ("exit 2", true)] {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("sh .claude/hooks/g.sh"))]);
        sandbox.write(".claude/hooks/g.sh", "exit 0");
        sandbox.write(".codex/hooks/g.sh", of_copy);
        let project = sandbox.project.display();
        let copy = hook(&format!("sh '{project}/.codex/hooks/g.sh'"));
        sandbox.write_json(CODEX, &settings(&[("PreToolUse", "Bash", copy)]));
        sandbox.run("--to codex --yes").exits(0);
        assert_eq!(sandbox.read(CODEX).contains("g.sh"), stays);
    }
}

#[test]
fn a_made_up_call_goes_through_the_entries() {
    let sandbox = migrated(&[("PreToolUse", "Read|Edit", hook(DENY))]);
    for call in [
        "Read file_path=.env",
        "Edit file_path=a old_string=x new_string=y",
    ] {
        let output = sandbox.run(&format!("test {call}")).out;
        let line = output.lines().find(|line| line.contains("Codex"));
        assert!(line.unwrap().contains("blocked"), "{output}");
    }
}

#[test]
fn codexs_own_broken_file_fails_no_check_of_another_host() {
    let sandbox = Sandbox::migrated(&[("Stop", "", hook("true"))]);
    sandbox.write(CODEX, "{");
    sandbox.run("--check").exits(0);
}
