//! Claude Code's matchers: everything, a list of exact names, or a JavaScript regex.

use crate::limits;
use crate::tables::{CLAUDE, backward, forward};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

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
        if text
            .chars()
            .all(|letter| is_name_letter(letter) || "|, ".contains(letter))
        {
            return Self::names(text.split(['|', ',']).map(str::trim));
        }
        // `^(A|B)$` is only a list, and as one it needs no engine and says exactly which tools it meets.
        let anchored = text
            .strip_prefix('^')
            .and_then(|text| text.strip_suffix('$'));
        let grouped = anchored.and_then(|text| {
            text.strip_prefix("(?:")
                .or(text.strip_prefix('('))?
                .strip_suffix(')')
        });
        let list = grouped.or(anchored.filter(|name| !name.contains('|')));
        if let Some(list) = list.filter(|list| {
            list.chars()
                .all(|letter| is_name_letter(letter) || letter == '|')
        }) {
            return Self::names(list.split('|'));
        }
        JsRegex::new(text).map_or_else(Self::Invalid, Self::Regex)
    }

    fn names<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        Self::Names(
            names
                .filter(|name| !name.is_empty())
                .map(str::to_owned)
                .collect(),
        )
    }

    pub fn matches(&self, subject: &str) -> bool {
        match self {
            Self::All => true,
            Self::Invalid(_) => false,
            Self::Names(names) => names.iter().any(|name| {
                name == subject || forward(CLAUDE.old_tool_names, name) == Some(subject)
            }),
            Self::Regex(regex) => {
                regex.is_match(subject)
                    || backward(CLAUDE.old_tool_names, subject)
                        .is_some_and(|old| regex.is_match(old))
            }
        }
    }

    /// The names that the matcher spells out.
    pub fn words(text: &str) -> impl Iterator<Item = &str> + Clone {
        text.split(|letter| !is_name_letter(letter))
            .filter(|word| !word.is_empty())
    }
}

fn is_name_letter(letter: char) -> bool {
    letter.is_ascii_alphanumeric() || letter == '_' || letter == '-'
}

/// A JavaScript regex that cannot hang. When it takes too long it counts as a match, so a guard still runs.
#[derive(Clone, Debug)]
pub struct JsRegex {
    regex: Arc<regress::Regex>,
    may_explode: bool,
}

impl JsRegex {
    const PATIENCE: Duration = Duration::from_millis(250);
    const MAX_RUNAWAYS: usize = 3;

    pub fn new(pattern: &str) -> Result<Self, String> {
        if pattern.len() > limits::REGEX_BYTES {
            return Err(format!(
                "it is longer than the limit of {} bytes",
                limits::REGEX_BYTES
            ));
        }
        let regex =
            regress::Regex::new(pattern).map_err(|error| error.to_string().to_lowercase())?;
        let repeats_a_group = [")*", ")+", "){"]
            .iter()
            .any(|repeat| pattern.contains(repeat));
        let may_explode = repeats_a_group || pattern.matches(['*', '+', '?', '{', '(']).count() > 3;
        Ok(Self {
            regex: Arc::new(regex),
            may_explode,
        })
    }

    pub fn is_match(&self, subject: &str) -> bool {
        static RUNAWAYS: AtomicUsize = AtomicUsize::new(0);
        if !self.may_explode && subject.len() <= 128 {
            return self.regex.find(subject).is_some();
        }
        if RUNAWAYS.load(Ordering::Relaxed) >= Self::MAX_RUNAWAYS {
            return true;
        }
        let (sender, receiver) = mpsc::channel();
        let (regex, subject) = (self.regex.clone(), subject.to_owned());
        std::thread::Builder::new()
            .spawn(move || sender.send(regex.find(&subject).is_some()))
            .ok();
        receiver.recv_timeout(Self::PATIENCE).unwrap_or_else(|_| {
            RUNAWAYS.fetch_add(1, Ordering::Relaxed);
            true
        })
    }
}
