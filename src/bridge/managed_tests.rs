//! Managed settings under a temporary system root, which no variable can give to the program.

use super::serve::serve;
use crate::claude::{Managed, Scope};
use crate::env::Env;
use crate::host::{self, Incoming, Payload};
use crate::json::parse_wire;
use crate::sys::paths;
use anyhow::{Context, Result};
use serde_json::json;
use std::fs;

/// What Gemini CLI is told before a search, which no hook concerns.
fn answer_with(file_name: &str, content: &str) -> Result<String> {
    let folder = tempfile::tempdir()?;
    let root = paths::canonical(folder.path())?;
    let env = Env::new(root.clone(), root.join("home"), []);
    let project = root.join("project");
    fs::create_dir_all(project.join(".git"))?;
    fs::create_dir_all(env.home())?;
    let file = Managed::main_file(&env).with_file_name(file_name);
    fs::create_dir_all(file.parent().context("no folder")?)?;
    fs::write(file, content)?;

    let call = json!({
        "session_id": "one",
        "cwd": project,
        "hook_event_name": "BeforeTool",
        "tool_name": "glob",
        "tool_input": { "pattern": "*" },
    });
    let gemini = host::named("gemini").context("no such host")?;
    let payload = Payload(parse_wire(call.to_string().as_bytes())?);
    let incoming = Incoming {
        env: &env,
        payload: &payload.0,
        envelope: &gemini.envelope(&env, &payload)?,
    };
    Ok(serve(gemini, Scope::Project, incoming)?.to_string())
}

#[test]
fn a_broken_managed_file_refuses_every_call() -> Result<()> {
    for name in ["managed-settings.json", "managed-settings.d/team.json"] {
        let answer = answer_with(name, r#"{"hooks":"#)?;
        assert!(answer.contains(r#""decision":"deny""#), "{answer}");
        assert!(
            answer.contains("managed settings cannot be read"),
            "{answer}"
        );

        let answer = answer_with(name, "{}")?;
        assert!(!answer.contains("deny"), "{answer}");
    }
    Ok(())
}
