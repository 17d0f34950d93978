//! Puts a gap into words.

use super::{Gap, Text};
use serde::Serialize;
use std::collections::BTreeSet;

/// A gap with its blanks filled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Reason {
    pub id: Text,
    pub why: String,
    pub fix: String,
}

impl Gap {
    pub fn reason(&self, blanks: &[(&str, &str)]) -> Reason {
        Reason {
            id: self.id,
            why: fill(self.why, blanks),
            fix: fill(self.fix.unwrap_or_default(), blanks),
        }
    }

    pub fn is_conditional(&self) -> bool {
        !self.events.is_empty()
            || !self.when_text.is_empty()
            || self.when_key.is_some()
            || self.only_on.is_some()
    }
}

impl Reason {
    pub fn sentence(&self) -> String {
        format!("{} {}", self.why, self.fix).trim_end().to_owned()
    }

    pub fn is(&self, gap: &Gap) -> bool {
        self.id == gap.id
    }
}

/// Replaces each `{name}` in one pass, so a value that looks like a blank stays text.
pub fn fill(template: &str, blanks: &[(&str, &str)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((name, rest)) = piece.split_once('}')
            && let Some((_, value)) = blanks.iter().find(|(blank, _)| *blank == name)
        {
            text.extend([value, rest]);
        } else {
            text.extend(["{", piece]);
        }
    }
    text
}

/// The first few items in order, for a blank. `None` if there are none.
pub fn short_list(items: impl IntoIterator<Item = String>) -> Option<String> {
    const SHOWN: usize = 5;
    let mut items = Vec::from_iter(BTreeSet::from_iter(items));
    if items.is_empty() {
        return None;
    }
    if items.len() <= SHOWN {
        return Some(items.join(", "));
    }
    let rest = items.split_off(SHOWN);
    Some(format!("{} and {} more", items.join(", "), rest.len()))
}
