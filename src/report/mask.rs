//! Hides the user's values and comments in a settings file, and leaves its structure and our entries.
//!
//! Any value may be a secret, so one is shown only where it is known to be none.

mod public;

pub use public::is_fixed_text;

use std::collections::HashSet;
use std::ops::Range;

const PUNCTUATION: &[u8] = b"{}[],:";

/// A text, and the parts of it that must not be printed.
pub struct Masked {
    pub text: String,
    /// In order. None holds a line end, so both views have the same lines.
    hidden: Vec<Range<usize>>,
}

impl Masked {
    pub fn nothing(text: String) -> Self {
        let hidden = Vec::new();
        Self { text, hidden }
    }

    /// Hides the lines that are among `secret`.
    pub fn lines(text: String, secret: &HashSet<&str>) -> Self {
        let mut hidden = Vec::new();
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            if secret.contains(line.trim()) {
                hide(&mut hidden, &text, start..start + line.len());
            }
            start += line.len();
        }
        Self { text, hidden }
    }

    /// The text need not be valid JSON, which is why the parser's scanner cannot split it.
    pub fn json(text: String) -> Self {
        let public = public::values(&text);
        let mut hidden = Vec::new();
        let mut position = Position::default();
        let mut start = text.len() - text.trim_start_matches('\u{feff}').len();
        while start < text.len() {
            let rest = &text[start..];
            let (token, length) = next_token(rest);
            let end = start + length;
            match token {
                Token::Space | Token::Punctuation => {}
                Token::Comment { closer } => hide(&mut hidden, &text, start + 2..end - closer),
                _ if public.contains(&start) => {}
                Token::Text { closer } => {
                    let inner = start + 1..end - closer;
                    let is_key =
                        position.expects_key() && text[end..].trim_start().starts_with(':');
                    if !(is_key && is_name(&text[inner.clone()])) {
                        hide(&mut hidden, &text, inner);
                    }
                }
                Token::Word if ["true", "false", "null"].contains(&&rest[..length]) => {}
                Token::Word => hide(&mut hidden, &text, start..end),
            }
            if !matches!(token, Token::Space | Token::Comment { .. }) {
                position.pass(rest.as_bytes()[0]);
            }
            start = end;
        }
        Self { text, hidden }
    }

    /// A part of the text, with `…` for each hidden piece.
    pub fn show(&self, range: Range<usize>) -> String {
        let first = self
            .hidden
            .partition_point(|piece| piece.end <= range.start);
        let mut shown = String::new();
        let mut position = range.start;
        for piece in &self.hidden[first..] {
            if piece.start >= range.end {
                break;
            }
            shown += &self.text[position..piece.start.max(position)];
            shown.push('…');
            position = piece.end.min(range.end);
        }
        shown + &self.text[position..range.end]
    }

    pub fn show_all(&self) -> String {
        self.show(0..self.text.len())
    }
}

/// Where in the structure a token stands. In a broken file, a colon after it proves nothing.
#[derive(Default)]
struct Position {
    open_brackets: Vec<u8>,
    /// The first byte of the token before.
    previous: Option<u8>,
}

impl Position {
    fn expects_key(&self) -> bool {
        self.open_brackets.last() == Some(&b'{') && matches!(self.previous, Some(b'{' | b','))
    }

    fn pass(&mut self, first_byte: u8) {
        if b"{[".contains(&first_byte) {
            self.open_brackets.push(first_byte);
        } else if b"}]".contains(&first_byte) {
            self.open_brackets.pop();
        }
        self.previous = Some(first_byte);
    }
}

/// Hides each line of the range, and keeps the white space around it.
fn hide(hidden: &mut Vec<Range<usize>>, text: &str, range: Range<usize>) {
    let mut start = range.start;
    for line in text[range].split_inclusive('\n') {
        let indent = line.len() - line.trim_start().len();
        let end = line.trim_end().len();
        if indent < end {
            hidden.push(start + indent..start + end);
        }
        start += line.len();
    }
}

/// A key that is a URL or a command line is data, and no part of the structure.
fn is_name(key: &str) -> bool {
    key.chars()
        .all(|letter| letter.is_alphanumeric() || "_-.$".contains(letter))
}

/// `closer` is the length of the closing sign, which a broken file may lack.
#[derive(Clone, Copy)]
enum Token {
    Space,
    Punctuation,
    Comment { closer: usize },
    Text { closer: usize },
    Word,
}

/// The token at the start of `rest`, and its length.
fn next_token(rest: &str) -> (Token, usize) {
    match rest.as_bytes() {
        [b'/', b'/', ..] => {
            let length = rest.find('\n').unwrap_or(rest.len());
            (Token::Comment { closer: 0 }, length)
        }
        [b'/', b'*', ..] => match rest[2..].find("*/") {
            Some(inner) => (Token::Comment { closer: 2 }, inner + 4),
            None => (Token::Comment { closer: 0 }, rest.len()),
        },
        [quote @ (b'"' | b'\''), ..] => quoted_text(rest, *quote),
        [first, ..] if first.is_ascii_whitespace() => (Token::Space, 1),
        [first, ..] if PUNCTUATION.contains(first) => (Token::Punctuation, 1),
        bytes => {
            let end = bytes.iter().position(|byte| {
                byte.is_ascii_whitespace() || PUNCTUATION.contains(byte) || *byte == b'"'
            });
            (Token::Word, end.unwrap_or(rest.len()))
        }
    }
}

fn quoted_text(rest: &str, quote: u8) -> (Token, usize) {
    let mut is_escaped = false;
    for (index, byte) in rest.bytes().enumerate().skip(1) {
        if byte == b'\n' {
            return (Token::Text { closer: 0 }, index);
        }
        if byte == quote && !is_escaped {
            return (Token::Text { closer: 1 }, index + 1);
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    (Token::Text { closer: 0 }, rest.len())
}

#[cfg(test)]
mod tests {
    use super::Masked;

    fn masked(text: &str) -> String {
        Masked::json(text.into()).show_all()
    }

    #[test]
    fn values_and_comments_go_and_structure_stays() {
        assert_eq!(
            masked("{\"a\": [\"x\\\"y\", 12, true, \"\"], // é\r\n/* b\n c */ \"h://k\": {}}"),
            "{\"a\": [\"…\", …, true, \"\"], // …\r\n/* …\n … */ \"…\": {}}"
        );
    }

    #[test]
    fn a_public_key_is_public_only_in_its_place() {
        assert_eq!(
            masked(r#"{"env": {"type": "x", "name": "hookmigrate", "matcher": "x"}}"#),
            r#"{"env": {"type": "…", "name": "…", "matcher": "…"}}"#
        );
    }

    #[test]
    fn no_single_typo_uncovers_a_value() {
        let sound =
            "{\"a\": \"ZZ\", \"b\": [\"ZZ:ZZ\", \"ZZ\"], /* ZZ */\n\"c\": {\"d\": \"ZZé\"}}";
        for (index, letter) in sound.char_indices() {
            let (head, tail) = (&sound[..index], &sound[index + letter.len_utf8()..]);
            for typo in ["", "\"", "'", "\\", "\n", "/*", "“"] {
                let broken = format!("{head}{typo}{tail}");
                let shown = masked(&broken);
                assert!(!shown.contains('Z'), "{broken} gives {shown}");
                assert_eq!(shown.lines().count(), broken.lines().count());
            }
        }
    }
}
