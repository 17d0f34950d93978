//! Reads a settings file as people save it, and notes what a strict host would reject.

use super::listing::{self, RawHook};
use crate::limits;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, ParseStringErrorKind, Scanner, ast};
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::cell::Cell;
use std::io::{self, ErrorKind, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fmt, fs};

pub(super) const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Span {
    pub file: PathBuf,
    pub line: usize,
    pub column: usize,
}

impl Span {
    pub fn at(file: &Path, line: usize) -> Self {
        Self {
            file: file.to_owned(),
            line,
            column: 1,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Unreadable {
    pub span: Span,
    pub cause: String,
}

impl Unreadable {
    pub fn new(file: &Path, line: usize, cause: impl fmt::Display) -> Self {
        Self {
            span: Span::at(file, line),
            cause: cause.to_string(),
        }
    }
}

impl fmt::Display for Unreadable {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{}:{}:{}: {}",
            self.span.file.display(),
            self.span.line,
            self.span.column,
            self.cause
        )
    }
}

impl std::error::Error for Unreadable {}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlawKind {
    ByteOrderMark,
    Utf16,
    Empty,
    Comment,
    TrailingComma,
}

impl fmt::Display for FlawKind {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::ByteOrderMark => "a byte order mark",
            Self::Utf16 => "UTF-16 encoding",
            Self::Empty => "having no JSON in it",
            Self::Comment => "a comment",
            Self::TrailingComma => "a trailing comma",
        })
    }
}

/// A departure from strict JSON whose meaning is still plain.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub kind: FlawKind,
    pub line: usize,
    pub(super) range: Range<usize>,
}

impl Flaw {
    fn of_whole_file(kind: FlawKind) -> Self {
        Self {
            kind,
            line: 1,
            range: 0..0,
        }
    }
}

#[derive(Clone, Debug)]
pub struct Document {
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub root: Value,
    pub hooks: Vec<RawHook>,
    pub flaws: Vec<Flaw>,
    pub(super) text: String,
}

/// `None` if there is no such file.
pub fn read_bytes(path: &Path) -> Result<Option<Vec<u8>>, Unreadable> {
    read_within_limit(path).map_err(|error| Unreadable::new(path, 1, error))
}

fn read_within_limit(path: &Path) -> io::Result<Option<Vec<u8>>> {
    let size = match fs::metadata(path) {
        Ok(about) if about.is_file() => usize::try_from(about.len()).unwrap_or(usize::MAX),
        Ok(_) => return Err(io::Error::other("not a regular file")),
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
            return Ok(None);
        }
        Err(error) => return Err(error),
    };
    if size > limits::SETTINGS_BYTES {
        let limit = limits::describe(limits::SETTINGS_BYTES);
        return Err(io::Error::other(format!(
            "larger than the limit of {limit}"
        )));
    }
    let mut bytes = Vec::with_capacity(size + 1);
    fs::File::open(path)?
        .take(limits::SETTINGS_BYTES as u64)
        .read_to_end(&mut bytes)?;
    Ok(Some(bytes))
}

impl Document {
    /// `None` if there is no such file.
    pub fn read(path: &Path) -> Result<Option<Self>, Unreadable> {
        read_bytes(path)?
            .map(|bytes| Self::parse(path, bytes))
            .transpose()
    }

    /// For a file whose damage is not ours to report.
    pub fn value_of(path: &Path) -> Value {
        Self::read(path)
            .ok()
            .flatten()
            .map(|document| document.root)
            .unwrap_or_default()
    }

    pub fn parse(path: &Path, bytes: Vec<u8>) -> Result<Self, Unreadable> {
        let (text, encoding, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        let text = text.into_owned();
        let lines = Lines::of(path, &text);
        if is_damaged && let Some(offset) = text.find(char::REPLACEMENT_CHARACTER) {
            return Err(lines.unreadable(offset, "not valid UTF-8; save the file as UTF-8"));
        }

        let parsed = jsonc_parser::parse_to_ast(&text, &CollectOptions::default(), &SYNTAX)
            .map_err(|error| lines.unreadable(error.range().start, syntax_cause(&text, &error)))?;
        let mut flaws = departures(&text, &lines, parsed.value.is_some())?;
        if encoding != encoding_rs::UTF_8 {
            flaws.insert(0, Flaw::of_whole_file(FlawKind::Utf16));
        } else if text.len() < bytes.len() {
            flaws.insert(0, Flaw::of_whole_file(FlawKind::ByteOrderMark));
        }

        let (hooks, root) = match parsed.value {
            Some(ast::Value::Object(root)) => (
                listing::list(&root, &lines)?,
                ast::Value::Object(root).into(),
            ),
            Some(other) => {
                let cause = "expected an object, `{ … }`, at the top";
                return Err(lines.unreadable(other.start(), cause));
            }
            None => {
                flaws.push(Flaw::of_whole_file(FlawKind::Empty));
                (Vec::new(), Value::Null)
            }
        };
        Ok(Self {
            path: path.to_owned(),
            bytes,
            root,
            hooks,
            flaws,
            text,
        })
    }

    /// Where the file first spells this key or string.
    pub fn span_of(&self, word: &str) -> Span {
        self.span_after(word, word)
    }

    pub fn span_after(&self, section: &str, word: &str) -> Span {
        let offset = self.offset_of(word, self.offset_of(section, 0));
        Lines::of(&self.path, &self.text).span(offset)
    }

    /// `from` itself if the word does not follow.
    fn offset_of(&self, word: &str, from: usize) -> usize {
        from + self.text[from..].find(&format!("\"{word}\"")).unwrap_or(0)
    }

    pub fn flaw_besides(&self, accepted: &[FlawKind]) -> Option<&Flaw> {
        self.flaws
            .iter()
            .find(|flaw| !accepted.contains(&flaw.kind))
    }
}

/// It never quotes the text, which may be a secret.
fn syntax_cause(text: &str, error: &ParseError) -> String {
    let rest = text.get(error.range().start..).unwrap_or_default();
    match rest.chars().next() {
        _ if rest.starts_with("<<<<<<<") => "an unresolved merge conflict".into(),
        _ if rest.starts_with("```") => {
            "a Markdown code fence; remove it, and the one at the end".into()
        }
        Some('“' | '”') => "a curly quote, where JSON needs a straight one".into(),
        _ if text.contains('\0') => {
            "NUL bytes, as in UTF-16 without a byte order mark; save the file as UTF-8".into()
        }
        _ => match error.kind() {
            ParseErrorKind::String(ParseStringErrorKind::InvalidUnicodeEscapeSequence(_)) => {
                "invalid unicode escape sequence".into()
            }
            kind => kind.to_string().to_lowercase(),
        },
    }
}

/// Finds comments and trailing commas, and checks that the rest is strict JSON.
fn departures(text: &str, lines: &Lines, has_value: bool) -> Result<Vec<Flaw>, Unreadable> {
    if serde_json::from_str::<IgnoredAny>(text).is_ok() {
        return Ok(Vec::new());
    }
    let mut flaws = Vec::new();
    let mut scanner = Scanner::new(text, &jsonc_parser::ScannerOptions::default());
    let mut comma = None;
    while let Ok(Some(token)) = scanner.scan() {
        let range = scanner.token_start()..scanner.token_end();
        let found = match token {
            Token::CommentLine(_) | Token::CommentBlock(_) => Some((FlawKind::Comment, range)),
            Token::CloseBrace | Token::CloseBracket => {
                comma.take().map(|comma| (FlawKind::TrailingComma, comma))
            }
            other => {
                comma = (other == Token::Comma).then_some(range);
                None
            }
        };
        flaws.extend(found.map(|(kind, range)| Flaw {
            kind,
            line: lines.line(range.start),
            range,
        }));
    }
    flaws.sort_by_key(|flaw| flaw.range.start);

    let mut strict = text.as_bytes().to_vec();
    for flaw in &flaws {
        for byte in &mut strict[flaw.range.clone()] {
            if *byte != b'\n' {
                *byte = b' ';
            }
        }
    }
    match serde_json::from_slice::<IgnoredAny>(&strict) {
        Err(error) if has_value => {
            let message = error.to_string();
            let cause = message
                .split(" at line ")
                .next()
                .unwrap_or_default()
                .to_owned();
            let span = Span {
                file: lines.path.to_owned(),
                line: error.line(),
                column: error.column().max(1),
            };
            Err(Unreadable { span, cause })
        }
        _ => Ok(flaws),
    }
}

pub(super) struct Lines<'a> {
    path: &'a Path,
    text: &'a str,
    starts: Vec<usize>,
    /// The latest offset and its column. Counting on from there keeps one long line linear.
    latest: Cell<(usize, usize)>,
}

impl<'a> Lines<'a> {
    pub(super) fn of(path: &'a Path, text: &'a str) -> Self {
        let starts = [0]
            .into_iter()
            .chain(memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at + 1))
            .collect();
        Self {
            path,
            text,
            starts,
            latest: Cell::new((0, 1)),
        }
    }

    fn unreadable(&self, offset: usize, cause: impl Into<String>) -> Unreadable {
        Unreadable {
            span: self.span(offset),
            cause: cause.into(),
        }
    }

    pub(super) fn line(&self, offset: usize) -> usize {
        self.starts.partition_point(|start| *start <= offset)
    }

    pub(super) fn span(&self, offset: usize) -> Span {
        let line = self.line(offset);
        let line_start = self.starts[line - 1];
        let (mut from, mut column) = self.latest.get();
        if !(line_start..=offset).contains(&from) {
            (from, column) = (line_start, 1);
        }
        if let Some(between) = self.text.get(from..offset) {
            column += between.chars().count();
            self.latest.set((offset, column));
        }
        Span {
            file: self.path.to_owned(),
            line,
            column,
        }
    }
}

/// Why a program ignores all hooks of a file.
#[derive(Clone, Debug)]
pub struct Rejection {
    pub line: usize,
    pub cause: String,
}

impl From<&Flaw> for Rejection {
    fn from(flaw: &Flaw) -> Self {
        Self {
            line: flaw.line,
            cause: flaw.kind.to_string(),
        }
    }
}
