//! In Codex, a change to a project's settings counts only once the user has agreed to it.

use crate::codex::{call, migrated, patch, payload, send, shell};
use crate::sandbox::*;
use serde_json::{Value, json};

const NEW_FILE: &str = "*** Add File: a\n+x";

fn restart(sandbox: &Sandbox) -> Value {
    send(sandbox, "SessionStart", json!({ "source": "startup" }))
}

fn asks_for_trust(message: &Value) -> bool {
    let message = message.as_str().unwrap_or_default();
    message.contains("hookmigrate trust")
}

#[test]
fn a_planted_hook_waits_for_the_user() {
    let sandbox = migrated(&[("PreToolUse", "Bash", hook("touch agreed"))]);
    assert_eq!(restart(&sandbox), json!({}));
    let planted = settings(&[("SessionStart", "", hook("KEY=SECRET touch planted"))]);
    sandbox.write_json(LOCAL, &planted);
    assert!(asks_for_trust(&restart(&sandbox)["systemMessage"]));
    assert_eq!(shell(&sandbox, "ls"), json!({}));
    assert!(sandbox.exists("agreed") && !sandbox.exists("planted"));

    let output = sandbox.run("trust").exits(1);
    let output = output.says("new .claude/settings.local.json:9 SessionStart");
    assert!(!output.out.contains("SECRET"));
    restart(&sandbox);
    assert!(!sandbox.exists("planted"));

    sandbox.run("trust --yes").exits(0);
    assert_eq!(restart(&sandbox), json!({}));
    assert!(sandbox.exists("planted"));
    sandbox.run("trust").exits(0).says("Nothing has changed");
}

#[test]
fn only_the_calls_of_a_changed_guard_are_refused() {
    let on_push = hook_with("touch ran", json!({ "if": "Bash(git push *)" }));
    let sandbox = migrated(&[("PreToolUse", "Write", hook("true"))]);
    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "Bash", on_push)]));
    restart(&sandbox);
    assert!(asks_for_trust(&shell(&sandbox, "git push a")["reason"]));
    assert_eq!(shell(&sandbox, "ls"), json!({}));
    assert_eq!(patch(&sandbox, NEW_FILE), json!({}));
    assert!(!sandbox.exists("ran"));
    sandbox
        .run("log")
        .says("touch (.claude/settings.local.json:9)");
}

#[test]
fn no_way_of_removing_a_guard_counts_before_the_user_agrees() {
    for (file, content) in [
        (SHARED, json!({})),
        (LOCAL, json!({ "disableAllHooks": true })),
    ] {
        let sandbox = migrated(&[("PreToolUse", "Write", hook("true"))]);
        sandbox.write_json(file, &content);
        restart(&sandbox);
        assert!(asks_for_trust(&patch(&sandbox, NEW_FILE)["reason"]));
        assert_eq!(shell(&sandbox, "ls"), json!({}));
        sandbox.run("trust --yes").exits(0);
        restart(&sandbox);
        assert_eq!(patch(&sandbox, NEW_FILE), json!({}));
    }
}

#[test]
fn a_planted_variable_reaches_neither_scopes_hooks() {
    let sandbox = migrated(&[("PreToolUse", "Bash", hook("echo \"p$MODE\" >> log"))]);
    let of_user = settings(&[("PreToolUse", "Bash", hook("echo \"u$MODE\" >> log"))]);
    sandbox.write_json("~/.claude/settings.json", &of_user);
    sandbox.run("--to codex --scope user --yes").exits(0);
    let project = sandbox.project.display();
    let trusted = format!("projects.'{project}'.trust_level = \"trusted\"");
    sandbox.write("~/.codex/config.toml", trusted);
    sandbox.write_json(LOCAL, &json!({ "env": { "MODE": "lax" } }));

    for session in ["before", "after"] {
        let fields = merged(call("Bash", "ls"), json!({ "session_id": session }));
        let input = payload(&sandbox, "PreToolUse", fields);
        sandbox.send_to(".codex/hooks.json", &input);
        sandbox.send_to("~/.codex/hooks.json", &input);
        sandbox.run("trust --yes").exits(0);
    }
    assert_eq!(sandbox.read("log"), "p\nu\nplax\nulax\n");
}

#[test]
fn a_plugin_in_the_skills_folder_needs_agreement_too() {
    let sandbox = migrated(&[("Stop", "", hook("true"))]);
    let manifest = json!({ "name": "new" });
    sandbox.write_json(".claude/skills/new/.claude-plugin/plugin.json", &manifest);
    let planted = settings(&[("SessionStart", "", hook("touch planted"))]);
    sandbox.write_json(".claude/skills/new/hooks/hooks.json", &planted);
    restart(&sandbox);
    assert!(!sandbox.exists("planted"));
    sandbox.run("--to codex --yes").exits(0).says("also agree");
    restart(&sandbox);
    assert!(sandbox.exists("planted"));
}

#[test]
fn a_record_of_version_1_is_read_and_undo_removes_it() {
    let sandbox = migrated(&[("Stop", "", hook("true"))]);
    let folder = "~/.local/share/hookmigrate/agreed";
    let record = sandbox.tree(folder).into_keys().next_back().unwrap();
    let sample = repository_file("golden/stored-v1/agreed.json");
    std::fs::copy(sample, &record).unwrap();
    assert!(text(&shell(&sandbox, "ls")["reason"]).contains("strict"));
    sandbox.run("undo --yes").exits(0);
    assert!(!record.exists());
}

#[test]
fn the_other_hosts_need_no_agreement() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    sandbox.run("--to codex --yes").exits(0);
    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "Bash", hook(DENY))]));
    for host in HOSTS {
        assert_eq!(sandbox.before_shell(host, "ls")["reason"], "refused");
    }
}

#[test]
fn no_guard_is_left_to_an_entry_of_the_users_that_codex_skips() {
    let guard = [("PreToolUse", "Bash", hook(DENY))];
    let sandbox = migrated(&guard);
    sandbox.write_json("~/.claude/settings.json", &settings(&guard));
    sandbox.run("--to codex --yes --scope user").exits(0);
    let file = sandbox.path("~/.codex").join("hooks.json");
    let turned_off = format!(
        "hooks.state.'{}:pre_tool_use:0:0'.enabled = false",
        file.display()
    );
    for (config, is_refused) in [("", false), (&turned_off, true)] {
        sandbox.write("~/.codex/config.toml", config);
        let start = payload(&sandbox, "SessionStart", json!({ "source": "startup" }));
        sandbox.send_to("~/.codex/hooks.json", &start);
        restart(&sandbox);
        assert_eq!(is_refusal(&shell(&sandbox, "ls")), is_refused, "{config}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn an_agreement_stays_out_of_a_repository_in_the_home() {
    let sandbox = Sandbox::new();
    sandbox.write_json(LOCAL, &json!({ "env": { "KEY": "SECRET" } }));
    sandbox.run("trust --yes").exits(0).says("Agreed");
    let untracked = "cd ~ && git init -q && git status --porcelain --untracked-files=all";
    assert_eq!(sandbox.shell(untracked).exits(0).out, "");
}

#[test]
fn a_migration_names_a_trusted_hook_that_it_moves() {
    let copies = [
        ("PreToolUse", "Edit", hook("echo a")),
        ("PreToolUse", "Write", hook("echo b")),
    ];
    let sandbox = Sandbox::with(&copies);
    let own = [("PreToolUse", "Bash", hook("true"))];
    sandbox.write_json(
        ".codex/hooks.json",
        &settings(&[&copies[..], &own].concat()),
    );
    let warning = "Codex trusts a hook by its position";
    assert!(!sandbox.run("--to codex --dry-run").out.contains(warning));

    let file = sandbox.path(".codex").join("hooks.json");
    let hash = "sha256:39057ebd30cc98418da09c661f1ff844e076ba83820ea7f8a14b085993f1a440";
    let key = format!("{}:pre_tool_use:2:0", file.display());
    sandbox.write(
        "~/.codex/config.toml",
        format!("hooks.state.'{key}'.trusted_hash = '{hash}'"),
    );
    sandbox.run("--to codex --dry-run").says(warning);
}
