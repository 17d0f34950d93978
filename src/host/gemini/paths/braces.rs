//! Expands `{a,b}` and `{1..3}` as npm's `glob` does, before it looks at anything else.

const MAX_PATTERNS: usize = 1000;

/// `None` if there are too many results, or braces that npm pairs by rules of its own.
pub fn expand(pattern: &str) -> Option<Vec<String>> {
    let mut done = Vec::new();
    let mut pending = vec![pattern.to_owned()];
    while let Some(pattern) = pending.pop() {
        match first_group(&pattern) {
            Scan::Plain => done.push(pattern),
            Scan::Unclear => return None,
            Scan::Group { start, end, items } => {
                for item in items.iter().rev() {
                    pending.push(format!("{}{item}{}", &pattern[..start], &pattern[end..]));
                }
            }
        }
        if done.len() + pending.len() > MAX_PATTERNS {
            return None;
        }
    }
    Some(done)
}

enum Scan {
    Plain,
    Unclear,
    Group {
        start: usize,
        end: usize,
        items: Vec<String>,
    },
}

fn first_group(pattern: &str) -> Scan {
    let Some(start) = pattern.find('{') else {
        return Scan::Plain;
    };
    if let Some((end, mut items)) = items_at(pattern, start)
        && !pattern[..start].ends_with('$')
    {
        if let [body] = &items[..] {
            items = range(body).unwrap_or_default();
        }
        if !items.is_empty() {
            return Scan::Group { start, end, items };
        }
    }
    // Braces such as those of `{{name}}.txt` are part of the name.
    if pattern[start..].contains(',') || pattern[start..].contains("..") {
        Scan::Unclear
    } else {
        Scan::Plain
    }
}

/// The end of the group that opens at `start`, and the texts between its own commas.
fn items_at(pattern: &str, start: usize) -> Option<(usize, Vec<String>)> {
    let mut items = Vec::new();
    let mut item_start = start + 1;
    let mut depth = 0;
    for (at, byte) in pattern.bytes().enumerate().skip(item_start) {
        match byte {
            b'{' => depth += 1,
            b'}' if depth > 0 => depth -= 1,
            b',' | b'}' if depth == 0 => {
                items.push(pattern[item_start..at].to_owned());
                item_start = at + 1;
                if byte == b'}' {
                    return Some((item_start, items));
                }
            }
            _ => {}
        }
    }
    None
}

/// `1..3`, `01..10..2` or `a..e`, in either direction.
fn range(body: &str) -> Option<Vec<String>> {
    let parts: Vec<_> = body.split("..").collect();
    let (first, last, step) = match parts[..] {
        [first, last] => (first, last, 1),
        [first, last, step] => (first, last, number(step)?.unsigned_abs()),
        _ => return None,
    };
    if let (Some(from), Some(to)) = (number(first), number(last)) {
        let width = if parts.iter().any(|part| is_padded(part)) {
            first.len().max(last.len())
        } else {
            0
        };
        let numbers = steps(from, to, step)?.into_iter();
        return Some(numbers.map(|number| format!("{number:0width$}")).collect());
    }
    let mut letters = Vec::new();
    for code in steps(letter(first)?, letter(last)?, step)? {
        let letter = char::from(u8::try_from(code).ok()?);
        letters.push(letter.to_string().replace('\\', ""));
    }
    Some(letters)
}

fn number(text: &str) -> Option<i64> {
    if text.starts_with('+') {
        return None;
    }
    text.parse().ok()
}

fn letter(text: &str) -> Option<i64> {
    match text.as_bytes() {
        [letter] if letter.is_ascii_alphabetic() => Some(i64::from(*letter)),
        _ => None,
    }
}

fn is_padded(number: &str) -> bool {
    let digits = number.trim_start_matches('-');
    digits.len() > 1 && digits.starts_with('0')
}

fn steps(from: i64, to: i64, step: u64) -> Option<Vec<i64>> {
    let count = from.abs_diff(to).checked_div(step)?;
    if count >= MAX_PATTERNS as u64 {
        return None;
    }
    let mut values = Vec::new();
    for index in 0..=count {
        values.push(if from <= to {
            from.checked_add_unsigned(index * step)?
        } else {
            from.checked_sub_unsigned(index * step)?
        });
    }
    Some(values)
}

#[cfg(test)]
mod tests {
    use super::expand;

    #[test]
    fn expands_lists_and_ranges() {
        let cases = [
            ("a{b,c{d,}}e", "abe acde ace"),
            ("{1..2}{b..a}", "1b 1a 2b 2a"),
            ("{08..12..2}", "08 10 12"),
            ("{1..-01}", "001 000 -01"),
            ("{{name}}.txt", "{{name}}.txt"),
        ];
        for (pattern, expected) in cases {
            let expanded = expand(pattern).map(|patterns| patterns.join(" "));
            assert_eq!(expanded.as_deref(), Some(expected));
        }
    }

    #[test]
    fn gives_up_on_odd_and_huge_patterns() {
        for pattern in ["{a},b}", "{1..2..0}", "{1..99999999}", &"{a,b}".repeat(40)] {
            assert_eq!(expand(pattern), None, "{pattern}");
        }
    }
}
