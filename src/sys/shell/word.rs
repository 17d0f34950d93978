//! One word of a command, with its quotes removed.

use std::ops::Range;
use tree_sitter::Node;

/// A nested command is listed by itself, and copying it at each level would be quadratic.
const NESTED_COMMAND: &str = "$(…)";

#[derive(Clone, Debug, Default)]
pub struct Word {
    /// Quotes removed. Expansions stay as they were written.
    pub text: String,
    /// Its value is only known when the command runs.
    pub is_dynamic: bool,
    /// An unquoted expansion, which can become several words.
    pub is_split: bool,
    /// Each plain `$NAME` or `${NAME}`, with its place in `text`.
    pub(super) variables: Vec<(String, Range<usize>)>,
    /// Its place in the source, unless it was made up.
    range: Option<Range<usize>>,
}

pub fn joined(words: &[Word]) -> String {
    let texts: Vec<_> = words.iter().map(|word| word.text.as_str()).collect();
    texts.join(" ")
}

impl Word {
    pub fn literal(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            ..Self::default()
        }
    }

    /// With its quotes.
    pub fn as_written<'a>(&'a self, source: &'a str) -> &'a str {
        self.range
            .clone()
            .map_or(&self.text, |range| &source[range])
    }

    pub fn has_variable(&self) -> bool {
        !self.variables.is_empty()
    }

    /// It is one variable and nothing else, so it may turn out to be no word at all.
    pub fn is_only_a_variable(&self) -> bool {
        matches!(&self.variables[..], [(_, range)] if range.len() == self.text.len())
    }

    /// The variable that `$name` or `[type]$name` assigns to.
    pub(super) fn sole_variable(&self) -> Option<&str> {
        match &self.variables[..] {
            [(name, range)] if range.end == self.text.len() => Some(name),
            _ => None,
        }
    }

    pub(super) fn written_at(self, range: Range<usize>) -> Self {
        Self {
            range: Some(range),
            ..self
        }
    }

    pub(super) fn push_variable(&mut self, name: &str, written: &str) {
        let start = self.text.len();
        self.text.push_str(written);
        self.variables
            .push((name.to_owned(), start..self.text.len()));
        self.is_dynamic = true;
    }

    pub(super) fn push_nested_command(&mut self) {
        self.text.push_str(NESTED_COMMAND);
        self.is_dynamic = true;
    }

    pub(super) fn of(node: Node, source: &str) -> Self {
        let mut word = Self::default();
        word.append(node, source);
        word
    }

    pub(super) fn append(&mut self, node: Node, source: &str) {
        self.range.get_or_insert(node.byte_range()).end = node.end_byte();
        let written = &source[node.byte_range()];
        match node.kind() {
            "command_name" | "concatenation" => {
                for part in node.children(&mut node.walk()) {
                    self.append(part, source);
                }
            }
            "string" => self.append_string(node, source),
            "raw_string" => self.text.push_str(written.trim_matches('\'')),
            "word" if !written.contains('{') => self.append_unescaped(written, false),
            "word" | "ansi_c_string" => {
                self.is_dynamic = true;
                self.text.push_str(written);
            }
            kind if is_expansion(kind) => self.append_expansion(kind, written, false),
            _ => self.text.push_str(written),
        }
    }

    /// The grammar's nodes leave out some of a string's spaces and newlines, so this copies the source.
    fn append_string(&mut self, node: Node, source: &str) {
        let mut copied_to =
            node.start_byte() + source[node.byte_range()].find('"').map_or(0, |at| at + 1);
        for part in node.children(&mut node.walk()) {
            if is_expansion(part.kind()) {
                let written = source[part.byte_range()].trim_start();
                let start = part.end_byte() - written.len();
                self.append_unescaped(source.get(copied_to..start).unwrap_or_default(), true);
                self.append_expansion(part.kind(), written, true);
                copied_to = part.end_byte();
            }
        }
        let rest = source.get(copied_to..node.end_byte()).unwrap_or_default();
        self.append_unescaped(rest.strip_suffix('"').unwrap_or(rest), true);
    }

    fn append_unescaped(&mut self, written: &str, is_quoted: bool) {
        let mut letters = written.chars();
        while let Some(letter) = letters.next() {
            if letter != '\\' {
                self.text.push(letter);
                continue;
            }
            match letters.next() {
                Some('\n') => {}
                Some(next) if !is_quoted || "$`\"\\".contains(next) => self.text.push(next),
                Some(next) => self.text.extend(['\\', next]),
                None => self.text.push('\\'),
            }
        }
    }

    fn append_expansion(&mut self, kind: &str, written: &str, is_quoted: bool) {
        let name = variable_name(written);
        if name != Some("HOME") {
            self.is_dynamic = true;
            self.is_split |= !is_quoted;
        }
        let start = self.text.len();
        if kind.ends_with("substitution") {
            self.text.push_str(NESTED_COMMAND);
        } else {
            self.text.push_str(written);
        }
        if let Some(name) = name {
            self.variables
                .push((name.to_owned(), start..self.text.len()));
        }
    }
}

pub(super) fn is_expansion(kind: &str) -> bool {
    kind.ends_with("expansion") || kind.ends_with("substitution")
}

fn variable_name(expansion: &str) -> Option<&str> {
    if expansion == "$(pwd)" {
        return Some("PWD");
    }
    let name = match expansion.strip_prefix("${") {
        Some(rest) => rest.strip_suffix('}')?,
        None => expansion.strip_prefix('$')?,
    };
    name.chars()
        .all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
        .then_some(name)
}
