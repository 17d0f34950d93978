//! `$NAME`, `${NAME}` and `${NAME:-default}`, found without regard to quotes.

use std::ops::Range;

/// Bounds the search for a closing brace, so that many open ones take linear time.
const MAX_DEFAULT_CHARS: usize = 1000;

pub struct Placeholder<'a> {
    range: Range<usize>,
    pub name: &'a str,
    pub default: Option<&'a str>,
}

pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    let mut found: Vec<Placeholder> = Vec::new();
    for (start, _) in text.match_indices('$') {
        let is_inside_last = found.last().is_some_and(|last| start < last.range.end);
        if !is_inside_last {
            found.extend(placeholder_at(text, start));
        }
    }
    found.into_iter()
}

fn placeholder_at(text: &str, start: usize) -> Option<Placeholder<'_>> {
    let after_dollar = &text[start + 1..];
    let (name, default, rest) = if let Some(inside) = after_dollar.strip_prefix('{') {
        let (name, rest) = split_name(inside)?;
        let (default, rest) = split_default(rest)?;
        (name, default, rest)
    } else {
        let (name, rest) = split_name(after_dollar)?;
        (name, None, rest)
    };
    Some(Placeholder {
        range: start..text.len() - rest.len(),
        name,
        default,
    })
}

fn split_name(text: &str) -> Option<(&str, &str)> {
    let rest =
        text.trim_start_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_');
    if rest.len() == text.len() {
        return None;
    }
    Some(text.split_at(text.len() - rest.len()))
}

/// Reads `}` or `:-default}`, and also returns the text after it.
fn split_default(text: &str) -> Option<(Option<&str>, &str)> {
    if let Some(rest) = text.strip_prefix('}') {
        return Some((None, rest));
    }
    let text = text.strip_prefix(":-")?;
    let (end, _) = text
        .char_indices()
        .take(MAX_DEFAULT_CHARS + 1)
        .find(|(_, letter)| *letter == '}')?;
    Some((Some(&text[..end]), &text[end + 1..]))
}

/// A placeholder for which `value_of` has no value stays as it is.
pub fn substitute(text: &str, value_of: impl Fn(&Placeholder) -> Option<String>) -> String {
    let mut result = String::new();
    let mut copied_to = 0;
    for placeholder in placeholders(text) {
        if let Some(value) = value_of(&placeholder) {
            result.push_str(&text[copied_to..placeholder.range.start]);
            result.push_str(&value);
            copied_to = placeholder.range.end;
        }
    }
    result + &text[copied_to..]
}
