//! Adds and removes hook groups through a syntax tree, so every other byte stays as it was.

use super::Fields;
use super::document::{Document, FlawKind, SYNTAX, Unreadable};
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// A matcher with one handler, under an event.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Group {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Value,
}

impl Group {
    /// On one line, which keeps the diff short. The tree writes a number's text as it is, so that carries it.
    fn node(&self) -> CstInputValue {
        let pair = |key: &str, value: &Value| format!("{}: {value}", Value::from(key));
        let fields: Vec<_> = self
            .handler
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| pair(key, value))
            .collect();
        let matcher = self
            .matcher
            .as_deref()
            .map(|matcher| pair("matcher", &matcher.into()) + ", ")
            .unwrap_or_default();
        CstInputValue::Number(format!(
            "{{ {matcher}\"hooks\": [{{ {} }}] }}",
            fields.join(", ")
        ))
    }
}

pub struct Editor<'a> {
    document: Option<&'a Document>,
    root: CstRootNode,
    prefix: &'static str,
}

impl<'a> Editor<'a> {
    /// Keeps even a byte order mark and trailing commas.
    pub fn faithful(document: &'a Document) -> Self {
        let has_mark = document
            .flaws
            .iter()
            .any(|flaw| flaw.kind == FlawKind::ByteOrderMark);
        Self::over(
            Some(document),
            &document.text,
            if has_mark { "\u{feff}" } else { "" },
        )
    }

    /// Drops the flaws that the file's host does not accept.
    pub fn repairing(document: Option<&'a Document>, accepted: &[FlawKind]) -> Self {
        let (mut text, mut kept_to) = (String::new(), 0);
        if let Some(document) = document {
            for flaw in document
                .flaws
                .iter()
                .filter(|flaw| !accepted.contains(&flaw.kind) && !flaw.range.is_empty())
            {
                text += &document.text[kept_to..flaw.range.start];
                kept_to = flaw.range.end;
            }
            text += &document.text[kept_to..];
        }
        Self::over(
            document,
            if text.trim().is_empty() {
                "{}\n"
            } else {
                &text
            },
            "",
        )
    }

    fn over(document: Option<&'a Document>, text: &str, prefix: &'static str) -> Self {
        Self {
            document,
            root: CstRootNode::parse(text, &SYNTAX).expect("a document has been parsed once"),
            prefix,
        }
    }

    /// Makes `wanted` the only groups whose handlers are `ours`. One that is already right is not touched.
    pub fn set(&self, wanted: &[Group], ours: impl Fn(&Group) -> bool) -> Result<(), Unreadable> {
        let mut missing: Vec<_> = wanted.iter().collect();
        let mut emptied = Vec::new();
        for (prop, groups) in self.events() {
            let event = prop.decoded_name().unwrap_or_default();
            let mut stale = Vec::new();
            for node in groups.elements() {
                let Some(list) = node
                    .as_object()
                    .and_then(|group| last(&group, "hooks")?.array_value())
                else {
                    continue;
                };
                let matcher = node
                    .as_object()
                    .and_then(|group| last(&group, "matcher")?.value()?.to_serde_value());
                let as_group = |handler: &CstNode| Group {
                    event: event.clone(),
                    matcher: matcher.as_ref().and_then(Value::as_str).map(str::to_owned),
                    handler: handler.to_serde_value().unwrap_or_default(),
                };
                let handlers = list.elements();
                let mut unwanted = Vec::new();
                for (handler, group) in handlers.iter().map(|handler| (handler, as_group(handler)))
                {
                    match missing.iter().position(|wanted| **wanted == group) {
                        Some(index) => drop(missing.remove(index)),
                        None if ours(&group) => unwanted.push(handler.clone()),
                        None => {}
                    }
                }
                if unwanted.len() < handlers.len() {
                    unwanted.into_iter().for_each(CstNode::remove);
                } else if !handlers.is_empty() {
                    stale.push(node);
                }
            }
            emptied.extend((!stale.is_empty()).then_some(prop));
            for node in stale {
                match (
                    missing.iter().position(|wanted| wanted.event == event),
                    node.as_object(),
                ) {
                    (Some(index), Some(group)) => {
                        drop(group.replace_with(missing.remove(index).node()))
                    }
                    _ => node.remove(),
                }
            }
        }
        self.add(&missing)?;
        self.prune(emptied);
        Ok(())
    }

    fn add(&self, groups: &[&Group]) -> Result<(), Unreadable> {
        for same_event in groups.chunk_by(|a, b| a.event == b.event) {
            let event = same_event[0].event.as_str();
            let values = same_event.iter().map(|group| group.node());
            let root = self.root.object_value_or_set();
            let events = last(&root, "hooks")
                .unwrap_or_else(|| root.append("hooks", CstInputValue::Object(vec![])));
            let events = events
                .object_value()
                .ok_or_else(|| self.wrong_type("hooks", "an object"))?;
            let list = match last(&events, event).map(|prop| prop.array_value()) {
                None => events
                    .append(event, CstInputValue::Array(values.collect()))
                    .array_value(),
                Some(None) => return Err(self.wrong_type(event, "a list")),
                Some(list) => {
                    list.inspect(|list| values.for_each(|value| drop(list.append(value))))
                }
            };
            list.filter(|_| same_event.len() > 1)
                .inspect(CstArray::ensure_multiline);
        }
        Ok(())
    }

    fn prune(&self, emptied: Vec<CstObjectProp>) {
        let is_bare = |prop: &CstObjectProp| {
            prop.value()
                .is_some_and(|value| is_bare(&value.to_string()))
        };
        if emptied.is_empty() {
            return;
        }
        emptied
            .into_iter()
            .filter(is_bare)
            .for_each(CstObjectProp::remove);
        if let Some(section) = self.section().filter(is_bare) {
            section.remove();
        }
    }

    fn wrong_type(&self, key: &str, kind: &str) -> Unreadable {
        let span = self
            .document
            .map(|document| document.span_of(key))
            .unwrap_or_default();
        Unreadable {
            span,
            cause: format!("`{key}` must be {kind}"),
        }
    }

    fn section(&self) -> Option<CstObjectProp> {
        last(&self.root.object_value()?, "hooks")
    }

    fn events(&self) -> Vec<(CstObjectProp, CstArray)> {
        let Some(events) = self.section().and_then(|section| section.object_value()) else {
            return Vec::new();
        };
        let mut seen = std::collections::HashSet::new();
        let current = events
            .properties()
            .into_iter()
            .rev()
            .filter(|prop| seen.insert(prop.decoded_name()));
        current
            .filter_map(|prop| Some((prop.clone(), prop.array_value()?)))
            .collect()
    }

    /// `None` if neither a setting nor a comment is left.
    pub fn finish(self) -> Option<Vec<u8>> {
        let text = self.root.to_string();
        (!is_bare(&text)).then(|| format!("{}{text}", self.prefix).into_bytes())
    }
}

impl From<&super::RawHook> for Group {
    fn from(listed: &super::RawHook) -> Self {
        let matcher = listed.group.field("matcher").as_str().map(str::to_owned);
        Self {
            event: listed.event.clone(),
            matcher,
            handler: listed.handler.clone(),
        }
    }
}

fn is_bare(text: &str) -> bool {
    text.chars()
        .filter(|character| !character.is_whitespace())
        .nth(2)
        .is_none()
}

/// Of duplicate keys, every host reads the last.
fn last(object: &CstObject, key: &str) -> Option<CstObjectProp> {
    object
        .properties()
        .into_iter()
        .rev()
        .find(|prop| prop.decoded_name().is_some_and(|name| name == key))
}
