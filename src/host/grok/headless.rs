//! Starts Grok for `verify`, and speaks its model's protocol.

use super::table::{ENTRY_DISABLED, OWN, TABLE};
use super::{Grok, hook_policy};
use crate::env::{Env, PROGRAM};
use crate::host::headless::{SAMPLE_WORD, print_command};
use crate::host::toml_file;
use crate::host::{
    Headless, Installation, ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, Stage,
    ToolUse,
};
use crate::sys::{self, paths};
use crate::tables::HeadlessTable;
use anyhow::Result;
use serde_json::{Value, json};
use std::ffi::OsString;
use std::path::Path;

/// A policy's key, in both of its spellings.
const MANAGED_ONLY: [&str; 2] = ["allow_managed_hooks_only", "allowManagedHooksOnly"];

impl Headless for Grok {
    fn facts(&self) -> &'static HeadlessTable {
        &OWN.headless
    }

    fn wire(&self) -> &'static dyn ModelWire {
        &ChatCompletions
    }

    fn prepare(&self, stage: &Stage) -> Result<Vec<OsString>> {
        let home = TABLE.home(stage.env);
        let of_user: Value = toml_file::read(&home.join(OWN.files.config))?;
        let mut config = OWN.headless.override_settings(of_user)?;
        config["model"][PROGRAM]["base_url"] = format!("{}/v1", stage.model_url).into();
        toml_file::write(&stage.home.join(OWN.files.config), &config)?;

        // Only a policy reaches the MCP servers of the project, of plugins and of other CLIs.
        let policy_file = OWN.files.policies[0];
        let mut policy: Value = toml_file::read(&home.join(policy_file))?;
        policy["allowed_mcp_servers"] = json!([]);
        toml_file::write(&stage.home.join(policy_file), &policy)?;
        Ok(vec!["--single".into(), stage.prompt.into()])
    }

    fn harmless_calls(&self, file: &Path) -> Vec<ToolUse> {
        let path = file.to_string_lossy();
        let edit = json!({ "file_path": path, "old_string": SAMPLE_WORD, "new_string": "new" });
        let command = json!({ "command": print_command(file), "description": "Print a file" });
        vec![
            ToolUse::new("run_terminal_command", command.clone()),
            ToolUse::new("run_terminal_cmd", command.clone()),
            ToolUse::new("bash", command),
            ToolUse::new("read_file", json!({ "target_file": path })),
            ToolUse::new("write", json!({ "file_path": path, "content": "new" })),
            ToolUse::new("search_replace", edit),
            ToolUse::new("grep", json!({ "pattern": SAMPLE_WORD, "path": path })),
        ]
    }

    fn why_hooks_are_off(&self, env: &Env) -> Option<String> {
        managed_only(env).or_else(|| disabled_entry(env))
    }

    fn installation(&self, env: &Env) -> Option<Installation> {
        if let Some(found) = Installation::on_path(env, &OWN.headless) {
            return Some(found);
        }
        let program = TABLE.home(env).join(OWN.files.own_program);
        let program = program.with_extension(std::env::consts::EXE_EXTENSION);
        if !sys::is_executable(&program) {
            return None;
        }
        Some(Installation::at(program, &OWN.headless))
    }
}

fn managed_only(env: &Env) -> Option<String> {
    for folder in [env.system_file(OWN.files.system_folder), TABLE.home(env)] {
        for name in OWN.files.policies {
            let path = folder.join(name);
            let policy = toml_file::value_of(&path);
            for key in MANAGED_ONLY {
                // Grok takes a value of the wrong type for true.
                if policy.get(key).is_some_and(|value| value != false) {
                    return Some(format!(
                        "{} sets `{key}`, so Grok runs only the policy's hooks. Ask whoever \
                         manages it to lift that.",
                        paths::shown(env, &path, env.home())
                    ));
                }
            }
        }
    }
    None
}

fn disabled_entry(env: &Env) -> Option<String> {
    let file = paths::shown(env, &hook_policy::disabled_entry(env)?.file, env.home());
    Some(ENTRY_DISABLED.reason(&[("file", &file)]).sentence())
}

/// The Chat Completions API.
struct ChatCompletions;

impl ModelWire for ChatCompletions {
    fn read(&self, body: &Value) -> Option<ModelRequest> {
        ModelRequest::of(body, "messages")
    }

    fn write(&self, _url: &str, id: &str, turn: ModelTurn) -> ModelResponse {
        let (delta, reason) = match turn.next {
            ModelMove::Say(text) => (json!({ "role": "assistant", "content": text }), "stop"),
            ModelMove::Call(call) => {
                let function = json!({ "name": call.name, "arguments": call.input.to_string() });
                let call =
                    json!({ "index": 0, "id": id, "type": "function", "function": function });
                (
                    json!({ "role": "assistant", "tool_calls": [call] }),
                    "tool_calls",
                )
            }
        };
        let tokens = turn.tokens;
        let chunk = json!({
            "id": id, "object": "chat.completion.chunk", "created": 0, "model": PROGRAM,
            "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }],
            "usage": { "prompt_tokens": tokens, "completion_tokens": 0, "total_tokens": tokens },
        });
        ModelResponse::event_stream(format!("data: {chunk}\n\ndata: [DONE]\n\n"))
    }
}
