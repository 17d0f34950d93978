//! Claude Code's matchers: everything, a list of exact names, or a JavaScript regex.

mod cost;
mod js_regex;
mod syntax;

pub use js_regex::JsRegex;

use crate::tables::{CLAUDE, backward, forward};

#[derive(Clone, Debug)]
pub enum Matcher {
    All,
    Names(Vec<String>),
    Regex(JsRegex),
    Invalid(String),
}

impl Matcher {
    pub fn parse(text: &str) -> Self {
        if ["", "*", ".*"].contains(&text) {
            return Self::All;
        }
        if is_list(text, "|, ") {
            return Self::names(text);
        }
        if let Some(list) = anchored_list(text) {
            return Self::names(list);
        }
        JsRegex::new(text).map_or_else(Self::Invalid, Self::Regex)
    }

    fn names(list: &str) -> Self {
        let names = list
            .split(['|', ','])
            .map(str::trim)
            .filter(|name| !name.is_empty());
        Self::Names(names.map(str::to_owned).collect())
    }

    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::All => true,
            Self::Invalid(_) => false,
            Self::Names(names) => names.iter().any(|name| {
                name == subject || forward(CLAUDE.old_tool_names, name) == Some(subject)
            }),
            Self::Regex(regex) => {
                let old_name = backward(CLAUDE.old_tool_names, subject);
                regex.is_match(subject) || old_name.is_some_and(|name| regex.is_match(name))
            }
        }
    }

    /// The names that the matcher spells out.
    pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
        text.split(|letter| !is_name_letter(letter))
            .filter(|word| !word.is_empty())
    }
}

/// The `A|B` of `^(A|B)$`. As a list it needs no engine, and says exactly which tools it matches.
fn anchored_list(text: &str) -> Option<&str> {
    let inner = text.strip_prefix('^')?.strip_suffix('$')?;
    if is_list(inner, "") {
        return Some(inner);
    }
    let group = inner.strip_prefix('(')?.strip_suffix(')')?;
    let list = group.strip_prefix("?:").unwrap_or(group);
    is_list(list, "|").then_some(list)
}

fn is_list(text: &str, separators: &str) -> bool {
    text.chars()
        .all(|letter| is_name_letter(letter) || separators.contains(letter))
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_exact_and_regexes_have_no_anchors() {
        let cases = [
            ("*", "Bash", true),
            ("Edit, Write", "Write", true),
            ("Edit|Write", "NotebookEdit", false),
            ("bash", "Bash", false),
            ("Edit.*", "NotebookEdit", true),
            ("^Edit|Write$", "Editor", true),
            ("Task", "Agent", true),
            ("^Tas.$", "Agent", true),
            ("(Bash", "Bash", false),
        ];
        for (matcher, tool, expected) in cases {
            let is_match = Matcher::parse(matcher).matches(tool);
            assert_eq!(is_match, expected, "{matcher} on {tool}");
        }
    }

    #[test]
    fn an_anchored_group_of_names_is_a_list() {
        for text in ["^(Edit|Write)$", "^(?:Edit|Write)$"] {
            let matcher = Matcher::parse(text);
            assert!(matches!(matcher, Matcher::Names(names) if names == ["Edit", "Write"]));
        }
    }
}
