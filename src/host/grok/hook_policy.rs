//! The policy that keeps Grok from running our entries on one machine.

use super::table::{MANAGED_HOOKS_ONLY, OWN, TABLE};
use crate::claude::{Managed, Scope};
use crate::env::Env;
use crate::host::{Target, toml_file};
use crate::jsonc::Span;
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
