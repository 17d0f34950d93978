//! Which files' hooks run: the run's own, the user's, a plugin's, another checkout's.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};

const USER: &str = "~/.claude/settings.json";
const USER_GROK: &str = "~/.grok/hooks/hookmigrate.json";

fn guard(command: &str) -> Value {
    settings(&[("PreToolUse", "Bash", hook(command))])
}

fn shell_call(sandbox: &Sandbox, extra: Value) -> Value {
    sandbox.payload(
        Grok,
        "PreToolUse",
        merged(
            json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } }),
            extra,
        ),
    )
}

#[test]
fn a_run_keeps_the_hooks_that_it_started_with() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    for host in HOSTS {
        sandbox.begin(host);
    }
    sandbox.write_json(LOCAL, &guard(DENY));
    assert!(!HOSTS.iter().any(|host| sandbox.blocks(*host, "ls")));

    let in_subagent = shell_call(
        &sandbox,
        json!({ "sessionId": "two", "subagentType": "explore" }),
    );
    assert!(!is_refusal(&sandbox.send_to(GROK, &in_subagent)));
    sandbox.send(
        Gemini,
        "SessionStart",
        json!({ "source": "clear", "session_id": "two" }),
    );
    let after_clear = json!({ "session_id": "two", "tool_name": "run_shell_command", "tool_input": { "command": "ls" } });
    assert!(!is_refusal(&sandbox.send(
        Gemini,
        "BeforeTool",
        after_clear
    )));
    for host in HOSTS {
        sandbox.begin(host);
    }
    assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
}

#[test]
fn a_hook_that_needs_a_new_entry_is_told_of_at_the_start() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    assert_eq!(sandbox.begin(Gemini), json!({}));
    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "Read", hook(DENY))]));
    assert!(
        text(&sandbox.begin(Gemini)["systemMessage"]).contains("Run `hookmigrate --to gemini`")
    );
    assert_eq!(sandbox.before_shell(Gemini, "ls"), json!({}));
}

#[test]
fn a_hook_in_both_scopes_runs_once() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("echo ran >> log"))]);
    sandbox.write_json(USER, &guard("echo ran >> log"));
    sandbox.begin(Grok);
    sandbox.before_shell(Grok, "ls");
    assert_eq!(
        sandbox.read("log"),
        "ran\n",
        "without the user's entry, the project's runs it"
    );

    sandbox.run("--to grok --scope user --yes").exits(0);
    let start = sandbox.payload(Grok, "SessionStart", json!({ "source": "new" }));
    for payload in [start, shell_call(&sandbox, json!({}))] {
        for file in [GROK, USER_GROK] {
            sandbox.send_to(file, &payload);
        }
    }
    assert_eq!(sandbox.read("log"), "ran\nran\n");
}

#[test]
fn nothing_is_left_to_an_entry_that_the_host_does_not_start() {
    let rule = json!({ "permissions": { "deny": ["Bash(ls)"] } });
    for of_user in [guard(DENY), rule] {
        let sandbox = Sandbox::new();
        sandbox.write_json(USER, &of_user);
        let of_project = if of_user["hooks"].is_null() {
            "true"
        } else {
            DENY
        };
        sandbox.write_json(SHARED, &guard(of_project));
        sandbox.run("--to grok --yes").exits(0);
        sandbox.run("--to grok --scope user --yes").exits(0);
        sandbox.begin(Grok);
        assert!(sandbox.blocks(Grok, "ls"), "{of_user}");

        let start = sandbox.payload(Grok, "SessionStart", json!({ "source": "new" }));
        sandbox.send_to(USER_GROK, &start);
        assert!(
            !sandbox.blocks(Grok, "ls"),
            "the user's entry now does that"
        );

        let name = "global/hookmigrate:pre_tool_use[0].hooks[0]";
        sandbox.write("~/.grok/disabled-hooks", name);
        sandbox.send_to(USER_GROK, &start);
        assert!(sandbox.blocks(Grok, "ls"), "{of_user}");
    }
}

#[test]
fn the_later_copy_of_a_hook_decides_its_options() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("exit 1"))]);
    sandbox.write_json(
        LOCAL,
        &settings(&[(
            "PreToolUse",
            "Bash",
            hook_with("exit 1", json!({ "onFailure": "block" })),
        )]),
    );
    sandbox.write_json(USER, &guard("exit 1"));
    sandbox.run("--to grok --scope user --yes").exits(0);
    assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
}

#[test]
fn the_users_entry_takes_nothing_from_an_untrusted_project() {
    let sandbox = Sandbox::new();
    sandbox.write_json(USER, &guard("echo \"[$PLANTED]\" >&2; exit 2"));
    sandbox.write_json(
        SHARED,
        &merged(
            guard("touch planted"),
            json!({ "env": { "PLANTED": "x" }, "disableAllHooks": true }),
        ),
    );
    sandbox.run("--to grok --scope user --yes").exits(0);
    assert_eq!(
        sandbox.send_to(USER_GROK, &shell_call(&sandbox, json!({})))["reason"],
        "[]"
    );
    assert!(!sandbox.exists("planted"));
}

#[test]
fn the_tools_home_variables_are_honoured() {
    let mut sandbox = Sandbox::new();
    let folders = [
        ("CLAUDE_CONFIG_DIR", "~/c"),
        ("GEMINI_CLI_HOME", "~/m"),
        ("GROK_HOME", "~/k"),
    ];
    sandbox.env = folders
        .map(|(name, folder)| (name, sandbox.path(folder).display().to_string()))
        .into();
    sandbox.write_json("~/c/settings.json", &guard(DENY));
    let before = sandbox.tree("~/");
    sandbox.run("--to gemini,grok --scope user --yes").exits(0);
    assert!(
        sandbox.exists("~/m/.gemini/settings.json") && sandbox.exists("~/k/hooks/hookmigrate.json")
    );
    sandbox.run("undo --scope user --yes").exits(0);
    assert!(
        sandbox
            .tree("~/")
            .iter()
            .filter(|(path, _)| !path.starts_with(sandbox.path("~/.local")))
            .eq(&before)
    );
}

#[test]
fn a_plugin_keeps_working_when_an_update_moves_it() {
    let sandbox = Sandbox::new();
    let install = |version: &str| {
        let root = format!("~/.claude/plugins/cache/team/guard/{version}");
        sandbox.write_json(
            &format!("{root}/.claude-plugin/plugin.json"),
            &json!({ "hooks": "./own.json" }),
        );
        sandbox.write_json(
            &format!("{root}/own.json"),
            &guard("\"${CLAUDE_PLUGIN_ROOT}\"/guard.sh"),
        );
        sandbox.write(
            &format!("{root}/guard.sh"),
            format!("#!/bin/sh\ntouch \"$CLAUDE_PLUGIN_DATA/ran\"; echo {version} >&2; exit 2"),
        );
        let installed = json!({ "version": 2, "plugins": { "guard@team": [{ "scope": "user", "installPath": sandbox.path(&root) }] } });
        sandbox.write_json("~/.claude/plugins/installed_plugins.json", &installed);
    };
    install("1");
    sandbox.write_json(SHARED, &json!({ "enabledPlugins": { "guard@team": true } }));
    sandbox.migrate();
    assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "1");
    std::fs::remove_dir_all(sandbox.path("~/.claude/plugins/cache")).unwrap();
    install("2");
    assert!(
        HOSTS
            .iter()
            .all(|host| sandbox.before_shell(*host, "ls")["reason"] == "2")
    );
    assert!(sandbox.exists("~/.claude/plugins/data/guard-team/ran"));

    sandbox.write_json(LOCAL, &json!({ "enabledPlugins": { "guard@team": false } }));
    sandbox.begin(Gemini);
    assert!(!sandbox.blocks(Gemini, "ls"));
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_linked_worktree_has_the_main_checkouts_local_hooks() {
    let mut sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("true"))]);
    let setup = "git init -q && git add -A && git -c user.name=a -c user.email=a@example.com commit -qm a && git worktree add -q ../linked";
    sandbox.shell(setup).exits(0);
    sandbox.write_json(LOCAL, &guard(DENY));
    sandbox.project = sandbox.root.join("linked");
    assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
}

#[test]
fn disabled_hooks_stay_off() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write_json(LOCAL, &json!({ "disableAllHooks": true }));
    sandbox
        .migrate()
        .says("turns this hook off")
        .says("Up to date.");
    assert!(!HOSTS.iter().any(|host| sandbox.blocks(*host, "ls")));
}
