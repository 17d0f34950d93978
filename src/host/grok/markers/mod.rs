//! The marker: a group in a Claude file that makes Grok skip the file's hooks, and so leave them to
//! the bridge. Without entries beside it, it turns those hooks off.

mod check;
mod planning;

pub use check::{alone, served, staged_alone};
pub use planning::{plan, plan_removal};

use super::table::OWN;
use crate::jsonc::{Document, Group, RawHook};
use serde_json::json;

fn marker() -> Group {
    let marker = &OWN.marker;
    Group {
        event: marker.event.name().to_owned(),
        matcher: Some(marker.matcher.to_owned()),
        handler: json!({ "type": "command", "timeout": marker.timeout, "command": marker.command }),
    }
}

pub fn marker_in(document: &Document) -> Option<&RawHook> {
    let mut hooks = document.hooks.iter();
    hooks.find(|hook| hook.matcher() == OWN.marker.matcher)
}
