//! Starts Codex for `verify`, with its review of hooks on and the user's own trust.

use super::calls::{PATCH, SHELL};
use super::responses::Responses;
use super::table::{OWN, TABLE};
use super::{Codex, files, review};
use crate::env::{Env, PROGRAM};
use crate::host::headless::print_command;
use crate::host::toml_file;
use crate::host::{Config, Headless, Installation, ModelWire, Stage, ToolUse, entries};
use crate::json::{Fields, Object, object};
use crate::jsonc::Document;
use crate::sys::{self, paths};
use crate::tables::HeadlessTable;
use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};
use std::ffi::OsString;
use std::fs;
use std::path::Path;

impl Headless for Codex {
    fn facts(&self) -> &'static HeadlessTable {
        &OWN.headless
    }

    fn wire(&self) -> &'static dyn ModelWire {
        &Responses
    }

    fn prepare(&self, stage: &Stage) -> Result<Vec<OsString>> {
        ensure_overrides_hold(stage.env)?;
        let home = files::home_as_codex_names_it(stage.env);
        let of_user: Value = toml_file::read(&home.join(OWN.config))?;
        let mut config = OWN.headless.override_settings(of_user)?;
        if let Some(Value::Object(trust)) = config.pointer_mut("/hooks/state") {
            *trust = moved_trust(trust, &home, stage.home);
        }
        toml_file::write(&stage.home.join(OWN.config), &config)?;
        copy_rules(&home, stage.home).context("cannot copy Codex's rules")?;

        // A project's settings outrank the user's, and only arguments outrank those.
        let mut arguments = Vec::new();
        for (key, value) in object(overrides(stage)?) {
            let value = toml::Value::try_from(value)?;
            arguments.extend(["--config".into(), format!("{key}={value}").into()]);
        }
        arguments.push(stage.prompt.into());
        Ok(arguments)
    }

    /// Every entry takes every tool, so the patch is only for those who have turned the shell off.
    fn harmless_calls(&self, file: &Path) -> Vec<ToolUse> {
        let patch = format!(
            "*** Begin Patch\n*** Add File: {}\n+new\n*** End Patch",
            file.display()
        );
        vec![
            ToolUse::new(SHELL, json!({ "cmd": print_command(file), "login": false })),
            ToolUse::new(PATCH, patch.into()),
        ]
    }

    fn skipped_entries(&self, env: &Env, folder: &Path) -> Vec<String> {
        let mut causes = Vec::new();
        for file in self.setup(env, folder).files {
            let mut skipped = review::skipped(env, &file.document);
            skipped.retain(|(hook, _)| entries::mode_of(&hook.handler).is_some());
            let (Some((first, skip)), None) = (skipped.first(), &file.rejection) else {
                continue;
            };
            let others = match skipped.len() - 1 {
                0 => String::new(),
                count => format!(" It also skips {count} more there."),
            };
            causes.push(format!(
                "Codex skips the {} entry in {}: {}.{others} Start `codex`, and review the hooks.",
                first.event,
                paths::shown(env, &file.document.path, folder),
                skip.cause()
            ));
        }
        causes
    }

    fn starts_entries_of_outer_projects(&self) -> bool {
        true
    }

    fn installation(&self, env: &Env) -> Option<Installation> {
        let mut found = Installation::on_path(env, &OWN.headless)?;
        if found.version.is_none() {
            let manifest = paths::absolute(&paths::real(&found.program), OWN.package_manifest);
            let version = &Document::value_of(&manifest)["version"];
            found.version = version.as_str().map(str::to_owned);
        }
        Some(found)
    }
}

fn ensure_overrides_hold(env: &Env) -> Result<()> {
    let folder = env.system_file_for_os(OWN.system_folder);
    let path = folder.unwrap_or_default().join(OWN.managed_config);
    let managed: Value = toml_file::read(&path)?;
    for key in ["model_provider", "mcp_servers"] {
        ensure!(
            managed.get(key).is_none(),
            "{} sets `{key}`, which the run cannot override",
            path.display()
        );
    }
    Ok(())
}

/// Trust in a handler is kept under the path of its file, so it must follow the files that the run
/// gets copies of. No hash is added or changed.
fn moved_trust(trust: &Object, home: &Path, copy: &Path) -> Object {
    let mut moved = Object::new();
    for (key, state) in trust {
        let mut key = key.clone();
        for name in [TABLE.files.user_entries, OWN.config] {
            if let Some(place) = key.strip_prefix(&format!("{}:", home.join(name).display())) {
                key = format!("{}:{place}", copy.join(name).display());
            }
        }
        moved.insert(key, state.clone());
    }
    moved
}

/// Codex may rewrite these files as it starts, so a link to their folder would not do.
fn copy_rules(home: &Path, copy: &Path) -> Result<()> {
    let folder = home.join(OWN.rules_folder);
    if !folder.is_dir() {
        return Ok(());
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_file() {
            let path = copy.join(OWN.rules_folder).join(entry.file_name());
            sys::write_private(&path, &fs::read(entry.path())?)?;
        }
    }
    Ok(())
}

fn overrides(stage: &Stage) -> Result<Value> {
    let mut settings = OWN.headless.override_settings(json!({}))?;
    settings["model_providers"][PROGRAM]["base_url"] = format!("{}/v1", stage.model_url).into();
    settings["sqlite_home"] = stage.home.to_string_lossy().into();
    settings["log_dir"] = stage.home.join("log").to_string_lossy().into();

    // No setting turns all servers off. Each needs an address too, in case its file is not loaded.
    let mut folders = Vec::from_iter(stage.env.system_file_for_os(OWN.system_folder));
    let layers = files::layers(stage.env, stage.folder);
    folders.extend(layers.into_iter().map(|(folder, _)| folder));
    for folder in folders {
        for (name, server) in files::config_in(&folder).entries("mcp_servers") {
            if server.get("url").is_some() {
                settings["mcp_servers"][name] = json!({ "enabled": false, "url": stage.model_url });
            } else if server.get("command").is_some() {
                settings["mcp_servers"][name] = json!({ "enabled": false, "command": "false" });
            }
        }
    }
    Ok(settings)
}
