//! The items of a list in a settings file, each with its place.

use super::document::{Lines, SYNTAX};
use super::{Document, Span};
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ast};
use serde_json::Value;

impl Document {
    /// The items of the list `section.key`. Another value in the list's place is its only item.
    pub fn items_in(&self, section: &str, key: &str) -> Vec<(Span, Value)> {
        let parsed = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &SYNTAX);
        let Ok(Some(root)) = parsed.map(|parsed| parsed.value) else {
            return Vec::new();
        };
        let items = match last_value(&root, section).and_then(|it| last_value(it, key)) {
            None | Some(ast::Value::NullKeyword(_)) => return Vec::new(),
            Some(ast::Value::Array(list)) => &list.elements[..],
            Some(other) => std::slice::from_ref(other),
        };

        let lines = Lines::of(&self.path, &self.text);
        let items = items.iter();
        items
            .map(|item| (lines.span(item.start()), item.clone().into()))
            .collect()
    }
}

/// Of two keys with one name, the later counts.
fn last_value<'a>(object: &'a ast::Value<'a>, key: &str) -> Option<&'a ast::Value<'a>> {
    let mut properties = object.as_object()?.properties.iter();
    let property = properties.rfind(|it| it.name.as_str() == key)?;
    Some(&property.value)
}
