//! Tells a program's options from its operands.

use crate::sys::shell::Word;
use crate::tables::List;

pub enum Argument<'a> {
    /// An option without a value, or several in one word, as in `-rf`.
    Flags(&'a str),
    Option {
        name: &'a str,
        value: &'a str,
    },
    Operand(&'a Word),
}

pub struct Arguments<'a> {
    pub rest: &'a [Word],
    /// The lists of options that take a value.
    valued: Vec<List>,
    are_options_over: bool,
}

impl<'a> Arguments<'a> {
    pub fn new(words: &'a [Word], valued: &[List]) -> Self {
        Self {
            rest: words,
            valued: valued.to_vec(),
            are_options_over: false,
        }
    }

    /// Takes the next word, whatever it looks like.
    pub fn next_text(&mut self) -> &'a str {
        self.rest.split_off_first().map_or("", |word| &word.text)
    }

    fn valued(&self) -> impl Iterator<Item = &'static str> {
        self.valued.iter().flat_map(|list| list.iter().copied())
    }

    /// In `-ie x` and `-iex`, the first letter that takes a value takes the rest.
    fn short_options(&mut self, text: &'a str) -> Argument<'a> {
        for (at, letter) in text.char_indices().skip(1) {
            let found = self
                .valued()
                .find(|name| name.len() == 2 && name.ends_with(letter));
            if let Some(name) = found {
                let value = match &text[at + 1..] {
                    "" => self.next_text(),
                    attached => attached,
                };
                return Argument::Option { name, value };
            }
        }
        Argument::Flags(text)
    }
}

impl<'a> Iterator for Arguments<'a> {
    type Item = Argument<'a>;

    fn next(&mut self) -> Option<Argument<'a>> {
        let word = self.rest.split_off_first()?;
        let text = word.text.as_str();
        if self.are_options_over || !text.starts_with('-') {
            return Some(Argument::Operand(word));
        }
        if self.valued().any(|name| name == text) {
            let value = self.next_text();
            return Some(Argument::Option { name: text, value });
        }
        if !text.starts_with("--") {
            return Some(self.short_options(text));
        }
        self.are_options_over = text == "--";
        Some(match text.split_once('=') {
            Some((name, value)) => Argument::Option { name, value },
            None => Argument::Flags(text),
        })
    }
}

/// Whether a word such as `-Ei` or `--quiet` holds one of these flags.
pub fn has_flag(word: &str, flags: List) -> bool {
    flags.iter().any(|flag| {
        let is_short = flag.len() == 2 && !word.starts_with("--");
        word == *flag || is_short && word.contains(&flag[1..])
    })
}
