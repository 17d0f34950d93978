//! Codex in packages and linked worktrees.

use crate::codex::{CODEX, call, payload};
use crate::sandbox::*;
use serde_json::{Value, json};

const COMMIT: &str = "git -c user.name=a -c user.email=a@example.com commit -qm a --allow-empty";

fn denying(rule: &str) -> Value {
    json!({ "permissions": { "deny": [rule] } })
}

fn migrated(of_root: &Value) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_json(SHARED, of_root);
    sandbox.run("--to codex --yes").exits(0);
    sandbox
}

/// What the entry in `file` answers to a command, in a session that started in `start`.
fn answer(sandbox: &Sandbox, file: &str, start: &str, command: &str) -> Value {
    let entry = sandbox.entry(file, "PreToolUse", "Bash").unwrap();
    let fields = merged(call("Bash", command), json!({ "cwd": sandbox.path(start) }));
    let input = payload(sandbox, "PreToolUse", fields).to_string();
    let mut process = sandbox.entry_command(&entry);
    process.current_dir(sandbox.path(start));
    let child = sandbox.start(&mut process, input.as_bytes());
    sandbox.finish(child).json()
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_worktree_that_lacks_the_settings_of_the_main_checkouts_rules_refuses() {
    let sandbox = migrated(&denying("Bash(rm *)"));
    let setup = format!("git init -q && {COMMIT} && git worktree add -q old && mkdir old/.codex");
    sandbox.shell(&setup).exits(0);
    assert!(is_refusal(&answer(&sandbox, CODEX, "old", "rm a")));

    sandbox.write_json("old/.claude/settings.json", &denying("Bash(rm *)"));
    sandbox.shell("rm -r ~/.local/state").exits(0);
    assert_eq!(answer(&sandbox, CODEX, "old", "ls"), json!({}));
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn test_and_doctor_say_that_a_worktree_without_codexs_folder_has_no_hooks() {
    let sandbox = migrated(&settings(&[("PreToolUse", "Bash", hook(DENY))]));
    let setup = format!("git init -q && git add .claude && {COMMIT} && git worktree add -q new");
    sandbox.shell(&setup).exits(0);
    let test = "cd new && hookmigrate test Bash command=ls --on codex";
    sandbox.shell(test).says("Codex allowed");
    let doctor = sandbox.shell("cd new && hookmigrate doctor");
    doctor.says("Codex is set up here, and runs none of the hooks");
    sandbox.write("new/.codex/config.toml", "");
    sandbox.shell(test).says("Codex blocked");
}

#[test]
fn a_new_repository_in_a_package_does_not_end_the_roots_rules() {
    let sandbox = migrated(&denying("Bash(rm *)"));
    sandbox.write_json("app/.claude/settings.json", &denying("Bash(halt)"));
    sandbox.run("--to codex --yes app").exits(0);
    assert!(is_refusal(&answer(&sandbox, CODEX, "app", "rm a")));
    sandbox.write("app/.git/HEAD", "ref: refs/heads/main\n");
    assert!(is_refusal(&answer(&sandbox, CODEX, "app", "rm a")));
}

#[test]
fn a_rewrite_meets_the_rules_of_every_project_of_the_session() {
    let rewrite = specific(
        "PreToolUse",
        json!({ "updatedInput": { "command": "halt" } }),
    );
    let rewriting = settings(&[("PreToolUse", "Bash", says(rewrite))]);
    let rule = denying("Bash(halt)");
    for (file, of_root, of_package) in [
        (CODEX, &rewriting, &rule),
        ("app/.codex/hooks.json", &rule, &rewriting),
    ] {
        let sandbox = migrated(of_root);
        sandbox.write_json("app/.claude/settings.json", of_package);
        sandbox.run("--to codex --yes app").exits(0);
        assert!(is_refusal(&answer(&sandbox, file, "app", "ls")), "{file}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_rule_is_unsupported_in_a_worktree_until_the_main_checkout_has_entries() {
    let mut sandbox = Sandbox::new();
    let setup = format!("git init -q && {COMMIT} && git worktree add -q ../linked");
    sandbox.shell(&setup).exits(0);
    sandbox.project = sandbox.root.join("linked");
    sandbox.write_json(SHARED, &denying("Bash(rm *)"));
    let rule = &sandbox.plan("codex")["rules"][0];
    assert_eq!(rule["outcome"], "unsupported");
    assert_eq!(rule["gaps"][0], "linked-worktree");
}
