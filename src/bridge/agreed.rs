//! Holds a project to the hooks and settings to which the user has agreed.

use crate::claude::{Layer, LoadedHook, Origin, Scope, Settings};
use crate::compat::{AGREED_KEYS, AgreedHook, Agreement, Change, DISABLE_ALL, Skips};
use crate::host::Host;
use crate::json::{Object, object};
use crate::jsonc::Document;
use crate::sys::shell;
use crate::tables::{Event, claude as gaps};
use anyhow::Result;
use serde_json::{Value, json};
use std::path::Path;
use std::sync::Arc;

/// Puts back what was agreed, if the project has changed since. Returns what to tell the user then.
pub(super) fn hold(
    host: &dyn Host,
    scope: Scope,
    settings: &mut Settings,
) -> Result<Option<String>> {
    if !host.needs_agreement() || !settings.has_project {
        return Ok(None);
    }
    let (table, env, project) = (host.table(), &settings.env, &settings.project);
    // The project's own entry reports a list of skips that cannot be read.
    let skips = Skips::read(env, project, Scope::Project).unwrap_or_default();
    let now = Agreement::of(settings, &skips, table);
    let agreed = Agreement::stored(env, project, table);
    let changes = agreed.changes(&now);
    if changes.is_empty() {
        return Ok(None);
    }

    let mut hooks = Vec::new();
    for hook in &agreed.hooks {
        hooks.extend(hook.load_with(&hook.handler, project));
    }
    for change in &changes {
        if let Change::Added(hook) | Change::Removed(hook) = change {
            hooks.extend(stand_in(hook, project, table.title));
        }
    }

    let mut layers = Vec::new();
    for Layer { document, origin } in &settings.of_project {
        let mut rest = object(document.root.clone());
        rest.retain(|key, _| key != "hooks" && !AGREED_KEYS.contains(&key.as_str()));
        layers.push(layer(&document.path, rest, *origin)?);
    }
    let record = Agreement::path(env, project, table);
    for mut fields in agreed.settings.iter().cloned() {
        // Guards that are meant to be on again must not be passed over in silence.
        if agreed.disables_hooks() && !now.disables_hooks() {
            fields.shift_remove(DISABLE_ALL);
        }
        layers.push(layer(&record, fields, Origin::Personal)?);
    }
    settings.of_project = layers;
    settings.agreed_hooks = Some(hooks);
    if scope != Scope::Project {
        return Ok(None);
    }
    let notice = gaps::NOT_AGREED.reason(&[("host", table.title)]);
    Ok(Some(notice.sentence()))
}

fn layer(path: &Path, fields: Object, origin: Origin) -> Result<Layer> {
    let bytes = Value::Object(fields).to_string().into_bytes();
    let document = Arc::new(Document::parse(path, bytes)?);
    Ok(Layer { document, origin })
}

/// For a guard, a hook that refuses just the calls or prompts that the guard would have seen.
fn stand_in(changed: &AgreedHook, project: &Path, host: &str) -> Option<LoadedHook> {
    let hook = changed.load_with(&changed.handler, project)?.hook;
    if !hook.is_guard() {
        return None;
    }
    // The model reads why a call was refused, and the user why a prompt was.
    let gap = match hook.event()? {
        Event::PreToolUse => &gaps::GUARD_NOT_AGREED,
        Event::UserPromptSubmit => &gaps::PROMPT_GUARD_NOT_AGREED,
        _ => return None,
    };
    let reason = gap.reason(&[("host", host)]).sentence();
    let command = format!("echo {} >&2; exit 2", shell::quote(&reason));
    let mut handler = json!({ "type": "command", "command": command, "onFailure": "block" });
    if let Some(rule) = hook.handler.condition {
        handler["if"] = rule.into();
    }
    let mut stand_in = changed.load_with(&handler, project)?;
    stand_in.hook.label = hook.label;
    Some(stand_in)
}
