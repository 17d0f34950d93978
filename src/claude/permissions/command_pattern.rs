//! The pattern of `Bash(…)`, and whether one command fits it.

use super::wildcards::Wildcards;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CommandForm {
    /// `git push`: that command alone.
    Exact,
    /// `git push:*`: with or without arguments. Any other `*` in it is itself.
    Prefix,
    /// `git * main`.
    Wildcard,
}

impl CommandForm {
    pub(super) fn of(pattern: &str) -> Self {
        if pattern.ends_with(":*") {
            Self::Prefix
        } else if Wildcards::new(pattern).stars() > 0 {
            Self::Wildcard
        } else {
            Self::Exact
        }
    }
}

pub enum CommandPattern {
    Exact(String),
    Prefix(String),
    /// A command fits if it fits any of these.
    Wildcard(Vec<Wildcards>),
}

impl CommandPattern {
    pub fn new(pattern: &str) -> Self {
        match CommandForm::of(pattern) {
            CommandForm::Exact => Self::Exact(pattern.to_owned()),
            CommandForm::Prefix => Self::Prefix(single_spaced(&pattern[..pattern.len() - 2])),
            CommandForm::Wildcard => {
                let pattern = single_spaced(pattern.trim());
                let mut readings = vec![Wildcards::new(&pattern)];
                if let Some(bare) = pattern.strip_suffix(" *")
                    && readings[0].stars() == 1
                {
                    readings.push(Wildcards::new(bare));
                }
                if pattern.contains("/**/") {
                    readings.push(Wildcards::new(&pattern.replace("/**/", "/")));
                }
                Self::Wildcard(readings)
            }
        }
    }

    pub fn matches(&self, command: &CommandText) -> bool {
        match self {
            Self::Exact(text) => *text == command.text || *text == command.single_spaced,
            Self::Prefix(prefix) => command
                .single_spaced
                .strip_prefix(prefix.as_str())
                .is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
            Self::Wildcard(readings) => readings
                .iter()
                .any(|reading| reading.matches(&command.single_spaced)),
        }
    }
}

/// One way to write a command, ready to meet many patterns.
#[derive(PartialEq, Eq, Hash)]
pub struct CommandText {
    text: String,
    single_spaced: String,
}

impl CommandText {
    pub fn new(text: &str) -> Self {
        let text = text.trim();
        Self {
            text: text.to_owned(),
            single_spaced: single_spaced(text),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for letter in text.chars() {
        if letter != ' ' && letter != '\t' {
            spaced.push(letter);
        } else if !spaced.ends_with(' ') {
            spaced.push(' ');
        }
    }
    spaced
}

/// A cheap test that never misses: `text` has each run of letters and digits that the pattern has.
pub fn has_words_of(pattern: &str, text: &str) -> bool {
    pattern
        .split(|letter: char| !letter.is_ascii_alphanumeric())
        .all(|word| text.contains(word))
}
