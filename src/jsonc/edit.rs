//! Adds and removes hook groups through a syntax tree, so every other byte stays as it was.

mod layout;

use super::document::{Document, FlawKind, SYNTAX, Unreadable};
use crate::json::Fields;
use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use layout::Layout;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{HashMap, HashSet, VecDeque};
use std::iter;

/// A matcher with one handler, under an event.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Group {
    pub event: String,
    pub matcher: Option<String>,
    pub handler: Value,
}

/// Holds a group's place while its neighbours are edited. The CST has no raw-text node, but a
/// number literal takes any text later.
fn placeholder() -> CstInputValue {
    CstInputValue::Number("0".into())
}

/// A group whose placeholder has been put into a list.
struct Inserted<'a> {
    group: &'a Group,
    list: CstArray,
    node: CstNode,
}

impl Inserted<'_> {
    fn lay_out(&self, layout: &Layout, is_alone: bool) {
        let text = layout.one_line(self.group).unwrap_or_else(|| {
            if is_alone {
                self.list.ensure_multiline();
            }
            layout.text(self.group, &self.node.indent_text().unwrap_or_default())
        });
        let literal = self.node.as_number_lit();
        literal.expect("it is a placeholder").set_raw_value(text);
    }
}

fn lay_out(inserted: &[Inserted], layout: &Layout) {
    for same_list in inserted.chunk_by(|a, b| a.group.event == b.group.event) {
        let is_alone = same_list[0].list.elements().len() == 1;
        for group in same_list {
            group.lay_out(layout, is_alone);
        }
    }
}

/// The wanted groups that the file is not yet known to have, indexed so that no lookup scans them.
struct Missing<'a> {
    /// In the order in which they are to be added. `None` once taken.
    groups: Vec<Option<&'a Group>>,
    by_content: HashMap<&'a Group, VecDeque<usize>>,
    by_event: HashMap<&'a str, VecDeque<usize>>,
}

impl<'a> Missing<'a> {
    fn new(wanted: &'a [Group]) -> Self {
        let mut by_content: HashMap<_, VecDeque<_>> = HashMap::new();
        let mut by_event: HashMap<_, VecDeque<_>> = HashMap::new();
        for (index, group) in wanted.iter().enumerate() {
            by_content.entry(group).or_default().push_back(index);
            by_event
                .entry(group.event.as_str())
                .or_default()
                .push_back(index);
        }
        Self {
            groups: wanted.iter().map(Some).collect(),
            by_content,
            by_event,
        }
    }

    fn take_equal(&mut self, group: &Group) -> Option<&'a Group> {
        Self::take_first(&mut self.groups, self.by_content.get_mut(group)?)
    }

    fn take_for_event(&mut self, event: &str) -> Option<&'a Group> {
        Self::take_first(&mut self.groups, self.by_event.get_mut(event)?)
    }

    fn take_first(
        groups: &mut [Option<&'a Group>],
        indexes: &mut VecDeque<usize>,
    ) -> Option<&'a Group> {
        while let Some(index) = indexes.pop_front() {
            if let Some(group) = groups[index].take() {
                return Some(group);
            }
        }
        None
    }

    fn into_rest(self) -> Vec<&'a Group> {
        self.groups.into_iter().flatten().collect()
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
        let prefix = if has_mark { "\u{feff}" } else { "" };
        Self::over(Some(document), &document.text, prefix)
    }

    /// Drops the flaws that the file's host does not accept.
    pub fn repairing(document: Option<&'a Document>, accepted: &[FlawKind]) -> Self {
        let mut text = String::new();
        if let Some(document) = document {
            let mut kept_to = 0;
            for flaw in &document.flaws {
                if !accepted.contains(&flaw.kind) && !flaw.range.is_empty() {
                    text += &document.text[kept_to..flaw.range.start];
                    kept_to = flaw.range.end;
                }
            }
            text += &document.text[kept_to..];
        }
        if text.trim().is_empty() {
            return Self::over(document, "{}\n", "");
        }
        Self::over(document, &text, "")
    }

    /// A file with only these groups.
    pub fn new_file(groups: &[Group]) -> Vec<u8> {
        let editor = Self::repairing(None, &[]);
        editor
            .set(groups, |_| false)
            .expect("an empty file has room for any group");
        editor.finish().unwrap_or_default()
    }

    fn over(document: Option<&'a Document>, text: &str, prefix: &'static str) -> Self {
        Self {
            document,
            root: CstRootNode::parse(text, &SYNTAX).expect("a document has been parsed once"),
            prefix,
        }
    }

    /// Makes `wanted` the only groups whose handlers are `ours`. One that is already right is not
    /// touched.
    pub fn set(&self, wanted: &[Group], ours: impl Fn(&Group) -> bool) -> Result<(), Unreadable> {
        let layout = Layout::of(&self.root, self.first_group_besides(&ours).as_ref());
        let events = self.events();
        if events.is_empty() {
            lay_out(&self.add(&Vec::from_iter(wanted))?, &layout);
            return Ok(());
        }
        let mut missing = Missing::new(wanted);
        let mut inserted = Vec::new();
        let mut maybe_empty = Vec::new();
        for (prop, groups) in events {
            let event = prop.decoded_name().unwrap_or_default();
            let mut stale = Vec::new();
            for node in groups.elements() {
                let Some(group) = node.as_object() else {
                    continue;
                };
                let handlers = handlers_of(&group);
                let matcher = matcher_of(&group);
                let mut unwanted = Vec::new();
                for handler in &handlers {
                    let found = Group {
                        event: event.clone(),
                        matcher: matcher.clone(),
                        handler: handler.to_serde_value().unwrap_or_default(),
                    };
                    let is_wanted = missing.take_equal(&found).is_some();
                    if !is_wanted && ours(&found) {
                        unwanted.push(handler.clone());
                    }
                }
                if unwanted.len() < handlers.len() {
                    for handler in unwanted {
                        handler.remove();
                    }
                } else if !handlers.is_empty() {
                    stale.push(group);
                }
            }
            if !stale.is_empty() {
                maybe_empty.push(prop);
            }
            // A new group takes the place of a stale one, so that the order of the hooks stays.
            for group in stale {
                if let Some(replacement) = missing.take_for_event(&event) {
                    if let Some(node) = group.replace_with(placeholder()) {
                        inserted.push(Inserted {
                            group: replacement,
                            list: groups.clone(),
                            node,
                        });
                    }
                } else {
                    group.remove();
                }
            }
        }
        inserted.extend(self.add(&missing.into_rest())?);
        lay_out(&inserted, &layout);
        self.prune(maybe_empty);
        Ok(())
    }

    /// The group that shows how the file's author writes them.
    fn first_group_besides(&self, ours: &impl Fn(&Group) -> bool) -> Option<CstObject> {
        for (prop, groups) in self.events().into_iter().rev() {
            for group in groups.elements().iter().filter_map(CstNode::as_object) {
                let Some(handler) = handlers_of(&group).into_iter().next() else {
                    continue;
                };
                let found = Group {
                    event: prop.decoded_name().unwrap_or_default(),
                    matcher: matcher_of(&group),
                    handler: handler.to_serde_value().unwrap_or_default(),
                };
                if !ours(&found) {
                    return Some(group);
                }
            }
        }
        None
    }

    fn add<'g>(&self, groups: &[&'g Group]) -> Result<Vec<Inserted<'g>>, Unreadable> {
        let mut inserted = Vec::new();
        for same_event in groups.chunk_by(|a, b| a.event == b.event) {
            let event = same_event[0].event.as_str();
            let values = iter::repeat_with(placeholder).take(same_event.len());
            let root = self.root.object_value_or_set();
            let events = last(&root, "hooks")
                .unwrap_or_else(|| root.append("hooks", CstInputValue::Object(vec![])));
            let events = events
                .object_value()
                .ok_or_else(|| self.wrong_type("hooks", "an object"))?;
            let list = if let Some(prop) = last(&events, event) {
                let list = prop
                    .array_value()
                    .ok_or_else(|| self.wrong_type(event, "a list"))?;
                for value in values {
                    list.append(value);
                }
                Some(list)
            } else {
                events
                    .append(event, CstInputValue::Array(values.collect()))
                    .array_value()
            };
            let Some(list) = list else { continue };
            if same_event.len() > 1 {
                list.ensure_multiline();
            }
            let nodes = list.elements().into_iter().rev();
            for (group, node) in same_event.iter().rev().zip(nodes) {
                let list = list.clone();
                inserted.push(Inserted { group, list, node });
            }
        }
        Ok(inserted)
    }

    /// Removes those of `events` that hold nothing, and then `hooks` if it holds nothing.
    fn prune(&self, events: Vec<CstObjectProp>) {
        if events.is_empty() {
            return;
        }
        for event in events {
            if holds_nothing(&event) {
                event.remove();
            }
        }
        if let Some(section) = self.section()
            && holds_nothing(&section)
        {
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
        let mut seen = HashSet::new();
        let mut lists = Vec::new();
        // Backwards, because every host reads the last of duplicate keys.
        for prop in events.properties().into_iter().rev() {
            if seen.insert(prop.decoded_name())
                && let Some(list) = prop.array_value()
            {
                lists.push((prop, list));
            }
        }
        lists
    }

    /// `None` if neither a setting nor a comment is left.
    pub fn finish(self) -> Option<Vec<u8>> {
        let text = self.root.to_string();
        if is_bare(&text) {
            return None;
        }
        Some(format!("{}{text}", self.prefix).into_bytes())
    }
}

impl From<&super::RawHook> for Group {
    fn from(raw: &super::RawHook) -> Self {
        let matcher = raw.group.field("matcher").as_str().map(str::to_owned);
        Self {
            event: raw.event.clone(),
            matcher,
            handler: raw.handler.clone(),
        }
    }
}

fn handlers_of(group: &CstObject) -> Vec<CstNode> {
    match last(group, "hooks").and_then(|prop| prop.array_value()) {
        Some(list) => list.elements(),
        None => Vec::new(),
    }
}

fn matcher_of(group: &CstObject) -> Option<String> {
    let matcher = last(group, "matcher")?.value()?.to_serde_value()?;
    matcher.as_str().map(str::to_owned)
}

fn holds_nothing(prop: &CstObjectProp) -> bool {
    prop.value()
        .is_some_and(|value| is_bare(&value.to_string()))
}

/// Whether the text is at most a pair of brackets, with not even a comment between them.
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

#[cfg(test)]
mod tests;
