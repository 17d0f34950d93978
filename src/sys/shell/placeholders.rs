//! `$NAME`, `${NAME}` and `${NAME:-default}`, found without regard to quotes.

use std::ops::Range;
use std::sync::LazyLock;

pub struct Placeholder<'a> {
    range: Range<usize>,
    pub name: &'a str,
    pub default: Option<&'a str>,
}

pub fn placeholders(text: &str) -> impl Iterator<Item = Placeholder<'_>> {
    static PATTERN: LazyLock<regress::Regex> = LazyLock::new(|| {
        regress::Regex::new(r"\$(?:(\w+)|\{(\w+)(?::-([^}]{0,1000}))?\})")
            .expect("the pattern is valid")
    });
    PATTERN.find_iter(text).filter_map(|found| {
        let group = |index| found.group(index).map(|range| &text[range]);
        Some(Placeholder {
            range: found.range(),
            name: group(1).or(group(2))?,
            default: group(3),
        })
    })
}

/// A placeholder for which `value_of` has no value stays as it is.
pub fn substitute(text: &str, value_of: impl Fn(&Placeholder) -> Option<String>) -> String {
    let (mut result, mut copied_to) = (String::new(), 0);
    for placeholder in placeholders(text) {
        if let Some(value) = value_of(&placeholder) {
            result.extend([&text[copied_to..placeholder.range.start], &value]);
            copied_to = placeholder.range.end;
        }
    }
    result + &text[copied_to..]
}
