//! Entries are in place, but something else in the host's files keeps them from running.

use crate::codex::CODEX;
use crate::sandbox::*;
use serde_json::{Value, json};

fn migrated() -> Sandbox {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.run("--to gemini,grok,codex --yes").exits(0);
    sandbox
}

fn change(sandbox: &Sandbox, file: &str, edit: impl FnOnce(&mut Value)) {
    let mut root: Value = serde_json::from_str(&sandbox.read(file)).unwrap();
    edit(&mut root);
    sandbox.write_json(file, &root);
}

#[test]
fn a_file_that_the_host_rejects_is_never_up_to_date() {
    for (host, file, wrong) in [
        ("grok", GROK, json!({ "timeout": 1.5 })),
        ("codex", CODEX, json!({ "timeout": 1.5 })),
        ("codex", CODEX, json!({ "command": ["true"] })),
        ("codex", CODEX, json!({ "async": "true" })),
        ("codex", CODEX, json!({ "onFailure": "allow" })),
        ("codex", CODEX, json!({ "statusMessage": 3 })),
        ("codex", CODEX, json!({ "additionalContextLimit": "3" })),
    ] {
        let sandbox = migrated();
        change(&sandbox, file, |root| {
            let groups = root["hooks"]["Stop"].as_array_mut().unwrap();
            groups.push(json!({ "hooks": [hook_with("true", wrong)] }));
        });
        for flag in ["--check", "--yes"] {
            let output = sandbox.run(&format!("--to {host} {flag}"));
            output.exits(2).says("would not load this file");
        }
    }
}

#[test]
fn a_projects_setting_that_turns_the_entries_off_fails_the_check() {
    for (host, config) in [
        ("gemini", json!({ "enabled": false })),
        ("gemini", json!({ "disabled": ["hookmigrate"] })),
        ("codex", Value::Null),
    ] {
        let sandbox = migrated();
        change(&sandbox, GEMINI, |root| root["hooksConfig"] = config);
        sandbox.write(".codex/config.toml", "features.hooks = false");
        let check = sandbox.run(&format!("--to {host} --check"));
        check.exits(1).says("from starting the entries");
        assert_eq!(sandbox.plan(host)["hooks"][0]["outcome"], "unsupported");
    }
}

#[test]
fn the_users_setting_is_reported_and_fails_no_projects_check() {
    let sandbox = migrated();
    sandbox.write("~/.codex/config.toml", "features.hooks = false");
    assert_eq!(sandbox.plan("codex")["hooks"][0]["outcome"], "unsupported");
    sandbox.run("--to codex --check").exits(0);
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn two_hosts_cannot_share_a_file() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(GEMINI, "{}");
    sandbox.write(".codex/config.toml", "");
    crate::system::symlink(sandbox.path(GEMINI), sandbox.path(CODEX)).unwrap();
    let output = sandbox.run("--to gemini,codex --yes");
    output
        .exits(2)
        .says("the same file as .gemini/settings.json");
    assert_eq!(sandbox.read(GEMINI), "{}");
}

#[test]
fn a_test_knows_that_the_users_entry_stands_in_for_a_rejected_file() {
    let mut sandbox = Sandbox::new();
    sandbox.env.push(("GROK_FOLDER_TRUST", "0".into()));
    sandbox.write_json(
        SHARED,
        &json!({ "permissions": { "deny": ["Bash(halt)"] } }),
    );
    sandbox.write_json(
        "~/.claude/settings.json",
        &settings(&[("Stop", "", hook("true"))]),
    );
    sandbox.run("--to grok --yes").exits(0);
    sandbox.run("--to grok --yes --scope user").exits(0);
    change(&sandbox, GROK, |root| {
        root["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 1.5.into();
    });
    sandbox
        .run("test Bash command=halt --on grok")
        .says("Grok blocked");
}
