//! The `Read` or the `Edit` rules of one list, ready to meet many paths.

use super::path_pattern::{
    Glob, MAX_PATH_BYTES, below, escaped, floats, has_runs_of, key, steps_to,
};
use super::rule_set::{Entry, Kind};
use super::{Folders, List, PathKind, RuleSet};
use crate::sys::paths::{self, Style};
use std::borrow::Cow;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// As many links in a row as Linux follows.
const MAX_LINKS: usize = 40;

pub struct PathRules<'a> {
    rules: Vec<PathRule<'a>>,
    folders: Folders<'a>,
    /// By the number of a settings file. `None` stands for all the other files.
    working_folders: OnceCell<BTreeMap<Option<usize>, Vec<PathBuf>>>,
}

struct PathRule<'a> {
    entry: Entry<'a>,
    needle: Cow<'a, str>,
    /// Compiled for the first path that it may cover.
    glob: OnceCell<Option<Box<Glob>>>,
}

impl PathRule<'_> {
    fn may_cover(&self, path: &str) -> bool {
        path.contains(&*self.needle) && has_runs_of(&self.entry.pattern(), path)
    }

    fn matches(&self, step: &str, is_on_the_way: bool) -> bool {
        let glob = self
            .glob
            .get_or_init(|| Glob::new(&self.entry.pattern()).map(Box::new));
        glob.as_ref()
            .is_some_and(|glob| glob.matches(step, is_on_the_way))
    }

    fn is_absolute(&self) -> bool {
        matches!(self.entry.kind, Kind::AbsolutePath(_))
    }

    fn is_exception(&self) -> bool {
        matches!(self.entry.kind, Kind::Exception(_))
    }
}

impl RuleSet {
    /// The `Read(…)` rules of `deny`. Make it once, and ask it about many paths.
    #[must_use]
    pub fn read_denials<'a>(&'a self, folders: Folders<'a>) -> PathRules<'a> {
        PathRules::new(self, List::Deny, PathKind::Read, folders)
    }

    /// The files that are read only with approval.
    #[must_use]
    pub fn read_asks<'a>(&'a self, folders: Folders<'a>) -> PathRules<'a> {
        PathRules::new(self, List::Ask, PathKind::Read, folders)
    }
}

impl<'a> PathRules<'a> {
    pub(super) fn new(set: &'a RuleSet, list: List, kind: PathKind, folders: Folders<'a>) -> Self {
        let mut rules = Vec::new();
        for entry in set.paths(list, kind) {
            rules.push(PathRule {
                needle: entry.subject(),
                entry,
                glob: OnceCell::new(),
            });
        }
        Self {
            rules,
            folders,
            working_folders: OnceCell::new(),
        }
    }

    /// The index of the first rule that can stop anything.
    #[must_use]
    pub fn first_rule(&self) -> Option<usize> {
        let rule = self.rules.iter().find(|rule| !rule.is_exception())?;
        Some(rule.entry.index())
    }

    /// The index of a rule that covers an absolute path, or anything that it leads to as a symlink.
    #[must_use]
    pub fn rule_for(&self, path: &Path) -> Option<usize> {
        if self.rules.is_empty() {
            return None;
        }
        let path = path
            .ancestors()
            .find(|path| path.as_os_str().len() <= MAX_PATH_BYTES)?;
        if paths::is_on_other_server(path, self.folders.project) {
            return self.rule_for_name(path);
        }
        names_of(path, self.folders.project)
            .iter()
            .find_map(|name| self.rule_for_name(name))
    }

    /// The rules as lines of a `.gitignore` at the root, in order. Case does not count in them.
    /// A `!` line is kept only where it cannot reopen what another settings file denies.
    #[must_use]
    pub fn absolute_patterns(&self) -> Vec<String> {
        let (absolute, relative): (Vec<_>, Vec<_>) =
            self.rules.iter().partition(|rule| rule.is_absolute());
        let first_file = relative.first().map(|rule| rule.entry.file());
        let (mut ordered, later): (Vec<_>, Vec<_>) = relative
            .into_iter()
            .partition(|rule| Some(rule.entry.file()) == first_file);
        ordered.extend(later.into_iter().filter(|rule| !rule.is_exception()));

        let mut patterns = Vec::new();
        for rule in ordered {
            let glob = rule.entry.pattern();
            let mark = if rule.is_exception() { "!" } else { "" };
            let depth = if floats(&glob) { "**/" } else { "" };
            for folder in self.working_folders(rule.entry.file()) {
                let glob = glob.trim_start_matches('/');
                patterns.push(format!("{mark}{}/{depth}{glob}", escaped(folder)));
            }
        }
        patterns.extend(
            absolute
                .iter()
                .map(|rule| rule.entry.pattern().into_owned()),
        );
        patterns
    }

    /// Like `rule_for`, without asking the file system about the path.
    pub(super) fn rule_for_name(&self, path: &Path) -> Option<usize> {
        let path = key(path);
        let mut relative = Vec::new();
        for rule in self.rules.iter().filter(|rule| rule.may_cover(&path)) {
            if !rule.is_absolute() {
                relative.push(rule);
            } else if steps_to(path.trim_start_matches('/'))
                .any(|(step, is_on_the_way)| rule.matches(step, is_on_the_way))
            {
                return Some(rule.entry.index());
            }
        }
        if relative.is_empty() {
            return None;
        }
        // An exception holds only for the rules of its own settings file.
        relative.sort_by_key(|rule| rule.entry.file());
        for of_one_file in relative.chunk_by(|a, b| a.entry.file() == b.entry.file()) {
            for folder in self.working_folders(of_one_file[0].entry.file()) {
                if let Some(path) = below(&path, &key(folder))
                    && let Some(index) = deciding_rule(of_one_file, path)
                {
                    return Some(index);
                }
            }
        }
        None
    }

    /// What the relative patterns of this settings file count from.
    fn working_folders(&self, file: usize) -> &[PathBuf] {
        let by_file = self.working_folders.get_or_init(|| {
            let mut by_file = BTreeMap::from([(None, self.folders_with(self.folders.project))]);
            for (file, project) in self.folders.monorepo.iter().flat_map(|it| &it.projects) {
                by_file.insert(Some(*file), self.folders_with(project));
            }
            by_file
        });
        by_file.get(&Some(file)).unwrap_or(&by_file[&None])
    }

    fn folders_with(&self, project: &Path) -> Vec<PathBuf> {
        let start = self.folders.monorepo.map(|it| it.start.as_path());
        let mut folders = Vec::new();
        for folder in [project, self.folders.cwd].into_iter().chain(start) {
            if !folders.iter().any(|known| known == folder) {
                folders.extend([folder.to_owned(), paths::real(folder)]);
            }
        }
        folders.dedup();
        folders
    }
}

/// As in `.gitignore`, the last match decides, and nothing is let out of a covered folder.
fn deciding_rule(rules: &[&PathRule], path: &str) -> Option<usize> {
    for (step, is_on_the_way) in steps_to(path) {
        if let Some(rule) = rules.iter().rfind(|rule| rule.matches(step, is_on_the_way))
            && !rule.is_exception()
        {
            return Some(rule.entry.index());
        }
    }
    None
}

/// The path, each link that it leads through, and the file at the end.
fn names_of(path: &Path, project: &Path) -> Vec<PathBuf> {
    let mut names = vec![path.to_owned()];
    let mut link = path.to_owned();
    while names.len() <= MAX_LINKS
        && let Ok(target) = link.read_link()
    {
        link.pop();
        link = paths::absolute(&paths::real(&link), target);
        names.push(link.clone());
    }
    names.push(paths::real(path));
    if Style::HERE == Style::Windows {
        // A short name with a stream, as in `ENV~1::$DATA`, is resolved only once that is gone.
        names.push(paths::real(&paths::as_stored(path, project)));
    }
    names.dedup();
    names
}
