//! Which shell a hook gets, and how its paths are spelled.

use super::{guarded_by, node, project, with_bash};
use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::{DENY, SHARED, Sandbox, hook, hook_with, is_refusal, settings, text};
use serde_json::{Value, json};

fn in_powershell(command: &str) -> Value {
    hook_with(command, json!({ "shell": "powershell" }))
}

fn reason(sandbox: &Sandbox) -> String {
    let answer = sandbox.before_shell(Gemini, "ls");
    assert!(is_refusal(&answer), "{answer}");
    text(&answer["reason"]).to_owned()
}

fn with_slashes(sandbox: &Sandbox) -> String {
    sandbox.project.display().to_string().replace('\\', "/")
}

#[test]
fn git_bash_gets_the_payload_and_a_project_with_forward_slashes() {
    let guard = r#"read -r call; [[ $call == *'"git push"'* ]] || exit 0
        echo "$CLAUDE_PROJECT_DIR" 'a\b "c" *' >&2; exit 2"#;
    let sandbox = with_bash(guarded_by(hook(guard)));
    assert!(!sandbox.blocks(Grok, "ls"));
    let answer = sandbox.before_shell(Gemini, "git push");
    let expected = format!(r#"{} a\b "c" *"#, with_slashes(&sandbox));
    assert_eq!(answer["reason"], expected);
}

#[test]
fn a_quoted_script_that_ends_in_sh_is_started_by_bash() {
    let sandbox = with_bash(guarded_by(hook(r#""$CLAUDE_PROJECT_DIR"/guard.sh"#)));
    // Started by itself, it would ask for a program that is not there.
    sandbox.write("guard.sh", format!("#!/no/such/shell\n{DENY}\n"));
    assert_eq!(reason(&sandbox), "refused");
}

#[test]
fn a_command_without_a_space_keeps_its_quotes() {
    let sandbox = with_bash(guarded_by(hook(
        r#"say=echo;"$say"${IFS}'*'>&2;exit${IFS}2"#,
    )));
    assert_eq!(reason(&sandbox), "*");
}

#[test]
fn in_git_bash_a_guard_that_fails_lets_the_call_pass() {
    assert!(!with_bash(guarded_by(hook("exit 1"))).blocks(Gemini, "ls"));
}

#[test]
fn a_guard_whose_shell_cannot_start_refuses_the_call() {
    let mut sandbox = guarded_by(hook("exit 0"));
    sandbox.write("~/bash.exe", "no program");
    let bash = sandbox.path("~/bash.exe").display().to_string();
    sandbox.env.push(("CLAUDE_CODE_GIT_BASH_PATH", bash));
    assert!(reason(&sandbox).contains("Its shell does not work"));
}

#[test]
fn powershell_gets_backslashes_and_keeps_a_programs_exit_2() {
    let line =
        r#"node -e 'console.error(process.argv[1]); process.exit(2)' "${CLAUDE_PROJECT_DIR}""#;
    let sandbox = with_bash(guarded_by(in_powershell(line)));
    assert_eq!(reason(&sandbox), sandbox.project.display().to_string());
}

#[test]
fn args_start_a_cmd_file_from_path_with_the_projects_own_spelling() {
    let args = json!({ "args": ["${CLAUDE_PROJECT_DIR}"] });
    let sandbox = guarded_by(hook_with("guard", args));
    sandbox.write("../bin/guard.cmd", "@echo %~1>&2\r\n@exit /b 2\r\n");
    assert_eq!(reason(&sandbox), sandbox.project.display().to_string());
}

#[test]
#[cfg_attr(not(wine), ignore = "needs a Windows without Git")]
fn without_git_bash_only_exit_0_lets_a_call_pass() {
    let allows = guarded_by(hook("if ($PSVersionTable) { exit 0 }; exit 2"));
    // As the one that starts WSL would be.
    allows.write("../bin/bash.exe", "no program");
    assert!(!allows.blocks(Gemini, "ls"));

    let failing = [
        hook("./guard.sh"),
        hook("node -e 'process.exit(3)'"),
        hook(r#""$CLAUDE_PROJECT_DIR/guard.sh""#),
        hook_with("exit 0", json!({ "shell": "bash" })),
        hook_with("Start-Sleep 60", json!({ "timeout": 1 })),
        in_powershell("exit 1"),
    ];
    for handler in failing {
        let reason = reason(&guarded_by(handler.clone()));
        assert!(reason.contains("Git Bash was not found"), "{handler}");
        assert!(!reason.contains('\u{1b}'), "{reason:?}");
    }
}

#[test]
fn a_failure_passes_if_the_hook_says_so_or_has_no_shell() {
    let lenient = hook_with("exit 1", json!({ "onFailure": "continue" }));
    for handler in [lenient, node("process.exit(1)", json!({}))] {
        assert!(
            !guarded_by(handler.clone()).blocks(Gemini, "ls"),
            "{handler}"
        );
    }
}

#[test]
fn bashs_variables_are_not_put_before_a_powershell_command() {
    let start = hook(r#"echo 'export A=1' >> "$CLAUDE_ENV_FILE"; echo done > started"#);
    let sandbox = with_bash(project(&[
        ("SessionStart", "", start),
        ("PreToolUse", "Bash", hook("exit 0")),
    ]));
    sandbox.migrate().says("get nothing of `CLAUDE_ENV_FILE`");
    sandbox.begin(Gemini);
    assert_eq!(sandbox.read("started"), "done\n");
    let answer = sandbox.before_shell(Gemini, "ls");
    assert!(!answer.to_string().contains("env.sh"), "{answer}");
}

#[test]
fn test_starts_each_entry_in_powershell() {
    let mut sandbox = guarded_by(node("console.error('refused'); process.exit(2)", json!({})));
    let project = sandbox.project.display().to_string();
    sandbox.write_json(
        "~/.gemini/trustedFolders.json",
        &json!({ project: "TRUST_FOLDER" }),
    );
    sandbox.env.push(("GROK_FOLDER_TRUST", "0".into()));
    let output = sandbox.run("test Bash command=ls --on gemini,grok");
    output
        .says("Claude Code blocked")
        .says("Gemini CLI blocked")
        .says("Grok blocked");
}

#[test]
fn groks_variables_for_git_bash_reach_no_hook() {
    let guard = hook(r#"echo "[$MSYS_NO_PATHCONV$MSYS2_ARG_CONV_EXCL]" >&2; exit 2"#);
    let mut sandbox = with_bash(guarded_by(guard));
    sandbox.env.push(("MSYS_NO_PATHCONV", "1".into()));
    sandbox.env.push(("MSYS2_ARG_CONV_EXCL", "*".into()));
    assert_eq!(sandbox.before_shell(Grok, "ls")["reason"], "[]");
    assert_eq!(sandbox.before_shell(Gemini, "ls")["reason"], "[1*]");
}

#[test]
fn an_async_hook_differs_on_grok() {
    let sandbox = project(&[("Stop", "", node("", json!({ "async": true })))]);
    let plan = sandbox.plan("grok");
    assert_eq!(plan["hooks"][0]["gaps"], json!(["async-on-windows"]));
}

#[test]
fn a_guard_runs_in_a_folder_with_any_name() {
    let mut sandbox = with_bash(project(&[]));
    sandbox.project = sandbox.root.join("Zoë O'Neil 日本");
    let guard = hook(r#". "$CLAUDE_PROJECT_DIR/é.sh""#);
    sandbox.write_json(SHARED, &settings(&[("PreToolUse", "Bash", guard)]));
    sandbox.write("é.sh", "echo süß >&2; exit 2");
    sandbox.run("--to gemini --yes").exits(0);
    assert_eq!(reason(&sandbox), "süß");
    sandbox
        .run("test Bash command=ls --expect blocked")
        .exits(0)
        .says("Gemini CLI blocked");
}
