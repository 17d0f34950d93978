//! `Tool` or `Tool(pattern)`: the form that permission rules and a hook's `if` share.

use crate::tables::{CLAUDE, forward};

pub struct RuleText<'a> {
    /// Under today's name, if the rule has an old one.
    pub tool: &'a str,
    pub pattern: Option<String>,
}

impl<'a> RuleText<'a> {
    pub fn split(rule: &'a str) -> Option<Self> {
        let (tool, pattern) = match rule.split_once('(') {
            Some((tool, rest)) => (tool, Some(unescape(rest.strip_suffix(')')?))),
            None => (rule, None),
        };
        if tool.is_empty() || tool.contains([' ', '|', ',', ')']) {
            return None;
        }
        Some(Self {
            tool: forward(CLAUDE.old_tool_names, tool).unwrap_or(tool),
            pattern,
        })
    }
}

fn unescape(pattern: &str) -> String {
    pattern
        .replace(r"\(", "(")
        .replace(r"\)", ")")
        .replace(r"\\", r"\")
}
