//! Writes a group the way that the file's own groups are written.

use super::Group;
use jsonc_parser::cst::{CstNewlineKind, CstObject, CstRootNode};
use serde::Serialize;
use serde_json::{Map, Value};

/// What would be longer than this on one line is spread out, whatever the file does.
const LONGEST_LINE: usize = 140;

/// How many levels of a group are spread over lines: the group, its list, then the handler.
type Depth = usize;
const EVERY_LEVEL: Depth = usize::MAX;

pub struct Layout {
    depth: Depth,
    /// A file with its hooks and all else on one line has no indentation to follow.
    is_minified: bool,
    indent: String,
    newline: &'static str,
}

impl Layout {
    /// `model` is a group that the file has.
    pub fn of(root: &CstRootNode, model: Option<&CstObject>) -> Self {
        let text = root.to_string();
        Self {
            depth: model.map_or(EVERY_LEVEL, depth_of),
            is_minified: text.contains("\"hooks\"") && !text.trim().contains('\n'),
            indent: root.single_indent_text().unwrap_or_else(|| "  ".into()),
            newline: match root.newline_kind() {
                CstNewlineKind::LineFeed => "\n",
                CstNewlineKind::CarriageReturn => "\r",
                CstNewlineKind::CarriageReturnLineFeed => "\r\n",
            },
        }
    }

    /// The group's text, if it is to stand on one line.
    pub fn one_line(&self, group: &Group) -> Option<String> {
        if !self.is_minified && self.depth > 0 {
            return None;
        }
        let text = flat(&value_of(group));
        (self.is_minified || text.len() <= LONGEST_LINE).then_some(text)
    }

    /// The group's text, for a place on a line that starts with `margin`.
    pub fn text(&self, group: &Group, margin: &str) -> String {
        let mut text = String::new();
        self.spread(&value_of(group), self.depth, margin, &mut text);
        text
    }

    fn spread(&self, value: &Value, depth: Depth, margin: &str, text: &mut String) {
        let members = members(value);
        if members.is_empty() {
            return text.push_str(&compact(value));
        }
        if depth == 0 {
            let flat = flat(value);
            if flat.len() <= LONGEST_LINE {
                return text.push_str(&flat);
            }
        }
        let inner = [margin, &self.indent].concat();
        let (open, close) = if value.is_array() {
            ("[", "]")
        } else {
            ("{", "}")
        };
        for (index, (key, member)) in members.into_iter().enumerate() {
            text.extend([if index == 0 { open } else { "," }, self.newline, &inner]);
            if let Some(key) = key {
                text.extend([&compact(key), ": "]);
            }
            self.spread(member, depth.saturating_sub(1), &inner, text);
        }
        text.extend([self.newline, margin, close]);
    }
}

/// The items of a list, or the fields of an object with their keys.
fn members(value: &Value) -> Vec<(Option<&String>, &Value)> {
    match value {
        Value::Array(items) => items.iter().map(|item| (None, item)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, it)| (Some(key), it)).collect(),
        _ => Vec::new(),
    }
}

fn value_of(group: &Group) -> Value {
    let mut fields = Map::new();
    if let Some(matcher) = &group.matcher {
        fields.insert("matcher".into(), matcher.as_str().into());
    }
    fields.insert("hooks".into(), vec![group.handler.clone()].into());
    fields.into()
}

fn flat(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(flat).collect();
            format!("[{}]", items.join(", "))
        }
        Value::Object(fields) if !fields.is_empty() => {
            let mut texts = Vec::new();
            for (key, field) in fields {
                texts.push(format!("{}: {}", compact(key), flat(field)));
            }
            format!("{{ {} }}", texts.join(", "))
        }
        _ => compact(value),
    }
}

/// Much faster than `Display`, which passes every piece through a formatter.
fn compact(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("JSON values and strings can be written")
}

fn depth_of(group: &CstObject) -> Depth {
    let handler = super::handlers_of(group).into_iter().next();
    if handler.is_none_or(|handler| is_spread(&handler)) {
        EVERY_LEVEL
    } else if super::last(group, "hooks").is_some_and(|list| is_spread(&list)) {
        2
    } else {
        Depth::from(is_spread(group))
    }
}

fn is_spread(node: &impl ToString) -> bool {
    node.to_string().contains('\n')
}
