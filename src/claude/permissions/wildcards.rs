//! Text in which `*` stands for any text, and `\*` for a star.

/// The fixed pieces around the stars.
pub struct Wildcards(Vec<String>);

impl Wildcards {
    pub fn new(pattern: &str) -> Self {
        let mut pieces: Vec<String> = Vec::new();
        for piece in pattern.split('*') {
            match pieces.last_mut() {
                Some(last) if last.ends_with('\\') => {
                    last.pop();
                    last.extend(["*", piece]);
                }
                _ => pieces.push(piece.to_owned()),
            }
        }
        Self(pieces)
    }

    pub fn stars(&self) -> usize {
        self.0.len() - 1
    }

    pub fn matches(&self, text: &str) -> bool {
        let [first, middle @ .., last] = &self.0[..] else {
            return self.0[0] == text;
        };
        let Some(mut rest) = text.strip_prefix(first.as_str()) else {
            return false;
        };
        for piece in middle {
            match rest.split_once(piece.as_str()) {
                Some((_, after)) => rest = after,
                None => return false,
            }
        }
        rest.ends_with(last.as_str())
    }
}

/// For a pattern that is used once. Most are plain names, and cost no allocation.
pub fn fits(pattern: &str, text: &str) -> bool {
    match pattern.split_once(['*', '\\']) {
        Some((start, _)) => text.starts_with(start) && Wildcards::new(pattern).matches(text),
        None => pattern == text,
    }
}
