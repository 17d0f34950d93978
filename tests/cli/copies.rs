//! Hooks that the host already runs from its own files.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::json;

const OWN: &str = ".grok/hooks/own.json";
const LOG: &str = "echo ran >> log";

#[test]
fn the_same_hook_is_replaced_and_comes_back() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(LOG))]);
    let named = hook_with(LOG, json!({ "name": "mine" }));
    sandbox.write_json(
        GEMINI,
        &settings(&[("BeforeTool", "run_shell_command", named)]),
    );
    sandbox.write_json(OWN, &settings(&[("PreToolUse", "Bash", hook(LOG))]));
    let before = sandbox.tree("");
    let strict = if SAME_IF_BASH == "same" {
        "--strict"
    } else {
        ""
    };
    sandbox
        .run(&format!("--to gemini,grok --yes {strict}"))
        .exits(0);
    assert!(!sandbox.read(OWN).contains(LOG) && !sandbox.read(GEMINI).contains(LOG));
    sandbox.migrate().says("Up to date.");
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.tree(""), before);
}

#[test]
fn a_copy_that_must_stay_takes_its_calls_unless_it_is_a_guard() {
    let hooks = [
        ("PreToolUse", "Bash", hook(DENY)),
        ("PostToolUse", "Bash", hook(LOG)),
    ];
    let sandbox = Sandbox::with(&hooks);
    sandbox.write_json("~/.grok/hooks/own.json", &settings(&hooks));
    sandbox
        .migrate()
        .says("it may run twice")
        .says("leaves those calls to it");
    assert!(sandbox.blocks(Grok, "ls"));
    sandbox.after_shell(Grok, "ls", "", 0);
    assert_eq!(sandbox.read("log"), "");
    sandbox.after_shell(Gemini, "ls", "", 0);
    assert_eq!(sandbox.read("log"), "ran\n");
}

#[test]
fn only_the_same_program_differs() {
    let pairs = [
        (
            "npx safety-net --claude",
            "npx -y safety-net --gemini",
            "differs",
        ),
        (
            "python3 hooks/a.py",
            "python3 $GEMINI_PROJECT_DIR/hooks/a.py -g",
            "differs",
        ),
        ("python3 a.py", "python3 b.py", SAME_IF_BASH),
        ("jq . >> a", "jq . >> b", SAME_IF_BASH),
    ];
    for (of_claude, of_gemini, outcome) in pairs {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(of_claude))]);
        sandbox.write("a.py", "");
        sandbox.write("hooks/a.py", "");
        sandbox.write_json(GEMINI, &settings(&[("BeforeTool", "", hook(of_gemini))]));
        assert_eq!(sandbox.plan("gemini")["hooks"][0]["outcome"], outcome);
        sandbox.migrate();
        assert!(sandbox.read(GEMINI).contains(of_gemini));
    }
}
