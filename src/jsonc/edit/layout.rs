//! Writes a group the way that the file's own groups are written.

use super::Group;
use jsonc_parser::cst::{CstNewlineKind, CstObject, CstRootNode};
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

    pub fn takes_one_line(&self, group: &Group) -> bool {
        self.is_minified || (self.depth == 0 && one_line(group).len() <= LONGEST_LINE)
    }

    /// The group's text, for a place on a line that starts with `margin`.
    pub fn text(&self, group: &Group, margin: &str) -> String {
        self.spread(&value_of(group), self.depth, margin)
    }

    fn spread(&self, value: &Value, depth: Depth, margin: &str) -> String {
        let flat = flat(value);
        if depth == 0 && flat.len() <= LONGEST_LINE {
            return flat;
        }
        let (depth, inner) = (depth.saturating_sub(1), format!("{margin}{}", self.indent));
        let mut lines = Vec::new();
        let (open, close) = match value {
            Value::Array(items) if !items.is_empty() => {
                for item in items {
                    lines.push(format!("{inner}{}", self.spread(item, depth, &inner)));
                }
                ('[', ']')
            }
            Value::Object(fields) if !fields.is_empty() => {
                for (key, field) in fields {
                    let text = self.spread(field, depth, &inner);
                    lines.push(format!("{inner}{}: {text}", Value::from(key.as_str())));
                }
                ('{', '}')
            }
            _ => return flat,
        };
        let newline = self.newline;
        let body = lines.join(&format!(",{newline}"));
        format!("{open}{newline}{body}{newline}{margin}{close}")
    }
}

pub fn one_line(group: &Group) -> String {
    flat(&value_of(group))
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
                texts.push(format!("{}: {}", Value::from(key.as_str()), flat(field)));
            }
            format!("{{ {} }}", texts.join(", "))
        }
        _ => value.to_string(),
    }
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
