//! Puts a gap into words.

use super::{Gap, Text};
use serde::Serialize;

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
            fix: fill(self.fix, blanks),
        }
    }

    pub fn is_conditional(&self) -> bool {
        !(self.events.is_empty() && self.when_text.is_empty() && self.when_key.is_empty())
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
        let blank = piece
            .split_once('}')
            .and_then(|(name, rest)| Some((blanks.iter().find(|b| b.0 == name)?.1, rest)));
        text.extend(blank.map_or(["{", piece], |(value, rest)| [value, rest]));
    }
    text
}
