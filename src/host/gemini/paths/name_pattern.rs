//! Matches one name of a path as npm's `glob` does, ignoring case.
//!
//! Where the exact answer is hard to get, it matches more, so that a guard is never shown too little.

use regex_lite::Regex;

/// Deeper groups match anything.
const MAX_DEPTH: usize = 8;
const PRIVATE_USE: u32 = 0xF_0000;

pub enum NamePattern {
    Literal(String),
    Wildcard {
        wanted: Regex,
        /// What a `!(…)` group rules out.
        unwanted: Option<Regex>,
        is_exact: bool,
    },
}

impl NamePattern {
    pub fn literal(name: &str) -> Self {
        Self::Literal(folded(name))
    }

    /// `None` if it is too large to compile.
    pub fn parse(pattern: &str) -> Option<Self> {
        if !pattern.contains(['*', '?', '[', '(']) {
            return Some(Self::literal(pattern));
        }
        if has_range_across_cases(pattern) {
            return Some(Self::Wildcard {
                wanted: compile(".*")?,
                unwanted: None,
                is_exact: false,
            });
        }
        let pattern = folded(pattern);
        let mut translator = Translator { is_exact: true };
        let wanted = translator.regex(&pattern, 0);
        let is_exact = translator.is_exact;

        // After plain text, `!(a)` matches the names that `*` matches and `@(a)` does not.
        let mut unwanted = None;
        if let Some((start, rest)) = pattern.split_once("!(")
            && !start.contains(['*', '?', '[', '('])
            && group(rest).is_some()
        {
            let mut translator = Translator { is_exact: true };
            let positive = translator.regex(&format!("{start}@({rest}"), 0);
            if translator.is_exact {
                unwanted = Some(compile(&positive)?);
            }
        }
        Some(Self::Wildcard {
            wanted: compile(&wanted)?,
            unwanted,
            is_exact,
        })
    }

    /// Whether it matches no more than npm would.
    pub fn is_exact(&self) -> bool {
        match self {
            Self::Literal(_) => true,
            Self::Wildcard { is_exact, .. } => *is_exact,
        }
    }

    pub fn matches(&self, name: &str) -> bool {
        let name = folded(name);
        match self {
            Self::Literal(literal) => *literal == name,
            Self::Wildcard {
                wanted, unwanted, ..
            } => {
                wanted.is_match(&name)
                    && !unwanted.as_ref().is_some_and(|regex| regex.is_match(&name))
            }
        }
    }
}

/// A range such as `[A-z]` would lose members in upper case.
fn has_range_across_cases(pattern: &str) -> bool {
    pattern.contains('[')
        && pattern.as_bytes().windows(3).any(|range| {
            range[1] == b'-'
                && range[0].is_ascii_alphabetic()
                && range[2].is_ascii_alphabetic()
                && range[0].is_ascii_uppercase() != range[2].is_ascii_uppercase()
        })
}

fn compile(regex: &str) -> Option<Regex> {
    Regex::new(&format!("(?s)^(?:{regex})$")).ok()
}

/// The text as a JavaScript regex that ignores case sees it: in upper case, and in UTF-16 units.
fn folded(text: &str) -> String {
    let mut folded = String::new();
    for unit in text.encode_utf16().map(u32::from) {
        let Some(letter) = char::from_u32(unit) else {
            folded.extend(char::from_u32(PRIVATE_USE + unit));
            continue;
        };
        let upper = letter.to_uppercase();
        if upper.len() == 1 {
            folded.extend(upper);
        } else {
            folded.push(letter);
        }
    }
    folded
}

struct Translator {
    is_exact: bool,
}

impl Translator {
    fn regex(&mut self, pattern: &str, depth: usize) -> String {
        let mut regex = String::new();
        let mut letters = pattern.chars();
        while let Some(letter) = letters.next() {
            let rest = letters.as_str();
            if "@?+*!".contains(letter)
                && let Some(inside) = rest.strip_prefix('(')
            {
                let Some((choices, after)) = group(inside) else {
                    return regex + self.anything();
                };
                regex += &self.group_regex(letter, &choices, depth);
                // Here npm may want a lone `*` to match at least one character.
                if choices
                    .iter()
                    .chain([&after])
                    .any(|text| is_only_stars(text))
                {
                    self.is_exact = false;
                }
                letters = after.chars();
            } else if letter == '[' {
                let Some((class, after)) = plain_class(rest) else {
                    return regex + self.anything();
                };
                regex += &class;
                letters = after.chars();
            } else if letter == '*' {
                regex += ".*";
            } else if letter == '?' {
                regex += ".";
            } else {
                regex += &regex_lite::escape(&letter.to_string());
            }
        }
        regex
    }

    fn group_regex(&mut self, kind: char, choices: &[&str], depth: usize) -> String {
        if kind == '!' || depth == MAX_DEPTH || choices.iter().all(|choice| choice.is_empty()) {
            return self.anything().to_owned();
        }
        let mut regexes = Vec::new();
        for choice in choices {
            regexes.push(self.regex(choice, depth + 1));
        }
        let mut regex = format!("(?:{})", regexes.join("|"));
        if kind != '@' {
            regex.push(kind);
        }
        regex
    }

    fn anything(&mut self) -> &'static str {
        self.is_exact = false;
        ".*"
    }
}

fn is_only_stars(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|letter| letter == '*')
}

/// The choices of a group whose `(` has been read, and what follows it.
/// `None` if it is not closed, or holds brackets that npm pairs by rules of its own.
fn group(text: &str) -> Option<(Vec<&str>, &str)> {
    let mut choices = Vec::new();
    let (mut start, mut depth) = (0, 0);
    for (at, letter) in text.char_indices() {
        match letter {
            '[' => drop(plain_class(&text[at + 1..])?),
            '(' if text[..at].ends_with(['@', '?', '+', '*', '!']) => depth += 1,
            ')' if depth > 0 => depth -= 1,
            '|' | ')' if depth == 0 => {
                choices.push(&text[start..at]);
                start = at + 1;
                if letter == ')' {
                    return Some((choices, &text[start..]));
                }
            }
            _ => {}
        }
    }
    None
}

/// The regex for a class whose `[` has been read, and what follows it.
/// `None` unless it holds only single characters, and ranges of digits or of letters.
fn plain_class(text: &str) -> Option<(String, &str)> {
    let (body, after) = text.split_once(']')?;
    let (mut regex, body) = match body.strip_prefix(['!', '^']) {
        Some(body) => (String::from("[^"), body),
        None => (String::from("["), body),
    };
    if body.is_empty() || body.contains(['[', '(', '|', ')']) {
        return None;
    }
    let members: Vec<char> = body.chars().collect();
    let mut rest = &members[..];
    loop {
        match rest {
            [low, '-', high, others @ ..] => {
                let are_digits = low.is_ascii_digit() && high.is_ascii_digit();
                let are_letters = low.is_ascii_uppercase() && high.is_ascii_uppercase();
                if low > high || !(are_digits || are_letters) {
                    return None;
                }
                regex.extend([low, &'-', high]);
                rest = others;
            }
            [member, others @ ..] => {
                regex += &regex_lite::escape(&member.to_string());
                rest = others;
            }
            [] => return Some((regex + "]", after)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::NamePattern;

    #[test]
    fn matches_as_npm_does() {
        let cases = [
            ("*.PEM", "key.pem", "key.pe"),
            ("É?", "éa", "é"),
            ("??", "😀", "a"),
            ("key[!1-3]", "key4", "key2"),
            ("a[*]", "a*", "ab"),
            ("+(a|b?(c)).md", "abca.md", "ac.md"),
            ("!(*.pem)", "key.txt", "key.pem"),
            ("k!(1|2).pem", "k12.pem", "k2.pem"),
            ("k!(a)*", "ka", "a"),
            ("k[[:digit:]]", "k1", "j1"),
            ("(a)", "(a)", "a"),
        ];
        for (pattern, wanted, unwanted) in cases {
            let parsed = NamePattern::parse(pattern).expect("it is small");
            assert!(parsed.matches(wanted), "{pattern}");
            assert!(!parsed.matches(unwanted), "{pattern}");
        }
    }
}
