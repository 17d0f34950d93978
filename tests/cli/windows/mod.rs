//! What only Windows has. Hooks here are Node programs, PowerShell, or bash's own commands, since
//! under Wine bash can start no second program.

mod cmd;
mod files;
mod gemini;
mod processes;
mod shells;

use crate::sandbox::{PROGRAM, SHARED, Sandbox, hook_with, merged, settings};
use crate::system;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

fn folder_of(program: &str) -> PathBuf {
    which::which(program).unwrap().parent().unwrap().into()
}

/// A project with these hooks, and with only the bridge, Node and PowerShell on its `Path`.
fn project(hooks: &[(&str, &str, Value)]) -> Sandbox {
    let mut sandbox = Sandbox::new();
    sandbox.write_json(SHARED, &settings(hooks));
    let (node, powershell) = (folder_of("node"), PathBuf::from(&system::host_shell()[0]));
    let folders = [
        &sandbox.root.join("bin"),
        Path::new(PROGRAM).parent().unwrap(),
        &node,
        powershell.parent().unwrap(),
    ];
    let path = std::env::join_paths(folders).unwrap().into_string();
    sandbox.env.push(("Path", path.unwrap()));
    sandbox
        .env
        .push(("CLAUDE_CODE_GIT_BASH_PATH", String::new()));
    sandbox
}

fn guarded_by(handler: Value) -> Sandbox {
    let sandbox = project(&[("PreToolUse", "Bash", handler)]);
    sandbox.migrate();
    sandbox
}

fn node(script: &str, extra: Value) -> Value {
    hook_with("node", merged(json!({ "args": ["-e", script] }), extra))
}

/// Wine's bash, or else the one that Git installs.
fn with_bash(mut sandbox: Sandbox) -> Sandbox {
    if let Ok(bash) = std::env::var("TEST_BASH") {
        sandbox.env.push(("CLAUDE_CODE_GIT_BASH_PATH", bash));
    }
    sandbox
}
