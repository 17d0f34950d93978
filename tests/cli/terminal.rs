//! In a real pseudo-terminal.

use crate::sandbox::*;
use rexpect::session::{PtySession, spawn_command};
use serde_json::json;

fn in_terminal(sandbox: &Sandbox, script: &str) -> PtySession {
    let mut command = sandbox.command("bash");
    command
        .args([
            "-c",
            &format!("trap : INT; {script}; echo \"status $?\"; stty -a | grep -o -- '-*icanon'"),
        ])
        .env("TERM", "xterm");
    spawn_command(command, Some(20_000)).unwrap()
}

fn answer(session: &mut PtySession, prompt: &str, line: &str) -> String {
    let shown = session.exp_string(prompt).unwrap();
    session.send_line(line).unwrap();
    shown
}

fn project() -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Bash", hook("./kept.sh")),
        ("PreToolUse", "Bash", hook(DENY)),
    ]);
    sandbox.write("kept.sh", "#!/bin/sh\n");
    sandbox.write_json(LOCAL, &settings(&[("Stop", "", hook("touch personal"))]));
    sandbox
}

#[test]
fn yes_writes_and_colour_obeys_no_color() {
    for (prefix, is_coloured) in [("", true), ("NO_COLOR=1", false)] {
        let sandbox = project();
        let mut session = in_terminal(&sandbox, &format!("{prefix} hookmigrate --to gemini"));
        assert_eq!(
            answer(&mut session, "(no): ", "y").contains('\u{1b}'),
            is_coloured
        );
        session.exp_string("status 0").unwrap();
        assert!(sandbox.exists(GEMINI));
    }
}

#[test]
fn no_enter_and_ctrl_c_write_nothing() {
    for keys in ["n\n", "\n", "\u{3}", "r\n\u{4}"] {
        let sandbox = project();
        let mut session = in_terminal(&sandbox, "hookmigrate --to gemini");
        session.exp_string("(no): ").unwrap();
        session.send(keys).and_then(|_| session.flush()).unwrap();
        session.exp_regex(r"status 1(30)?\s+icanon").unwrap();
        assert!(!sandbox.exists(".gemini"));
    }
}

#[test]
fn a_skip_is_respected_by_the_bridge_the_next_run_and_check() {
    let sandbox = project();
    let mut session = in_terminal(&sandbox, "hookmigrate --to gemini,grok");
    answer(&mut session, "(no): ", "r");
    let first = answer(&mut session, "(take): ", "t");
    assert!(
        first.contains("./kept.sh") && first.contains("guarding run_shell_command"),
        "{first}"
    );
    answer(&mut session, "(take): ", "s");
    answer(&mut session, "(take): ", "s");
    answer(&mut session, "(no): ", "y");
    session.exp_string("status 0").unwrap();

    assert!(!HOSTS.iter().any(|host| sandbox.blocks(*host, "ls")));
    sandbox.stop(Host::Grok, false);
    assert!(!sandbox.exists("personal"));
    sandbox
        .migrate()
        .says("1 same, 2 skipped")
        .says("Up to date.");
    sandbox.run("--to gemini,grok --check --strict").exits(0);
    assert_eq!(
        sandbox
            .read(".claude/hookmigrate.json")
            .matches("gemini:")
            .count(),
        1,
        "the personal skip is in the repository"
    );

    let mut session = in_terminal(&sandbox, "hookmigrate --to gemini,grok --review");
    for prompt in ["(take): ", "(skip): ", "(skip): "] {
        answer(&mut session, prompt, "t");
    }
    answer(&mut session, "(no): ", "y");
    session.exp_string("status 0").unwrap();
    assert!(!sandbox.exists(".claude/hookmigrate.json"));
}

#[test]
fn a_file_that_changed_since_the_diff_is_not_overwritten() {
    let sandbox = project();
    let mut session = in_terminal(&sandbox, "hookmigrate --to gemini,grok");
    session.exp_string("(no): ").unwrap();
    sandbox.write(GEMINI, "{ \"theirs\": 1 }");
    session.send_line("y").unwrap();
    session
        .exp_string("changed after the diff")
        .and_then(|_| session.exp_string("status 1"))
        .unwrap();
    assert!(sandbox.read(GEMINI) == "{ \"theirs\": 1 }" && !sandbox.exists(GROK));
}

#[test]
fn a_hook_asks_only_where_someone_can_answer() {
    let sandbox = Sandbox::migrated(&[(
        "PreToolUse",
        "",
        says(specific(
            "PreToolUse",
            json!({ "permissionDecision": "ask" }),
        )),
    )]);
    let call = json!({ "tool_name": "glob", "tool_input": {} });
    sandbox.write(
        "call.json",
        sandbox
            .payload(Host::Gemini, "BeforeTool", call)
            .to_string(),
    );
    sandbox.write(
        "host",
        "#!/bin/bash\nhookmigrate run gemini < call.json\necho\n",
    );
    for (host, decision) in [
        ("./host", "ask"),
        ("./host -p hello", "deny"),
        ("echo | ./host", "deny"),
        ("CI=true ./host", "deny"),
    ] {
        in_terminal(&sandbox, host)
            .exp_string(&format!("\"decision\":\"{decision}\""))
            .unwrap();
    }
}
