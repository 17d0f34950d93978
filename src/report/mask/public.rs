//! The values of a settings file that may be printed: ours, and those that say when a hook runs.

use crate::host;
use crate::host::entries::{self, Mode};
use jsonc_parser::ast::{Object, Value};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use std::collections::HashSet;

/// Where each starts. A text that does not parse has none.
pub fn values(text: &str) -> HashSet<usize> {
    let mut starts = HashSet::new();
    let json = text.trim_start_matches('\u{feff}');
    let parsed =
        jsonc_parser::parse_to_ast(json, &CollectOptions::default(), &ParseOptions::default());
    let Some(Value::Object(root)) = parsed.ok().and_then(|parsed| parsed.value) else {
        return starts;
    };
    let Some(events) = root.get_object("hooks") else {
        return starts;
    };
    for event in &events.properties {
        for group in objects_in(&event.value) {
            for value in of_group(group) {
                starts.insert(text.len() - json.len() + value.start());
            }
        }
    }
    starts
}

fn objects_in<'a>(list: &'a Value<'a>) -> impl Iterator<Item = &'a Object<'a>> {
    let elements = list.as_array().into_iter().flat_map(|list| &list.elements);
    elements.filter_map(Value::as_object)
}

fn of_group<'a>(group: &'a Object<'a>) -> Vec<&'a Value<'a>> {
    let mut public = Vec::new();
    for field in &group.properties {
        match field.name.as_str() {
            "matcher" => public.push(&field.value),
            "hooks" => public.extend(objects_in(&field.value).flat_map(of_handler)),
            _ => {}
        }
    }
    public
}

fn of_handler<'a>(handler: &'a Object<'a>) -> Vec<&'a Value<'a>> {
    let mode = entries::mode_of(&Value::Object(handler.clone()).into());
    let mut public = Vec::new();
    for field in &handler.properties {
        // A native entry is ours, but its command is a copy of the user's.
        match (field.name.as_str(), mode) {
            ("type" | "timeout", _)
            | ("name", Some(_))
            | ("command" | "description", Some(Mode::Bridge)) => public.push(&field.value),
            ("command", None) if is_fixed_value(&field.value) => public.push(&field.value),
            ("env", Some(Mode::Bridge)) => public.extend(our_variables(&field.value)),
            _ => {}
        }
    }
    public
}

/// Whether a migration writes just this text, whatever the settings.
pub fn is_fixed_text(text: &str) -> bool {
    let mut hosts = host::ALL.iter();
    hosts.any(|host| host.fixed_texts().contains(&text))
}

fn is_fixed_value(value: &Value) -> bool {
    let written = value.as_string_lit();
    written.is_some_and(|written| is_fixed_text(&written.value))
}

/// The user may have added variables of their own to our entry.
fn our_variables<'a>(env: &'a Value<'a>) -> impl Iterator<Item = &'a Value<'a>> {
    let variables = env.as_object().into_iter().flat_map(|env| &env.properties);
    variables
        .map(|variable| &variable.value)
        .filter(|value| is_fixed_value(value))
}
