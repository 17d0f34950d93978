//! The host tools that an entry matches or guards.

use super::ANY_TOOL;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use wildmatch::WildMatch;

/// Names, in which `.*` stands for any text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ToolList(BTreeSet<String>);

impl ToolList {
    /// Version 1 entries separate the names with `|`, and later ones with `+`.
    pub fn parse(text: &str) -> Self {
        text.split(['|', '+']).collect()
    }

    /// The inverse of `matcher` and `matcher_for_the_rest`. Empty for a matcher that is not ours.
    pub fn of_matcher(matcher: &str) -> Self {
        if matcher.is_empty() || matcher.starts_with("^(?!") {
            return Self::parse(ANY_TOOL);
        }
        let list = matcher.strip_prefix("^(").unwrap_or_default();
        Self::parse(list.strip_suffix(")$").unwrap_or_default())
    }

    /// `None` if the list is just "any tool".
    pub fn matcher(&self) -> Option<String> {
        if self.iter().eq([ANY_TOOL]) {
            return None;
        }
        Some(format!("^({})$", self.joined("|")))
    }

    pub fn matcher_for_the_rest(&self) -> String {
        format!("^(?!({})$)", self.joined("|"))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn has_any_tool(&self) -> bool {
        self.0.contains(ANY_TOOL)
    }

    pub fn matches(&self, tool: &str) -> bool {
        self.iter()
            .any(|name| WildMatch::new(&name.replace(ANY_TOOL, "*")).matches(tool))
    }

    pub fn joined(&self, separator: &str) -> String {
        self.iter().collect::<Vec<_>>().join(separator)
    }

    pub fn union(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    pub fn without(&self, other: &Self) -> Self {
        Self(&self.0 - &other.0)
    }

    /// Without the names that "any tool" covers.
    pub fn reduced(self) -> Self {
        if self.has_any_tool() {
            Self::parse(ANY_TOOL)
        } else {
            self
        }
    }
}

impl<'a> FromIterator<&'a str> for ToolList {
    fn from_iter<I: IntoIterator<Item = &'a str>>(names: I) -> Self {
        let names = names.into_iter().filter(|name| !name.is_empty());
        Self(names.map(str::to_owned).collect())
    }
}
