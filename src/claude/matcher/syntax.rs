//! Parses a JavaScript regex that has no flags, and writes it in the linear engine's syntax.

/// The parser recurses, and the linear engine takes no deeper nesting either.
const MAX_DEPTH: usize = 50;

/// The inclusive ranges of code points in a set.
type Ranges = Vec<(u32, u32)>;

const DIGITS: &[(u32, u32)] = &[(0x30, 0x39)];
const WORD: &[(u32, u32)] = &[(0x30, 0x39), (0x41, 0x5a), (0x5f, 0x5f), (0x61, 0x7a)];
const LINE_ENDS: &[(u32, u32)] = &[(0x0a, 0x0a), (0x0d, 0x0d), (0x2028, 0x2029)];
const SPACES: &[(u32, u32)] = &[
    (0x09, 0x0d),
    (0x20, 0x20),
    (0xa0, 0xa0),
    (0x1680, 0x1680),
    (0x2000, 0x200a),
    (0x2028, 0x2029),
    (0x202f, 0x202f),
    (0x205f, 0x205f),
    (0x3000, 0x3000),
    (0xfeff, 0xfeff),
];

#[derive(Debug)]
pub enum Node {
    /// One character out of a set.
    Set(Ranges),
    /// `^`, `$`, `\b` or `\B`, which both engines spell alike.
    Assertion(&'static str),
    Sequence(Vec<Node>),
    Alternatives(Vec<Node>),
    Repeat {
        body: Box<Node>,
        min: u32,
        max: Option<u32>,
    },
    LookAround(Box<Node>),
    /// A group with flags of its own, such as `(?i:bash)`.
    Flagged(Box<Node>),
    /// A back-reference, or a legacy escape that may be one. It matches in at most one way.
    Opaque,
}

pub struct Syntax {
    pub root: Node,
    /// The linear form means just what the pattern does. Otherwise it matches more.
    pub is_exact: bool,
}

impl Syntax {
    /// `None` if the pattern is invalid or nested too deeply.
    pub fn parse(pattern: &str) -> Option<Self> {
        let mut parser = Parser {
            rest: pattern,
            group_names: Vec::new(),
            is_exact: true,
        };
        let root = parser.alternatives(0)?;
        parser.rest.is_empty().then_some(Self {
            root,
            is_exact: parser.is_exact,
        })
    }
}

impl Node {
    pub fn linear_form(&self) -> String {
        match self {
            Self::Set(ranges) => linear_set(ranges),
            Self::Assertion(text) => (*text).to_owned(),
            Self::Sequence(items) => items.iter().map(Self::linear_form).collect(),
            Self::Alternatives(branches) => {
                let branches: Vec<_> = branches.iter().map(Self::linear_form).collect();
                format!("(?:{})", branches.join("|"))
            }
            Self::Repeat { body, min, max } => {
                let max = max.map(|max| max.to_string()).unwrap_or_default();
                format!("{}{{{min},{max}}}", body.linear_form())
            }
            Self::LookAround(_) => "(?:)".to_owned(),
            Self::Flagged(_) | Self::Opaque => "(?s:.*)".to_owned(),
        }
    }
}

fn linear_set(ranges: &[(u32, u32)]) -> String {
    if ranges.is_empty() {
        return r"[^\x00-\x{10ffff}]".to_owned();
    }
    if let [(first, last)] = ranges
        && first == last
    {
        return format!(r"\x{{{first:x}}}");
    }
    let ranges: Vec<_> = ranges
        .iter()
        .map(|(first, last)| format!(r"\x{{{first:x}}}-\x{{{last:x}}}"))
        .collect();
    format!("[{}]", ranges.concat())
}

fn single(letter: char) -> Ranges {
    vec![(letter.into(), letter.into())]
}

fn complement(ranges: &[(u32, u32)]) -> Ranges {
    let mut sorted = ranges.to_vec();
    sorted.sort_unstable();
    let mut gaps = Vec::new();
    let mut next = 0;
    for (first, last) in sorted {
        if next < first {
            gaps.push((next, first - 1));
        }
        next = next.max(last + 1);
    }
    if next <= char::MAX.into() {
        gaps.push((next, char::MAX.into()));
    }
    gaps
}

/// The bounds of the `*`, `+`, `?` or `{1,2}` that starts the text, and the text after it.
fn quantifier(text: &str) -> Option<(u32, Option<u32>, &str)> {
    for (sign, min, max) in [('*', 0, None), ('+', 1, None), ('?', 0, Some(1))] {
        if let Some(rest) = text.strip_prefix(sign) {
            return Some((min, max, rest));
        }
    }
    let (bounds, rest) = text.strip_prefix('{')?.split_once('}')?;
    match bounds.split_once(',') {
        None => Some((count(bounds)?, count(bounds), rest)),
        Some((min, "")) => Some((count(min)?, None, rest)),
        Some((min, max)) => Some((count(min)?, Some(count(max)?), rest)),
    }
}

fn count(digits: &str) -> Option<u32> {
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(u32::MAX))
}

struct Parser<'a> {
    rest: &'a str,
    group_names: Vec<&'a str>,
    is_exact: bool,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn letter(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn until(&mut self, end: char) -> Option<&'a str> {
        let (text, rest) = self.rest.split_once(end)?;
        self.rest = rest;
        Some(text)
    }

    fn alternatives(&mut self, depth: usize) -> Option<Node> {
        if depth > MAX_DEPTH {
            return None;
        }
        let mut branches = Vec::new();
        loop {
            let mut items = Vec::new();
            while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
                items.push(self.term(depth)?);
            }
            branches.push(Node::Sequence(items));
            if !self.eat("|") {
                return Some(Node::Alternatives(branches));
            }
        }
    }

    fn term(&mut self, depth: usize) -> Option<Node> {
        let atom = self.atom(depth)?;
        let Some((min, max, rest)) = quantifier(self.rest) else {
            return Some(atom);
        };
        self.rest = rest;
        // Laziness changes which match is found, not whether there is one.
        self.eat("?");
        // Whether an assertion may be repeated is for the full engine to say.
        self.is_exact &= !matches!(atom, Node::Assertion(_));
        let body = Box::new(atom);
        Some(Node::Repeat { body, min, max })
    }

    fn atom(&mut self, depth: usize) -> Option<Node> {
        if quantifier(self.rest).is_some() {
            return None;
        }
        for assertion in ["^", "$", r"\b", r"\B"] {
            if self.eat(assertion) {
                return Some(Node::Assertion(assertion));
            }
        }
        match self.letter()? {
            '.' => Some(Node::Set(complement(LINE_ENDS))),
            '(' => self.group(depth + 1),
            '[' => self.class(),
            '\\' => self.escape(),
            letter => Some(Node::Set(single(letter))),
        }
    }

    fn group(&mut self, depth: usize) -> Option<Node> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|sign| self.eat(sign)) {
            self.is_exact = false;
            return Some(Node::LookAround(Box::new(self.group_body(depth)?)));
        }
        if self.eat("?<") {
            let name = self.until('>')?;
            // Whether an unusual or repeated name is valid is for the full engine to say.
            let is_plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric());
            self.is_exact &= is_plain && !self.group_names.contains(&name);
            self.group_names.push(name);
        } else if self.eat("?") && !self.until(':')?.is_empty() {
            self.is_exact = false;
            return Some(Node::Flagged(Box::new(self.group_body(depth)?)));
        }
        self.group_body(depth)
    }

    fn group_body(&mut self, depth: usize) -> Option<Node> {
        let body = self.alternatives(depth)?;
        self.eat(")").then_some(body)
    }

    fn class(&mut self) -> Option<Node> {
        let is_negated = self.eat("^");
        let mut ranges = Vec::new();
        let mut is_opaque = false;
        while !self.eat("]") {
            let Node::Set(first) = self.class_atom()? else {
                is_opaque = true;
                continue;
            };
            if self.rest.starts_with("-]") || !self.eat("-") {
                ranges.extend(first);
                continue;
            }
            let Node::Set(last) = self.class_atom()? else {
                is_opaque = true;
                continue;
            };
            match (&first[..], &last[..]) {
                ([(from, a)], [(to, b)]) if from == a && to == b => ranges.push((*from, *to)),
                // Next to a set such as `\w`, a dash is only a dash.
                _ => ranges.extend([first, single('-'), last].concat()),
            }
        }
        if is_opaque {
            Some(Node::Set(complement(&[])))
        } else if ranges.iter().any(|(first, last)| first > last) {
            None
        } else if is_negated {
            Some(Node::Set(complement(&ranges)))
        } else {
            Some(Node::Set(ranges))
        }
    }

    fn class_atom(&mut self) -> Option<Node> {
        match self.letter()? {
            '\\' => self.escape(),
            letter => Some(Node::Set(single(letter))),
        }
    }

    fn escape(&mut self) -> Option<Node> {
        let ranges = match self.letter()? {
            'd' => DIGITS.to_vec(),
            'D' => complement(DIGITS),
            'w' => WORD.to_vec(),
            'W' => complement(WORD),
            's' => SPACES.to_vec(),
            'S' => complement(SPACES),
            'b' => single('\x08'),
            't' => single('\t'),
            'n' => single('\n'),
            'v' => single('\x0b'),
            'f' => single('\x0c'),
            'r' => single('\r'),
            'x' => return Some(self.hex_escape(2)),
            'u' => return Some(self.hex_escape(4)),
            'c' | 'k' | '0'..='9' => return Some(self.opaque_escape()),
            letter => single(letter),
        };
        Some(Node::Set(ranges))
    }

    fn hex_escape(&mut self, length: usize) -> Node {
        if let Some((digits, rest)) = self.rest.split_at_checked(length)
            && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
            && let Ok(code) = u32::from_str_radix(digits, 16)
            && let Some(letter) = char::from_u32(code)
        {
            self.rest = rest;
            return Node::Set(single(letter));
        }
        self.opaque_escape()
    }

    /// Also takes whatever may be the escape's tail, such as the `<name>` of `\k<name>`.
    fn opaque_escape(&mut self) -> Node {
        self.is_exact = false;
        self.rest = self
            .rest
            .trim_start_matches(|letter: char| letter.is_alphanumeric() || "<_>".contains(letter));
        Node::Opaque
    }
}
