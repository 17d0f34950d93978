//! What keeps Grok from running our entries on one machine: a policy, or the user's choice.

use super::table::{MANAGED_HOOKS_ONLY, OWN, TABLE};
use crate::claude::{Managed, Scope};
use crate::env::{Env, PROGRAM};
use crate::host::{Target, toml_file};
use crate::jsonc::{Span, read_bytes};
use crate::sys::OrLog;
use crate::tables::Reason;
use serde_json::Value;
use std::path::Path;

/// Where it is set. Any layer can set it, and none can take it back.
pub fn managed_only(env: &Env) -> Option<Span> {
    let mut files = Vec::new();
    for folder in [env.system_file(OWN.files.system_folder), TABLE.home(env)] {
        files.extend(OWN.files.policies.iter().map(|name| folder.join(name)));
    }
    files.push(Managed::main_file(env));
    files.iter().find_map(|file| set_in(file))
}

/// Where Grok has noted that the user turned one of our entries off.
pub fn disabled_entry(env: &Env) -> Option<Span> {
    let path = TABLE.home(env).join(OWN.files.disabled_hooks);
    let bytes = read_bytes(&path).or_log("read the disabled hooks")??;
    let names = String::from_utf8_lossy(&bytes);
    let mut lines = names.lines();
    let index = lines.position(|name| !name.starts_with('#') && name.contains(PROGRAM))?;
    Some(Span::at(&path, index + 1))
}

pub fn why_entries_never_run(target: Target) -> Option<Reason> {
    if target.scope == Scope::Managed {
        return None;
    }
    let span = managed_only(target.env)?;
    Some(MANAGED_HOOKS_ONLY.reason(&[("file", &target.shown(&span.file))]))
}

fn set_in(file: &Path) -> Option<Span> {
    let text = toml_file::read_text(file).or_log("read a policy")??;
    let policy: Value = if file.extension()? == "json" {
        serde_json::from_str(&text).unwrap_or_default()
    } else {
        toml_file::parse(file, &text).unwrap_or_default()
    };
    // A value that is not a boolean sets it too.
    let mut keys = OWN.managed_only_keys.iter();
    let key = keys.find(|key| policy.get(**key).is_some_and(|value| *value != false))?;
    let index = text.lines().position(|line| line.contains(key));
    Some(Span::at(file, index.unwrap_or_default() + 1))
}
