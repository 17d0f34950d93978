//! One word of PowerShell: its quotes, its escapes and its variables.

use super::Reader;
use crate::sys::shell::Word;

/// PowerShell takes typographic quotes and dashes for the plain ones.
const SINGLE_QUOTES: [char; 5] = ['\'', '‘', '’', '‚', '‛'];
const DOUBLE_QUOTES: [char; 4] = ['"', '“', '”', '„'];
const DASHES: [char; 3] = ['–', '—', '―'];
const MAX_CODE_POINT_DIGITS: usize = 6;

pub(super) fn is_quote(letter: char) -> bool {
    SINGLE_QUOTES.contains(&letter) || DOUBLE_QUOTES.contains(&letter)
}

impl Reader<'_> {
    /// A list such as `a, b` is one word, `a,b`.
    pub(super) fn word(&mut self, is_in_expression: bool) -> Word {
        let (start, mut word) = (self.at, Word::default());
        while let Some(letter) = self.peek() {
            let is_first = self.at == start;
            let ends_operand =
                is_in_expression && !is_first && word.text != "$" && "=#".contains(letter);
            if letter.is_whitespace() || ";|&(){}>".contains(letter) || ends_operand {
                break;
            }
            if self.rest().starts_with("`\n") || self.rest().starts_with("`\r") {
                break;
            }
            self.next();
            match letter {
                '`' => self.escape(&mut word),
                '$' => self.expansion(&mut word),
                '@' if is_first || word.text.ends_with([':', ',']) => self.after_at_sign(&mut word),
                ',' => {
                    word.text.push(',');
                    self.take_until(|it| !it.is_whitespace());
                }
                _ if is_quote(letter) && !self.heeds_quotes => {}
                _ if is_quote(letter) => {
                    self.string(letter, &mut word);
                    if is_first && self.peek() != Some(',') {
                        break;
                    }
                }
                _ if is_first && DASHES.contains(&letter) => word.text.push('-'),
                _ => word.text.push(letter),
            }
        }
        word.written_at(start..self.at)
    }

    fn after_at_sign(&mut self, word: &mut Word) {
        if self.eat("(") {
            self.nested(')', false);
        } else if self.eat("{") {
            self.nested('}', true);
        } else if self.heeds_quotes && self.peek().is_some_and(is_quote) {
            return self.here_string(word);
        } else {
            // It passes the items of a variable as arguments.
            word.text.push('@');
            word.is_dynamic = true;
            return;
        }
        word.push_nested_command();
    }

    fn string(&mut self, opener: char, word: &mut Word) {
        let quotes = quotes_like(opener);
        while let Some(letter) = self.next() {
            if !quotes.contains(&letter) {
                self.in_string(letter, opener, word);
            } else if self.rest().starts_with(quotes) {
                word.text.extend(self.next());
            } else {
                return;
            }
        }
        self.script.is_understood = false;
    }

    /// It ends at a line that starts with its quote and `@`.
    fn here_string(&mut self, word: &mut Word) {
        let Some(opener) = self.next() else { return };
        while let Some(letter) = self.next() {
            if "\n\r".contains(letter)
                && let Some(rest) = self.rest().strip_prefix(quotes_like(opener))
                && rest.starts_with('@')
            {
                self.at = self.source.len() - rest.len() + 1;
                return;
            }
            self.in_string(letter, opener, word);
        }
        self.script.is_understood = false;
    }

    fn in_string(&mut self, letter: char, opener: char, word: &mut Word) {
        match letter {
            '`' if DOUBLE_QUOTES.contains(&opener) => self.escape(word),
            '$' if DOUBLE_QUOTES.contains(&opener) => self.expansion(word),
            _ => word.text.push(letter),
        }
    }

    fn escape(&mut self, word: &mut Word) {
        if let Some((letter, length)) = code_point(self.rest()) {
            self.at += length;
            word.text.push(letter);
        } else {
            word.text.extend(self.next());
        }
    }

    fn expansion(&mut self, word: &mut Word) {
        let start = self.at - 1;
        if self.eat("(") {
            self.nested(')', false);
            return word.push_nested_command();
        }
        let name = if self.heeds_quotes && self.eat("{") {
            let name = self.take_until(|it| it == '}');
            self.script.is_understood &= self.eat("}") && !name.contains('`');
            name
        } else {
            self.take_until(|it| !it.is_alphanumeric() && !"_:".contains(it))
        };
        match name.to_uppercase().as_str() {
            "" => word.text.push('$'),
            "ENV:USERPROFILE" | "ENV:HOME" => {
                word.push_variable("HOME", &self.source[start..self.at]);
            }
            name => word.push_variable(name, &self.source[start..self.at]),
        }
    }
}

fn quotes_like(quote: char) -> &'static [char] {
    if SINGLE_QUOTES.contains(&quote) {
        &SINGLE_QUOTES
    } else {
        &DOUBLE_QUOTES
    }
}

/// The letter that `u{72}` at the start of the text stands for, and the length of that.
fn code_point(text: &str) -> Option<(char, usize)> {
    let digits = text.strip_prefix("u{")?;
    let mut start = digits.bytes().take(MAX_CODE_POINT_DIGITS + 1);
    let count = start.position(|byte| byte == b'}')?;
    let number = u32::from_str_radix(&digits[..count], 16).ok()?;
    Some((char::from_u32(number)?, count + "u{}".len()))
}
