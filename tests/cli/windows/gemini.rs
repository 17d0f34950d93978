//! The real Windows build of Gemini CLI, against a scripted model. `tests/windows/run` installs it.

use super::{folder_of, project, with_bash};
use crate::sandbox::{PROGRAM, SHARED, Sandbox, eventually, hook, hook_with, settings};
use hookmigrate::verify::model::{
    ModelMove, ModelRequest, ModelTurn, Script, ScriptedModel, ToolUse, wire_of,
};
use serde_json::{Value, json};
use std::collections::VecDeque;
use std::path::Path;

const GUARD: &str =
    r#"read -r call; [[ $call != *guarded* ]] || { echo "NOT-$((6 * 7))" >&2; exit 2; }"#;
const JUDGE_PROMPT: &str = "WORDS-FOR-THE-JUDGE";

struct Model {
    calls: VecDeque<ToolUse>,
    judges_calls: VecDeque<ToolUse>,
    heard: String,
    judge_heard: String,
}

impl Script for Model {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn {
        let text = request.text();
        let (call, last_words) = if request.tools.iter().any(|it| it == "run_shell_command") {
            self.heard += &text;
            (self.calls.pop_front(), "Done.")
        } else if text.contains(JUDGE_PROMPT) {
            self.judge_heard += &text;
            let verdict = r#"{"ok": false, "reason": "THE-JUDGE-OBJECTS"}"#;
            (self.judges_calls.pop_front(), verdict)
        } else {
            (None, "Nothing to add.")
        };
        call.map_or(ModelMove::Say(last_words.into()), ModelMove::Call)
            .into()
    }
}

fn migrated(hooks: &[(&str, &str, Value)]) -> Sandbox {
    let mut sandbox = with_bash(project(&[]));
    let mut claude = settings(hooks);
    claude["permissions"] = json!({ "deny": ["Edit(ruled.txt)", "Read(secret.txt)"] });
    sandbox.write_json(SHARED, &claude);
    sandbox.env[0].1 = format!("{};{}", sandbox.env[0].1, folder_of("gemini").display());
    let login = json!({ "security": { "auth": { "selectedType": "gemini-api-key" } } });
    sandbox.write_json("~/.gemini/settings.json", &login);
    let trust = json!({ sandbox.project.display().to_string(): "TRUST_FOLDER" });
    sandbox.write_json("~/.gemini/trustedFolders.json", &trust);
    sandbox.run("--to gemini --yes").exits(0);
    sandbox
}

fn play(sandbox: &Sandbox, calls: Vec<ToolUse>, judges_calls: Vec<ToolUse>) -> Model {
    let mut model = Model {
        calls: calls.into(),
        judges_calls: judges_calls.into(),
        heard: String::new(),
        judge_heard: String::new(),
    };
    let mut server = ScriptedModel::listen().unwrap();
    let mut gemini = sandbox.command(which::which("gemini").unwrap().to_str().unwrap());
    gemini.args(["-p", "work", "--yolo", "-m", "gemini-2.5-pro"]);
    gemini.env("GOOGLE_GEMINI_BASE_URL", server.url());
    gemini.env("GEMINI_API_KEY", "fake");
    let output = server.serve_during(wire_of("gemini").unwrap(), &mut model, || {
        sandbox.finish(sandbox.start(&mut gemini, b""))
    });
    output.exits(0);
    assert!(model.calls.is_empty());
    model
}

fn make(file: &str) -> ToolUse {
    let input = json!({ "command": format!("New-Item {file}") });
    ToolUse::new("run_shell_command", input)
}

fn write(file: &str) -> ToolUse {
    ToolUse::new("write_file", json!({ "file_path": file, "content": "x" }))
}

#[test]
#[cfg_attr(not(wine), ignore = "needs the real CLI")]
fn a_guard_and_a_deny_rule_block_and_other_calls_run() {
    // It waits for a later call, so the turn goes on only if the host does not wait for it.
    let waits = "while (!(Test-Path written.txt)) { Start-Sleep 1 }; New-Item awaited.txt";
    let in_background = json!({ "async": true, "shell": "powershell" });
    let sandbox = migrated(&[
        ("PreToolUse", "Bash", hook(GUARD)),
        ("SessionStart", "", hook("echo WELCOME-$((6 * 7))")),
        ("SessionStart", "", hook_with(waits, in_background)),
    ]);
    let names = ["guarded.txt", "free.txt", "ruled.txt", "written.txt"];
    let calls = vec![
        make(names[0]),
        make(names[1]),
        write(names[2]),
        write(names[3]),
    ];
    let heard = play(&sandbox, calls, Vec::new()).heard;
    assert_eq!(
        names.map(|name| sandbox.exists(name)),
        [false, true, false, true]
    );
    assert!(heard.contains("NOT-42") && heard.contains("Edit(ruled.txt)"));
    assert!(heard.contains("WELCOME-42"));
    eventually("the async hook ends", || sandbox.exists("awaited.txt"));
}

#[test]
#[cfg_attr(not(wine), ignore = "needs the real CLI")]
fn without_the_bridge_a_guarded_call_is_refused() {
    let mut sandbox = migrated(&[("PreToolUse", "Bash", hook(GUARD))]);
    let own = Path::new(PROGRAM).parent().unwrap();
    sandbox.env[0].1 = sandbox.env[0].1.replace(&format!("{};", own.display()), "");
    let heard = play(&sandbox, vec![make("free.txt")], Vec::new()).heard;
    assert!(!sandbox.exists("free.txt"));
    assert!(heard.contains("This call has a guard"));
}

#[test]
#[cfg_attr(not(wine), ignore = "needs the real CLI")]
fn an_agent_judge_reads_only_what_the_rules_allow_and_blocks() {
    let judge = json!({ "type": "agent", "prompt": JUDGE_PROMPT, "timeout": 300 });
    let sandbox = migrated(&[("PreToolUse", "Bash", judge)]);
    let mut reads = Vec::new();
    for (name, text) in [("open.txt", "OPEN-TEXT"), ("secret.txt", "SECRET-TEXT")] {
        sandbox.write(name, text);
        let input = json!({ "file_path": sandbox.path(name) });
        reads.push(ToolUse::new("read_file", input));
    }
    let model = play(&sandbox, vec![make("judged.txt")], reads);
    assert!(!sandbox.exists("judged.txt"));
    assert!(model.heard.contains("THE-JUDGE-OBJECTS"), "{}", model.heard);
    assert!(
        model.judge_heard.contains("OPEN-TEXT"),
        "{}",
        model.judge_heard
    );
    assert!(!model.judge_heard.contains("SECRET-TEXT"));
}

#[test]
#[cfg_attr(not(wine), ignore = "needs the real CLI")]
fn verify_proves_the_wiring() {
    let sandbox = migrated(&[("PreToolUse", "Bash", hook(GUARD))]);
    sandbox.write("~/.gemini/policies/none.toml", "");
    sandbox.run("verify --on gemini").exits(0);
}
