//! Codex runs a handler only while the hash that the user trusted is still its own. We read that
//! trust, and never write it.

use super::files;
use super::table::{OWN, TABLE};
use crate::env::Env;
use crate::host::entries;
use crate::host::tools::snake_case;
use crate::json::{Fields, object};
use crate::jsonc::{Document, Group, RawHook, Shape};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use std::collections::HashSet;
use std::fmt::Write;
use std::path::PathBuf;

/// The keys that every hash has.
const USUAL_KEYS: [&str; 4] = ["type", "command", "timeout", "async"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Skip {
    New,
    /// It was edited, or another now stands in its place.
    Changed,
    TurnedOff,
}

impl Skip {
    pub fn cause(self) -> &'static str {
        match self {
            Self::New => "nobody has trusted it",
            Self::Changed => "it has changed or moved since it was trusted",
            Self::TurnedOff => "it is turned off",
        }
    }
}

/// The handlers of a file that Codex would skip.
pub fn skipped<'a>(env: &Env, document: &'a Document) -> Vec<(&'a RawHook, Skip)> {
    let config = files::config_in(&TABLE.home(env));
    let mut skipped = Vec::new();
    for event in TABLE.own_events {
        let hooks = document.hooks.iter();
        let hooks = hooks.filter(|hook| hook.event == *event && hook.shape == Shape::Sound);
        for (hook, key) in hooks.zip(keys(env, document, event)) {
            if let Some(skip) = why_skipped(hook, &config["hooks"]["state"][key]) {
                skipped.push((hook, skip));
            }
        }
    }
    skipped
}

/// Whether Codex may start some of our entries and skip others. With none trusted it starts none,
/// or all if its review is lifted.
pub fn skips_some_entries(env: &Env, document: &Document) -> bool {
    let is_ours = |hook: &RawHook| entries::mode_of(&hook.handler).is_some();
    let mut skipped = skipped(env, document);
    skipped.retain(|(hook, _)| is_ours(hook));
    let all = document.hooks.iter().filter(|hook| is_ours(hook)).count();
    (1..all).contains(&skipped.len()) || skipped.iter().any(|(_, skip)| *skip == Skip::TurnedOff)
}

/// The user's own hooks that Codex ran before an edit of their file, and will skip after it.
pub fn newly_skipped<'a>(env: &Env, before: &Document, after: &'a Document) -> Vec<&'a RawHook> {
    let mut running: HashSet<_> = before.hooks.iter().map(Group::from).collect();
    for (hook, _) in skipped(env, before) {
        running.remove(&Group::from(hook));
    }
    let hooks = skipped(env, after).into_iter().map(|(hook, _)| hook);
    hooks
        .filter(|hook| {
            entries::mode_of(&hook.handler).is_none() && running.contains(&Group::from(*hook))
        })
        .collect()
}

/// What Codex calls each handler of an event, in order.
fn keys(env: &Env, document: &Document, event: &str) -> Vec<String> {
    let path = match document.path.strip_prefix(TABLE.home(env)) {
        Ok(inside) => files::home_as_codex_names_it(env).join(inside),
        Err(_) => document.path.clone(),
    };
    // The tables' names have slashes, and on Windows Codex writes backslashes.
    let path = PathBuf::from_iter(path.components());
    let (file, name) = (path.display(), snake_case(event));
    let mut keys = Vec::new();
    for (index, group) in document.root["hooks"].items(event).iter().enumerate() {
        for position in 0..group.items("hooks").len() {
            keys.push(format!("{file}:{name}:{index}:{position}"));
        }
    }
    keys
}

fn why_skipped(hook: &RawHook, state: &Value) -> Option<Skip> {
    if state["enabled"] == false {
        return Some(Skip::TurnedOff);
    }
    match state["trusted_hash"].as_str() {
        None => Some(Skip::New),
        Some(trusted) if trusted == hash(hook)? => None,
        Some(_) => Some(Skip::Changed),
    }
}

/// `None` for a handler with a key whose part in the hash is not known.
fn hash(hook: &RawHook) -> Option<String> {
    let known = [&USUAL_KEYS, OWN.hashed_keys, OWN.unhashed_keys].concat();
    if !hook.has_only(&known) {
        return None;
    }
    let mut timeout = TABLE.timeout_of(hook).as_secs().max(1);
    if let Some(longest) = TABLE.longest_timeout_s(&hook.event) {
        timeout = timeout.min(longest);
    }
    let mut handler = object(json!({
        "type": "command",
        "command": hook.command(),
        "timeout": timeout,
        "async": hook.handler.is_true("async"),
    }));
    for key in OWN.hashed_keys {
        if let Some(value) = hook.handler.get(key) {
            handler.insert((*key).to_owned(), value.clone());
        }
    }
    let mut identity = json!({ "event_name": snake_case(&hook.event), "hooks": [handler] });
    if let Some(matcher) = hook.group.field("matcher").as_str()
        && !OWN.unmatched_events.contains(&hook.event.as_str())
    {
        identity["matcher"] = matcher.into();
    }
    identity.sort_all_objects();

    let mut hash = "sha256:".to_owned();
    for byte in Sha256::digest(identity.to_string()) {
        write!(hash, "{byte:02x}").expect("a string can grow");
    }
    Some(hash)
}
