//! Rules in the form that is stored for a session, and judged as it stands.
//!
//! The bridge is a new process for each call, so loading must cost next to nothing. The text has
//! a section for each list and kind of rule, and a call reads only those that concern its tool.
//!
//! ```text
//! rules-1 DIGEST
//! #deny command
//! .SUBJECT  PATTERN  INDEX  FILE       (a mark, then percent-encoded parts with tabs between)
//! ```

use super::path_pattern::{escaped, needle};
use super::rule::split_field;
use super::{List, PathKind, PathPattern, Rule, Target};
use crate::sys::paths::{self, Style, windows};
use crate::tables::CLAUDE;
use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use xxhash_rust::xxh3::xxh3_64;

const FORMAT: &str = "rules-1";
const SECTION_MARK: char = '#';
const ENCODED: &AsciiSet = &CONTROLS.add(b'%').add(b'#');

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// The pattern is a tool's name.
    Tool,
    /// The subject is a tool.
    Command,
    /// The subject is a tool and a field, with a space between them.
    Field,
    Domain,
    /// The pattern is a type of subagent.
    Agent,
    Skill,
    /// For the kinds of path, the subject is text that each covered path has.
    AbsolutePath(PathKind),
    RelativePath(PathKind),
    Exception(PathKind),
}

impl Kind {
    fn section(self) -> &'static str {
        match self {
            Self::Tool => "tool",
            Self::Command => "command",
            Self::Field => "field",
            Self::Domain => "domain",
            Self::Agent => "agent",
            Self::Skill => "skill",
            Self::AbsolutePath(kind) | Self::RelativePath(kind) | Self::Exception(kind) => {
                match kind {
                    PathKind::Read => "read",
                    PathKind::Edit => "edit",
                }
            }
        }
    }

    /// The first letter of a line, which tells the kinds in one section apart.
    fn mark(self) -> char {
        match self {
            Self::AbsolutePath(_) => '/',
            Self::Exception(_) => '!',
            _ => '.',
        }
    }

    fn heading(self, list: List) -> String {
        format!("{} {}\n", list.name(), self.section())
    }
}

/// One line, of which only the parts that are asked for are decoded.
#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub kind: Kind,
    line: &'a str,
}

impl<'a> Entry<'a> {
    fn part(&self, position: usize) -> Cow<'a, str> {
        let part = self.line.split(['\t']).nth(position).unwrap_or_default();
        if part.as_bytes().contains(&b'%') {
            percent_decode_str(part).decode_utf8_lossy()
        } else {
            Cow::Borrowed(part)
        }
    }

    pub fn subject(&self) -> Cow<'a, str> {
        self.part(0)
    }

    pub fn pattern(&self) -> Cow<'a, str> {
        self.part(1)
    }

    pub fn index(&self) -> usize {
        self.part(2).parse().unwrap_or_default()
    }

    pub fn file(&self) -> usize {
        self.part(3).parse().unwrap_or_default()
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RuleSet {
    text: String,
    /// Where each heading starts, after its mark.
    sections: Vec<usize>,
}

impl RuleSet {
    /// Give each file's rules in the order in which they are written.
    /// A symlink that an anchored pattern names is followed now.
    pub fn new<'a>(rules: impl IntoIterator<Item = &'a Rule>) -> Self {
        let mut sections: BTreeMap<String, String> = BTreeMap::new();
        for rule in rules {
            for (kind, subject, pattern) in lines_of(rule) {
                let line = format!(
                    "{}{}\t{}\t{}\t{}\n",
                    kind.mark(),
                    utf8_percent_encode(&subject, ENCODED),
                    utf8_percent_encode(&pattern, ENCODED),
                    rule.index,
                    rule.file,
                );
                sections
                    .entry(kind.heading(rule.list))
                    .or_default()
                    .push_str(&line);
            }
        }
        let mut body = String::new();
        for (heading, lines) in sections {
            body.push(SECTION_MARK);
            body.extend([heading, lines]);
        }
        Self::indexed(format!("{}\n{body}", first_line(&body)))
    }

    /// `None` if the text is damaged or of another version. The caller must then refuse the call.
    #[must_use]
    pub fn from_text(text: String) -> Option<Self> {
        let (first, body) = text.split_once('\n')?;
        if first != first_line(body) {
            return None;
        }
        Some(Self::indexed(text))
    }

    fn indexed(text: String) -> Self {
        let marks = memchr::memchr_iter(SECTION_MARK as u8, text.as_bytes());
        Self {
            sections: marks.map(|at| at + 1).collect(),
            text,
        }
    }

    #[must_use]
    pub fn as_text(&self) -> &str {
        &self.text
    }

    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    fn lines(&self, list: List, kind: Kind) -> impl Iterator<Item = &str> {
        let heading = kind.heading(list);
        let section = self
            .sections
            .iter()
            .find_map(|at| self.text[*at..].strip_prefix(&heading));
        let lines = section.unwrap_or_default().split_terminator('\n');
        lines.take_while(|line| !line.starts_with(SECTION_MARK))
    }

    /// For a kind that has a section to itself.
    pub(super) fn entries(&self, list: List, kind: Kind) -> impl Iterator<Item = Entry<'_>> {
        self.lines(list, kind).map(move |line| Entry {
            kind,
            line: &line[1..],
        })
    }

    pub(super) fn paths(&self, list: List, kind: PathKind) -> impl Iterator<Item = Entry<'_>> {
        self.lines(list, Kind::RelativePath(kind)).map(move |line| {
            let marked = [Kind::AbsolutePath(kind), Kind::Exception(kind)]
                .into_iter()
                .find(|kind| line.starts_with(kind.mark()));
            Entry {
                kind: marked.unwrap_or(Kind::RelativePath(kind)),
                line: &line[1..],
            }
        })
    }
}

fn first_line(body: &str) -> String {
    format!("{FORMAT} {:016x}", xxh3_64(body.as_bytes()))
}

/// A kind, a subject and a pattern.
type Line = (Kind, String, String);

fn lines_of(rule: &Rule) -> Vec<Line> {
    let mut lines = Vec::new();
    match &rule.target {
        Target::EveryCall => {
            for tool in rule.tools() {
                lines.push((Kind::Tool, String::new(), tool));
            }
        }
        Target::Command { pattern, .. } => {
            lines.push((Kind::Command, rule.tool.clone(), pattern.clone()));
            lines.extend(also_as_field(&rule.tool, pattern));
        }
        Target::Path { kind, pattern } => {
            lines.extend(path_lines(*kind, pattern, rule.base.as_deref()));
            lines.extend(also_as_field(&rule.tool, &pattern.glob));
        }
        Target::Field { name, pattern } => lines.push(field_line(&rule.tool, name, pattern)),
        Target::Domain(host) => lines.push((Kind::Domain, String::new(), host.clone())),
        Target::Agent(name) => lines.push((Kind::Agent, String::new(), name.clone())),
        Target::Skill(name) => lines.push((Kind::Skill, String::new(), name.clone())),
    }
    lines
}

fn field_line(tool: &str, name: &str, pattern: &str) -> Line {
    (Kind::Field, format!("{tool} {name}"), pattern.to_owned())
}

/// Claude Code reads `Bash(timeout:*)` both as a command and as a field.
fn also_as_field(tool: &str, pattern: &str) -> Option<Line> {
    let (name, value) = split_field(pattern)?;
    if !CLAUDE.permissions.other_fields.contains(&name) {
        return None;
    }
    Some(field_line(tool, name, value))
}

fn path_lines(kind: PathKind, pattern: &PathPattern, base: Option<&Path>) -> Vec<Line> {
    let glob = pattern.widened_glob();
    let Some(base) = base else {
        let kind = if pattern.is_exception {
            Kind::Exception(kind)
        } else {
            Kind::RelativePath(kind)
        };
        return vec![(kind, needle(glob), glob.to_owned())];
    };
    // The names before the first wildcard may be symlinks, and the rule also holds where they lead.
    let fixed_end = match glob.find(['*', '?', '[', '\\']) {
        Some(special) => glob[..special].rfind('/').unwrap_or_default(),
        None => glob.trim_end_matches('/').len(),
    };
    let (fixed, rest) = glob.split_at(fixed_end);
    let folder = base.join(fixed.trim_start_matches('/'));
    let mut lines = Vec::new();
    for folder in [&folder, &real_folder(&folder)] {
        let glob = escaped(folder) + rest;
        lines.push((Kind::AbsolutePath(kind), needle(&glob), glob));
    }
    lines.dedup();
    lines
}

/// On Windows, a folder that counts from the root has its drive or server as its first name.
fn real_folder(folder: &Path) -> PathBuf {
    if Style::HERE != Style::Windows || folder.is_absolute() {
        return paths::real(folder);
    }
    match windows::from_posix(&paths::slashed(folder)) {
        Some(on_drive) => paths::real(Path::new(&on_drive)),
        None => folder.to_owned(),
    }
}
