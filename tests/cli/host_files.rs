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
