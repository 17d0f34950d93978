//! Flattens `hooks → event → group → handler`, the layout that all hosts share.

use super::document::{Lines, Span, Unreadable};
use crate::json::{Fields, Object};
use crate::limits;
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;
use std::collections::BTreeSet;
use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Sound,
    Malformed(&'static str),
    /// Under a key that a later key of the same name replaces.
    Shadowed(String),
}

/// One handler, or the thing that stands where handlers should be.
#[derive(Clone, Debug)]
pub struct RawHook {
    pub event: String,
    /// The keys beside `hooks` in the handler's group.
    pub group: Arc<Object>,
    pub handler: Value,
    pub shape: Shape,
    /// The line of the handler's command.
    pub span: Span,
    pub event_line: usize,
    pub matcher_line: usize,
    pub timeout_line: usize,
}

impl RawHook {
    /// Whether the handler has no key but these.
    pub fn has_only(&self, keys: &[&str]) -> bool {
        let mut present = self.handler.as_object().into_iter().flatten();
        present.all(|(key, _)| keys.contains(&key.as_str()))
    }

    pub fn matcher(&self) -> &str {
        self.group.text("matcher")
    }

    pub fn command(&self) -> &str {
        self.handler.text("command")
    }
}

pub(super) fn list(root: &ast::Object, lines: &Lines) -> Result<Vec<RawHook>, Unreadable> {
    let mut lister = Lister {
        lines,
        found: Vec::new(),
    };
    for (section, shape) in hooks_keys(root, &Shape::Sound) {
        match &section.value {
            ast::Value::Object(events) => {
                for (event, shape) in with_shapes(events.properties.iter(), &shape) {
                    lister.event(event, &shape)?;
                }
            }
            ast::Value::NullKeyword(_) => {}
            ast::Value::Array(items) if items.elements.is_empty() => {}
            other => {
                let shape = Shape::Malformed("`hooks` is not an object of events");
                lister.push(section, None, other, shape)?;
            }
        }
    }
    Ok(lister.found)
}

type Property<'a> = &'a ast::ObjectProp<'a>;

/// An object's `hooks`, which it may have more than once.
fn hooks_keys<'a>(object: &'a ast::Object, outer: &Shape) -> Vec<(Property<'a>, Shape)> {
    let props = object.properties.iter();
    with_shapes(props.filter(|prop| prop.name.as_str() == "hooks"), outer)
}

/// Each property with the shape of its parent, unless a later key of the same name shadows it.
fn with_shapes<'a>(
    props: impl DoubleEndedIterator<Item = Property<'a>>,
    outer: &Shape,
) -> Vec<(Property<'a>, Shape)> {
    let (mut found, mut later) = (Vec::new(), BTreeSet::new());
    for prop in props.rev() {
        let key = prop.name.as_str();
        if later.insert(key) {
            found.push((prop, outer.clone()));
        } else {
            found.push((prop, Shape::Shadowed(key.to_owned())));
        }
    }
    found.reverse();
    found
}

struct Lister<'a> {
    lines: &'a Lines<'a>,
    found: Vec<RawHook>,
}

/// What the handlers of one group share.
struct GroupKeys {
    fields: Arc<Object>,
    matcher_line: usize,
}

impl Lister<'_> {
    fn event(&mut self, event: &ast::ObjectProp, shape: &Shape) -> Result<(), Unreadable> {
        let ast::Value::Array(groups) = &event.value else {
            let shape = Shape::Malformed("the event does not hold a list");
            return self.push(event, None, &event.value, shape);
        };
        for group in &groups.elements {
            self.group(event, group, shape)?;
        }
        Ok(())
    }

    fn group(
        &mut self,
        event: &ast::ObjectProp,
        group: &ast::Value,
        shape: &Shape,
    ) -> Result<(), Unreadable> {
        let Some(object) = group.as_object() else {
            let shape = Shape::Malformed("the entry is not an object");
            return self.push(event, None, group, shape);
        };
        let mut fields = Object::new();
        for prop in &object.properties {
            if prop.name.as_str() != "hooks" {
                fields.insert(prop.name.as_str().to_owned(), prop.value.clone().into());
            }
        }
        let keys = GroupKeys {
            fields: Arc::new(fields),
            matcher_line: self.lines.line(offset_of(group, &["matcher"])),
        };
        let mut has_list = false;
        for (prop, shape) in hooks_keys(object, shape) {
            has_list = prop.value.as_array().is_some();
            if let Some(handlers) = prop.value.as_array() {
                for handler in &handlers.elements {
                    self.push(event, Some(&keys), handler, shape.clone())?;
                }
            }
        }
        if !has_list {
            let shape = Shape::Malformed("its command must stand inside a `hooks` list");
            self.push(event, Some(&keys), group, shape)?;
        }
        Ok(())
    }

    fn push(
        &mut self,
        event: &ast::ObjectProp,
        group: Option<&GroupKeys>,
        handler: &ast::Value,
        shape: Shape,
    ) -> Result<(), Unreadable> {
        let span = self
            .lines
            .span(offset_of(handler, &["command", "url", "prompt"]));
        if self.found.len() == limits::HOOKS_PER_FILE {
            return Err(Unreadable {
                span,
                cause: format!("more than the limit of {} hooks", limits::HOOKS_PER_FILE),
            });
        }
        let matcher_line = group.map_or(span.line, |keys| keys.matcher_line);
        let group = group
            .map(|keys| Arc::clone(&keys.fields))
            .unwrap_or_default();
        self.found.push(RawHook {
            event: event.name.as_str().to_owned(),
            group,
            handler: handler.clone().into(),
            shape,
            span,
            event_line: self.lines.line(event.start()),
            matcher_line,
            timeout_line: self.lines.line(offset_of(handler, &["timeout"])),
        });
        Ok(())
    }
}

/// Where the first of these keys stands, or else the value itself.
fn offset_of(value: &ast::Value, keys: &[&str]) -> usize {
    let key = value
        .as_object()
        .and_then(|object| keys.iter().find_map(|key| object.get(key)));
    key.map_or(value.start(), Ranged::start)
}
