//! `verify` with a script in the host's place. `tests/real_hosts/verify.rs` has the real ones.

use crate::sandbox::Host::Gemini;
use crate::sandbox::*;
use serde_json::json;

/// A project with a guard that leaves the file `ran`, and a `gemini` that runs this script.
fn with_gemini(version: &str, script: &str) -> Sandbox {
    let mut sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("touch ran"))]);
    sandbox.run("--to gemini --yes").exits(0);
    let trust = json!({ sandbox.project.to_str().unwrap(): "TRUST_FOLDER" });
    sandbox.write_json("~/.gemini/trustedFolders.json", &trust);
    let package = json!({ "name": "@google/gemini-cli", "version": version });
    sandbox.write_json("~/npm/package.json", &package);
    sandbox.install("~/npm/bin/gemini", &format!("#!/bin/sh\n{script}\n"));
    std::fs::create_dir(sandbox.path("~/tmp")).unwrap();

    let temporary = sandbox.path("~/tmp").display().to_string();
    let variable = if cfg!(windows) { "TEMP" } else { "TMPDIR" };
    sandbox.env.push((variable, temporary));
    let call = json!({ "tool_name": "run_shell_command", "tool_input": { "command": "ls" } });
    sandbox.write_json("call.json", &sandbox.payload(Gemini, "BeforeTool", call));
    sandbox
}

fn temporary_files(sandbox: &Sandbox) -> usize {
    sandbox.path("~/tmp").read_dir().unwrap().count()
}

#[test]
fn it_cannot_run_where_nothing_is_migrated() {
    let sandbox = Sandbox::with(&[("Stop", "", hook("make"))]);
    sandbox
        .run("verify")
        .exits(2)
        .says("nothing is migrated here");
    sandbox
        .run("verify --on grok")
        .exits(2)
        .says("no entry starts the bridge");
}

#[test]
fn a_host_that_fails_is_quoted_and_leaves_nothing() {
    let sandbox = with_gemini("9.9.9", "echo out of order >&2; exit 7");
    sandbox
        .run("verify")
        .exits(2)
        .says("Hooks that a host loads itself still run")
        .says("Gemini CLI 9.9.9: could not run")
        .says("it exited with 7, saying: out of order");
    assert_eq!(temporary_files(&sandbox), 0);
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no signals")]
fn a_signal_leaves_nothing() {
    let sandbox = with_gemini("9.9.9", "kill $PPID; sleep 30");
    sandbox.run("verify").exits(143);
    assert_eq!(temporary_files(&sandbox), 0);
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn the_host_gets_the_users_settings_and_no_login() {
    let script = "env > seen; cd $GEMINI_CLI_HOME/.gemini; (ls; cat settings.json) >> $OLDPWD/seen";
    let mut sandbox = with_gemini("9.9.9", script);
    sandbox.write("~/.gemini/oauth_creds.json", "{}");
    sandbox.write_json(
        "~/.gemini/settings.json",
        &json!({ "ui": { "theme": "Own" }, "mcpServers": { "a": { "env": { "A": "SECRET" } } } }),
    );
    sandbox.env.push(("GEMINI_API_KEY", "SECRET".into()));
    sandbox.run("verify").exits(2);
    let seen = sandbox.read("seen");
    assert!(
        seen.contains("Own") && seen.contains("trustedFolders.json"),
        "{seen}"
    );
    assert!(
        !seen.contains("SECRET") && !seen.contains("oauth_creds"),
        "{seen}"
    );
}

#[test]
fn a_login_that_cannot_be_overridden_starts_nothing() {
    let mut sandbox = with_gemini("9.9.9", "touch started");
    let auth = json!({ "security": { "auth": { "enforcedType": "oauth-personal" } } });
    sandbox.write_json("~/system.json", &auth);
    let file = sandbox.path("~/system.json").display().to_string();
    sandbox.env.push(("GEMINI_CLI_SYSTEM_SETTINGS_PATH", file));
    sandbox
        .run("verify")
        .exits(2)
        .says("would use a real login");
    assert!(!sandbox.exists("started"));
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn the_bridge_runs_no_hook_for_it_and_refuses_other_calls() {
    let sandbox = with_gemini("9.9.9", "hookmigrate run gemini < call.json > answer");
    sandbox.run("verify").exits(2);
    assert!(is_refusal(
        &serde_json::from_str(&sandbox.read("answer")).unwrap()
    ));
    assert!(!sandbox.exists("ran"));
}

#[test]
#[cfg_attr(
    wine,
    ignore = "under Wine, bash cannot run a pipeline or go on after a program"
)]
fn its_variables_and_files_alone_turn_no_hook_off() {
    let script = "export -p > variables; cp -R $GEMINI_CLI_HOME kept";
    let sandbox = with_gemini("9.9.9", script);
    sandbox.run("verify").exits(2);
    sandbox
        .shell(". ./variables; mv kept $GEMINI_CLI_HOME; hookmigrate run gemini < call.json")
        .exits(0);
    assert!(sandbox.exists("ran"));
}

#[test]
fn a_marker_without_entries_is_not_proved() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook(DENY))]);
    std::fs::remove_file(sandbox.path(GROK)).unwrap();
    sandbox
        .run("verify --on grok")
        .exits(1)
        .says("Grok: not proved");
}

#[test]
fn doctor_suggests_it_for_another_version_without_starting_the_host() {
    let sandbox = with_gemini("9.9.9", "touch started");
    sandbox
        .run("doctor")
        .exits(0)
        .says("Gemini CLI 9.9.9 is installed")
        .says("hookmigrate verify --on gemini");
    assert!(!sandbox.exists("started"));

    let table: toml::Table = toml::from_str(include_str!("../../mappings/gemini.toml")).unwrap();
    let current = with_gemini(table["version"].as_str().unwrap(), "");
    assert!(!current.run("doctor").exits(0).out.contains("untested"));
}
