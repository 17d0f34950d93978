//! Lists the files that the patterns of a `read_many_files` call stand for.

use super::name_pattern::NamePattern;
use super::{Workspace, braces, is_off_limits};
use crate::limits::TARGETS_PER_CALL;
use crate::sys::paths::{Style, absolute, as_stored, slashed};
use anyhow::{Context, Result, ensure};
use indexmap::IndexSet;
use std::collections::HashSet;
use std::fs::DirEntry;
use std::path::{Path, PathBuf};

const MAX_PATTERN_BYTES: usize = 1024;
const MAX_PATTERNS: usize = 2 * TARGETS_PER_CALL;
/// Names compared for one call.
const MAX_STEPS: usize = 2_000_000;
const TOO_INVOLVED: &str =
    "The patterns are too involved to list for the guard. Name the files, or use simpler patterns.";

enum Segment {
    /// `**`
    AnyFolders,
    /// `..`
    Parent,
    Name(NamePattern),
}

struct Pattern {
    /// Where an absolute pattern starts: `/`, a drive or a share.
    root: Option<PathBuf>,
    segments: Vec<Segment>,
}

/// Every file that may be read, up to one more than the limit.
pub fn expand(
    workspace: &mut Workspace,
    include: &[&str],
    exclude: &[&str],
) -> Result<Vec<PathBuf>> {
    let mut walk = Walk {
        excluded: exclusions(exclude),
        files: IndexSet::new(),
        steps: 0,
    };
    for folder in workspace.folders() {
        let mut count = 0;
        for typed in include {
            for pattern in patterns(&folder, typed).context(TOO_INVOLVED)? {
                count += 1;
                ensure!(count <= MAX_PATTERNS, TOO_INVOLVED);
                walk.add_matches(&folder, &pattern)?;
            }
        }
    }
    ensure!(
        !walk.files.is_empty() || workspace.is_listed(),
        "No file here matches, and Gemini CLI would look in folders that its guard does not see. \
         Give the files' absolute paths."
    );
    Ok(walk.files.into_iter().collect())
}

/// A backslash is a slash here, never an escape. The name of an existing file is no pattern.
fn patterns(folder: &Path, typed: &str) -> Option<Vec<Pattern>> {
    if typed.len() > MAX_PATTERN_BYTES {
        return None;
    }
    let mut text = typed.replace('\\', "/");
    let is_file = absolute(folder, text.trim_start_matches('/')).is_file();
    let mut patterns = Vec::from_iter(with_stored_names(folder, &text));
    if is_file {
        patterns.push(Pattern::parse(&text, |name| {
            Some(NamePattern::literal(name))
        })?);
        // Gemini CLI escapes everything in such a name but its braces.
        if !text.contains('{') {
            return Some(patterns);
        }
    } else if absolute(folder, &text).is_dir() {
        // The tool's description promises a folder's files.
        text = format!("{}/**", slashed(&absolute(folder, &text)));
    }
    for expanded in braces::expand(&text)? {
        patterns.push(Pattern::parse(&expanded, NamePattern::parse)?);
        if is_file {
            patterns.push(Pattern::parse(&expanded, |name| {
                Some(NamePattern::literal(name))
            })?);
        }
    }
    Some(patterns)
}

/// The same pattern, if its first names are such as `SECRET~1`, which open a file but are in no listing.
fn with_stored_names(folder: &Path, text: &str) -> Option<Pattern> {
    if Style::HERE == Style::Linux {
        return None;
    }
    let end = match text.find(['*', '?', '[', '(', '{']) {
        Some(special) => text[..special].rfind('/')?,
        None => text.len(),
    };
    let typed = absolute(folder, &text[..end]);
    let stored = as_stored(&typed, folder);
    if stored == typed {
        return None;
    }
    let mut pattern = Pattern::parse(&text[end..], NamePattern::parse)?;
    if end == text.len() && stored.is_dir() {
        pattern.segments.push(Segment::AnyFolders);
    }
    pattern.root = Some(stored);
    Some(pattern)
}

/// An exclusion that might match more than npm's is left out.
fn exclusions(exclude: &[&str]) -> Vec<Pattern> {
    let mut patterns = Vec::new();
    for text in exclude {
        if text.len() > MAX_PATTERN_BYTES || text.contains('\\') || patterns.len() > MAX_PATTERNS {
            continue;
        }
        for expanded in braces::expand(text).unwrap_or_default() {
            let is_plain = !expanded.ends_with(['/', '.']) && !expanded.contains("..");
            if is_plain && let Some(pattern) = Pattern::parse(&expanded, exact_name) {
                patterns.push(pattern);
            }
        }
    }
    patterns
}

fn exact_name(text: &str) -> Option<NamePattern> {
    NamePattern::parse(text).filter(NamePattern::is_exact)
}

impl Pattern {
    fn parse(text: &str, parse_name: impl Fn(&str) -> Option<NamePattern>) -> Option<Self> {
        let path = Path::new(text);
        let root = path.ancestors().last().filter(|top| top.has_root());
        let names = &text[root.map_or(0, |root| root.as_os_str().len())..];
        let mut segments = Vec::new();
        for part in names.split('/') {
            match (part, segments.last()) {
                ("" | ".", _) | ("**", Some(Segment::AnyFolders)) => {}
                ("**", _) => segments.push(Segment::AnyFolders),
                ("..", Some(Segment::Name(_))) => drop(segments.pop()),
                ("..", _) => segments.push(Segment::Parent),
                _ => segments.push(Segment::Name(parse_name(part)?)),
            }
        }
        Some(Self {
            root: root.map(Path::to_owned),
            segments,
        })
    }

    fn start(&self, folder: &Path) -> PathBuf {
        match &self.root {
            Some(root) => absolute(folder, root),
            None => folder.to_owned(),
        }
    }

    fn matches(&self, folder: &Path, file: &Path) -> bool {
        let base = self.start(folder);
        let Ok(inside) = file.strip_prefix(base) else {
            return false;
        };
        // The numbers of segments that the names so far can have used up.
        let mut reached = IndexSet::from([0]);
        for name in inside {
            let name = name.to_string_lossy();
            let mut next = IndexSet::new();
            for mut index in reached {
                if let Some(Segment::AnyFolders) = self.segments.get(index) {
                    next.extend([index, index + 1]);
                    index += 1;
                }
                if let Some(Segment::Name(pattern)) = self.segments.get(index)
                    && pattern.matches(&name)
                {
                    next.insert(index + 1);
                }
            }
            reached = next;
        }
        reached.contains(&self.segments.len())
    }
}

struct Walk {
    excluded: Vec<Pattern>,
    files: IndexSet<PathBuf>,
    steps: usize,
}

impl Walk {
    fn add_matches(&mut self, folder: &Path, pattern: &Pattern) -> Result<()> {
        // Each path, with the number of segments that it has used up.
        let mut pending = vec![(pattern.start(folder), 0)];
        let mut visited = HashSet::new();
        while self.files.len() <= TARGETS_PER_CALL
            && let Some((path, index)) = pending.pop()
        {
            if !visited.insert((path.clone(), index)) {
                continue;
            }
            match pattern.segments.get(index) {
                None => self.add_file(folder, path)?,
                Some(Segment::Parent) => pending.push((absolute(&path, ".."), index + 1)),
                Some(Segment::Name(name)) => {
                    for entry in self.children(&path, folder)? {
                        if name.matches(&entry.file_name().to_string_lossy()) {
                            pending.push((entry.path(), index + 1));
                        }
                    }
                }
                Some(Segment::AnyFolders) => {
                    let is_last = index + 1 == pattern.segments.len();
                    for entry in self.children(&path, folder)? {
                        // npm looks into a linked folder, but no deeper.
                        match entry.file_type() {
                            Ok(kind) if kind.is_dir() => pending.push((entry.path(), index)),
                            Ok(kind) if kind.is_file() && !is_last => {}
                            _ => pending.push((entry.path(), index + 1)),
                        }
                    }
                    pending.push((path, index + 1));
                }
            }
        }
        Ok(())
    }

    fn add_file(&mut self, folder: &Path, path: PathBuf) -> Result<()> {
        self.spend(self.excluded.len())?;
        let is_excluded = self
            .excluded
            .iter()
            .any(|pattern| pattern.matches(folder, &path));
        if !is_excluded && path.is_file() {
            self.files.insert(path);
        }
        Ok(())
    }

    /// Last name first, since they go on a stack.
    fn children(&mut self, path: &Path, folder: &Path) -> Result<Vec<DirEntry>> {
        let mut entries: Vec<_> = path.read_dir().into_iter().flatten().flatten().collect();
        self.spend(entries.len() + 1)?;
        if path.starts_with(folder) {
            entries.retain(|entry| !is_off_limits(&entry.file_name()));
        }
        entries.sort_by_cached_key(|entry| std::cmp::Reverse(entry.file_name()));
        Ok(entries)
    }

    fn spend(&mut self, steps: usize) -> Result<()> {
        self.steps += steps;
        ensure!(self.steps <= MAX_STEPS, TOO_INVOLVED);
        Ok(())
    }
}
