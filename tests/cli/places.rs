//! Where hooks start, and whose hooks run in a package or a worktree.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use crate::system::{PWD, for_bash};
use serde_json::{Value, json};

const PACKAGE_ENTRIES: &str = ".grok/hooks/hookmigrate.package.packages.api.json";

/// Refuses the call, with its working folder as the reason.
fn where_it_starts() -> String {
    format!("{PWD} >&2; exit 2")
}

fn grok_call(sandbox: &Sandbox, file: &str, extra: Value) -> Value {
    let call = json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } });
    sandbox.send_to(
        file,
        &sandbox.payload(Grok, "PreToolUse", merged(call, extra)),
    )
}

#[test]
fn a_hook_starts_where_the_command_runs_unless_it_names_a_relative_file() {
    let starts = [
        ("WHERE", "lib"),
        ("\"$CLAUDE_PROJECT_DIR\"/guard", "lib"),
        ("./guard", ""),
        ("sh guard", ""),
        ("grep -q x rules.txt; WHERE", ""),
        ("echo x >> new.log; WHERE", ""),
        ("echo lib; WHERE", "lib"),
    ];
    for (command, folder) in starts {
        let command = command.replace("WHERE", &where_it_starts());
        let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(&command))]);
        sandbox.write("guard", format!("#!/bin/sh\n{}\n", where_it_starts()));
        sandbox.write("rules.txt", "");
        sandbox.write("lib/keep", "");
        let input = json!({ "command": "ls", "dir_path": "lib" });
        let answer = sandbox.before(Gemini, "run_shell_command", input);
        let started = std::path::Path::new(text(&answer["reason"]));
        assert_eq!(started, sandbox.path(folder), "{command}");
    }
}

#[test]
fn in_a_subagents_worktree_hooks_and_rules_follow() {
    let sandbox = Sandbox::migrated(&[
        ("PreToolUse", "Bash", hook("./guard")),
        (
            "PreToolUse",
            "Write",
            hook_with(DENY, json!({ "if": "Write(vendor/lib/**)" })),
        ),
    ]);
    let worktree = sandbox.path("~/.grok/worktrees/one");
    sandbox.write("~/.grok/worktrees/one/.git/HEAD", "");
    sandbox.write("guard", format!("#!/bin/sh\n{}\n", where_it_starts()));
    sandbox.begin(Grok);
    let inside = json!({
        "sessionId": "two", "subagentType": "explore", "cwd": worktree, "workspaceRoot": worktree,
    });
    let started_in = || grok_call(&sandbox, GROK, inside.clone())["reason"].clone();
    assert_eq!(started_in(), for_bash(&sandbox.project));
    sandbox.shell("cp guard ~/.grok/worktrees/one").exits(0);
    assert_eq!(started_in(), for_bash(&worktree));

    let input = json!({ "file_path": "vendor/lib/a", "content": "" });
    let write = merged(inside, json!({ "toolName": "write", "toolInput": input }));
    assert!(is_refusal(&grok_call(&sandbox, GROK, write)));
}

fn monorepo() -> Sandbox {
    let log = hook("echo \"${CLAUDE_PROJECT_DIR##*/}\" >> ~/log");
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", log.clone())]);
    let of_package = settings(&[("PreToolUse", "Bash", log)]);
    sandbox.write_json("packages/api/.claude/settings.json", &of_package);
    sandbox
}

fn ran_in(sandbox: &Sandbox, file: &str, folder: &str) -> Vec<String> {
    sandbox.write("~/log", "");
    let start = json!({ "sessionId": folder, "cwd": sandbox.path(folder) });
    grok_call(sandbox, file, start);
    let mut names: Vec<_> = sandbox.read("~/log").lines().map(str::to_owned).collect();
    names.sort();
    names
}

#[test]
fn a_package_keeps_its_hooks_beside_the_roots() {
    let sandbox = monorepo();
    let before = sandbox.tree("");
    sandbox.run("--to grok --recursive --yes").exits(0);
    assert_eq!(ran_in(&sandbox, GROK, "packages/api"), ["api", "project"]);
    assert_eq!(ran_in(&sandbox, GROK, "."), ["project"]);
    sandbox.run("--check --recursive").exits(0);
    sandbox.run("undo --recursive --yes").exits(0);
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn a_package_migrated_alone_leaves_the_roots_hooks_to_grok() {
    let mut sandbox = monorepo();
    sandbox
        .run("--to grok --yes packages/api")
        .says(&format!("1 {SAME_IF_BASH}"));
    assert_eq!(ran_in(&sandbox, PACKAGE_ENTRIES, "packages/api"), ["api"]);

    sandbox.shell("rm -r packages/api/.claude").exits(0);
    let start = json!({ "cwd": sandbox.path("packages/api") });
    assert!(is_refusal(&grok_call(&sandbox, PACKAGE_ENTRIES, start)));
    sandbox.is_installed = false;
    assert!(is_refusal(&grok_call(&sandbox, PACKAGE_ENTRIES, json!({}))));
}

#[test]
fn a_repository_in_the_home_gives_no_folder_entries_for_every_project() {
    let sandbox = Sandbox::new();
    sandbox.write("~/.git/HEAD", "");
    let hooks = settings(&[("Stop", "", hook("true"))]);
    sandbox.write_json("~/notes/.claude/settings.json", &hooks);
    sandbox
        .run("--to grok --yes ../home/notes")
        .says("unsupported");
    assert!(!sandbox.exists("~/.grok"));
}
