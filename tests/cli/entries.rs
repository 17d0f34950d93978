//! An entry holds a guard whatever becomes of the bridge, and in either shell.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::{Value, json};
use std::ffi::OsStr;

const BROKEN_BRIDGES: [&str; 4] = [
    "#!/no/such/loader\n",
    "#!/bin/sh\nkill -9 $$\n",
    "#!/bin/sh\ncat > /dev/null; kill -9 $$\n",
    "#!/bin/sh\nhead -c 20 > /dev/null; printf '{\"decis'; exit 1\n",
];

fn guarded() -> Sandbox {
    Sandbox::migrated(&[
        ("PreToolUse", "Bash|mcp__a__b", hook(DENY)),
        ("Stop", "", hook("true")),
    ])
}

fn replace_bridge(sandbox: &mut Sandbox, script: &str) {
    sandbox.is_installed = false;
    sandbox.install("~/bin/hookmigrate", script);
}

/// What each host's entry prints for a shell call, and its exit code.
fn shell_call_in(sandbox: &Sandbox, shell: &[impl AsRef<OsStr>]) -> [Output; 2] {
    [
        (Gemini, GEMINI, "BeforeTool", "run_shell_command"),
        (Grok, GROK, "PreToolUse", "run_terminal_command"),
    ]
    .map(|(host, file, event, tool)| {
        let input = json!({ "command": "ls" });
        let call =
            json!({ "tool_name": tool, "toolName": tool, "tool_input": input, "toolInput": input });
        let payload = sandbox.payload(host, event, call).to_string();
        let mut command = sandbox.command(&shell[0]);
        command.args(&shell[1..]);
        command.arg(sandbox.entry(file, event, tool).unwrap());
        sandbox.finish(sandbox.start(&mut command, payload.as_bytes()))
    })
}

fn assert_guards_hold_in(shell: &[&str]) {
    let mut sandbox = guarded();
    for output in shell_call_in(&sandbox, shell) {
        assert_eq!(output.exits(0).json()["reason"], "refused");
    }
    sandbox.is_installed = false;
    for output in shell_call_in(&sandbox, shell) {
        assert!(is_refusal(&output.exits(2).says("Install it").json()));
    }
    for script in BROKEN_BRIDGES {
        replace_bridge(&mut sandbox, script);
        for output in shell_call_in(&sandbox, shell) {
            output.exits(2).says("This call has a guard");
        }
    }
}

#[test]
#[cfg_attr(windows, ignore = "the hosts start entries in PowerShell here")]
fn guards_hold_in_posix_shells() {
    assert_guards_hold_in(&["sh", "-c"]);
    assert_guards_hold_in(&["bash", "-c"]);
}

#[test]
#[cfg_attr(unix, ignore = "needs PowerShell, which .ci/run installs")]
fn guards_hold_in_powershell() {
    let pwsh = crate::system::powershell().display().to_string();
    assert_guards_hold_in(&[&pwsh, "-NoProfile", "-NonInteractive", "-Command"]);
}

/// Codex starts an entry in the user's own shell, which on macOS is zsh.
#[test]
#[ignore = "needs zsh, which .ci/run installs"]
fn guards_hold_in_zsh() {
    assert_guards_hold_in(&["zsh", "-c"]);
}

#[test]
fn a_bridge_that_cannot_start_stops_nothing_unguarded() {
    let mut sandbox = guarded();
    replace_bridge(&mut sandbox, BROKEN_BRIDGES[0]);
    for (host, tool) in [(Gemini, "invoke_agent"), (Grok, "write")] {
        let answer = sandbox.before(host, tool, json!({}));
        // Grok's one entry takes every tool, and its half for PowerShell does not tell them apart.
        assert_eq!(is_refusal(&answer), cfg!(windows) && host == Grok);
        assert!(!is_refusal(&sandbox.stop(host, false)));
    }
    assert!(is_refusal(&sandbox.before(Grok, "a__b", json!({}))));
}

#[test]
fn an_ordinary_entry_is_short() {
    let sandbox = guarded();
    assert_eq!(
        sandbox.entry(GROK, "Stop", "").unwrap(),
        "hookmigrate run grok"
    );
    assert_eq!(
        sandbox.entry(GEMINI, "AfterAgent", "").unwrap(),
        "hookmigrate run gemini;exit 0"
    );
}

#[test]
fn no_profile_prints_before_the_answer_and_hooks_keep_bash_env() {
    let mut sandbox =
        Sandbox::migrated(&[("PreToolUse", "Bash", hook("echo \"$BASH_ENV\" >&2; exit 2"))]);
    sandbox.write("profile.sh", "echo welcome\n");
    let profile = sandbox.path("profile.sh").display().to_string();
    sandbox.env.push(("BASH_ENV", profile));
    let output = sandbox.run("test Bash command=ls --on gemini --expect blocked");
    assert_eq!(output.exits(0).out.matches("profile.sh").count(), 2);

    sandbox.env = vec![("HOOKMIGRATE_BASH_ENV", "carried.sh".into())];
    sandbox.begin(Gemini);
    sandbox.env.clear();
    assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "carried.sh");
}

#[test]
fn an_answer_is_ascii() {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("echo 日本🙂 >&2; exit 2"))]);
    for output in shell_call_in(&sandbox, &crate::system::host_shell()) {
        assert!(output.out.is_ascii(), "{}", output.out);
        assert_eq!(output.json()["reason"], "日本🙂");
    }
}

fn prompt_in_editor(sandbox: &Sandbox) -> Value {
    let words = crate::system::stand_in_host();
    let mut host = sandbox.command(&words[0]);
    host.args(&words[1..]).arg("--acp");
    host.env("ENTRY", sandbox.entry(GEMINI, "BeforeAgent", "").unwrap());
    let payload = sandbox.payload(Gemini, "BeforeAgent", json!({ "prompt": "go" }));
    let child = sandbox.start(&mut host, payload.to_string().as_bytes());
    sandbox.finish(child).exits(0).json()
}

#[test]
fn in_an_editor_only_the_user_can_go_without_guards() {
    let mut sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.migrate().says("prompts are refused there");
    assert!(!is_refusal(&sandbox.prompt(Gemini, "go")));
    let refusal = prompt_in_editor(&sandbox);
    assert!(text(&refusal["reason"]).contains("~/.config/hookmigrate/config.json"));

    let opt_out = json!({ "unguardedEditor": true });
    sandbox.write_json(".claude/hookmigrate.json", &opt_out);
    sandbox.write_json("config/hookmigrate/config.json", &opt_out);
    let config = sandbox.path("config").display().to_string();
    sandbox.env.push(("XDG_CONFIG_HOME", config));
    assert!(is_refusal(&prompt_in_editor(&sandbox)));

    sandbox.write_json("~/.config/hookmigrate/config.json", &opt_out);
    let answer = prompt_in_editor(&sandbox);
    assert!(!is_refusal(&answer) && text(&answer["systemMessage"]).contains("do not run"));
}
