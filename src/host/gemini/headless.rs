//! Starts Gemini CLI for `verify`, and speaks its model's protocol.

use super::table::{OWN, TABLE};
use super::{Gemini, config};
use crate::host::headless::print_command;
use crate::host::{
    Headless, ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, SAMPLE_WORD, Stage,
    ToolUse,
};
use crate::jsonc::Document;
use crate::sys::{self, paths};
use crate::tables::HeadlessTable;
use anyhow::{Result, bail};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::path::Path;

impl Headless for Gemini {
    fn facts(&self) -> &'static HeadlessTable {
        &OWN.headless
    }

    fn wire(&self) -> &'static dyn ModelWire {
        &GenerateContent
    }

    fn prepare(&self, stage: &Stage) -> Result<Vec<OsString>> {
        let name = TABLE.files.user_entries;
        let of_user = Document::value_of(&TABLE.home(stage.env).join(name));
        let settings = OWN.headless.override_settings(of_user)?;
        ensure_login_holds(stage, &settings["security"]["auth"]["selectedType"])?;
        sys::write_private(&stage.home.join(name), settings.to_string().as_bytes())?;
        Ok(vec![
            "--include-directories".into(),
            stage.samples.into(),
            "--prompt".into(),
            stage.prompt.into(),
        ])
    }

    fn harmless_calls(&self, file: &Path) -> Vec<ToolUse> {
        let path = file.to_string_lossy();
        let folder = file.parent().map(Path::to_string_lossy);
        vec![
            ToolUse::new(
                "run_shell_command",
                json!({ "command": print_command(file) }),
            ),
            ToolUse::new("read_file", json!({ "file_path": path })),
            ToolUse::new("write_file", json!({ "file_path": path, "content": "new" })),
            ToolUse::new(
                "replace",
                json!({
                    "file_path": path,
                    "instruction": "edit",
                    "old_string": SAMPLE_WORD,
                    "new_string": "new",
                }),
            ),
            ToolUse::new(
                "grep_search",
                json!({ "pattern": SAMPLE_WORD, "dir_path": folder }),
            ),
        ]
    }
}

/// The project's and the system's settings outrank those that the run is given.
fn ensure_login_holds(stage: &Stage, login: &Value) -> Result<()> {
    let of_folder = stage.folder.join(TABLE.files.entries);
    let layers = config::layers(stage.env, stage.folder).into_iter().skip(1);
    for path in layers.map(|(path, _)| path).chain([of_folder]) {
        let settings = Document::value_of(&path);
        for key in ["selectedType", "enforcedType"] {
            let chosen = &settings["security"]["auth"][key];
            if chosen.is_string() && chosen != login {
                bail!(
                    "{} sets `security.auth.{key}`, so the run would use a real login",
                    paths::shown(stage.env, &path, stage.folder)
                );
            }
        }
    }
    Ok(())
}

/// The Gemini API.
struct GenerateContent;

impl ModelWire for GenerateContent {
    fn read(&self, body: &Value) -> Option<ModelRequest> {
        ModelRequest::of(body, "contents")
    }

    fn write(&self, url: &str, _id: &str, turn: ModelTurn) -> ModelResponse {
        let part = match turn.next {
            ModelMove::Say(text) => json!({ "text": text }),
            ModelMove::Call(call) => {
                json!({ "functionCall": { "name": call.name, "args": call.input } })
            }
        };
        let content = json!({ "role": "model", "parts": [part] });
        let response = json!({
            "candidates": [{ "finishReason": "STOP", "content": content }],
            "usageMetadata": { "promptTokenCount": turn.tokens, "totalTokenCount": turn.tokens },
        });
        if url.contains("stream") {
            ModelResponse::event_stream(format!("data: {response}\n\n"))
        } else {
            ModelResponse::json(&response)
        }
    }
}
