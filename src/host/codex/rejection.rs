//! What makes Codex skip a whole file of hooks.

use super::table::{OWN, TABLE};
use crate::json::Fields;
use crate::jsonc::{Document, RawHook, Rejection, Shape};

pub fn of(document: &Document) -> Option<Rejection> {
    if let Some(flaw) = document.flaws.first() {
        return Some(flaw.into());
    }
    let mut keys = document.root.as_object()?.keys();
    if let Some(key) = keys.find(|key| !OWN.file_keys.contains(&key.as_str())) {
        return Some(Rejection {
            line: document.span_of(key).line,
            cause: "a top-level key that it does not know".into(),
        });
    }
    let hooks = document.hooks.iter();
    hooks
        .filter(|hook| TABLE.own_event(&hook.event).is_some())
        .find_map(type_error)
}

fn type_error(hook: &RawHook) -> Option<Rejection> {
    let timeout = &hook.handler["timeout"];
    let (line, cause) = if let Shape::Malformed(cause) = hook.shape {
        (hook.span.line, format!("a malformed entry ({cause})"))
    } else if !timeout.is_null() && !timeout.is_u64() {
        let cause = "a timeout that is not a whole number";
        (hook.timeout_line, cause.into())
    } else if !OWN.handler_types.contains(&hook.handler.text("type")) {
        (hook.span.line, "a type of handler that it lacks".into())
    } else if let Some(key) = mistyped_key(hook) {
        (hook.span.line, format!("a missing or wrong `{key}`"))
    } else {
        return None;
    };
    Some(Rejection { line, cause })
}

fn mistyped_key(hook: &RawHook) -> Option<&'static str> {
    let matcher = hook.group.field("matcher");
    if !matcher.is_null() && !matcher.is_string() {
        return Some("matcher");
    }
    let handler = &hook.handler;
    if handler["type"] != "command" {
        return None;
    }
    let on_failure = &handler["onFailure"];
    if !handler["command"].is_string() {
        return Some("command");
    } else if handler.get("async").is_some_and(|it| !it.is_boolean()) {
        return Some("async");
    } else if !on_failure.is_null() && !OWN.on_failure.iter().any(|it| on_failure == it) {
        return Some("onFailure");
    }
    let texts = OWN.text_keys.iter().filter(|key| !handler[key].is_string());
    let numbers = OWN.number_keys.iter().filter(|key| !handler[key].is_u64());
    texts
        .chain(numbers)
        .copied()
        .find(|key| !handler[key].is_null())
}
