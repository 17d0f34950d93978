//! The files that a plan would change, before and after.

#[cfg(all(test, unix))]
mod tests;

use crate::env::Env;
use crate::host::entries;
use crate::jsonc::{Document, Unreadable, read_bytes};
use crate::sys::{Readers, git, paths};
use crate::tables::CLAUDE;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// The order of writing. A kill between any two steps leaves no marker without its entries,
/// and no replaced text without its record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    Remember,
    Unmark,
    Entries,
    Mark,
    Forget,
}

#[derive(Clone, Debug)]
pub struct Edit {
    pub path: PathBuf,
    /// Where symlinks lead.
    pub real: PathBuf,
    /// `None` if there is no file.
    pub before: Option<Vec<u8>>,
    pub after: Option<Vec<u8>>,
    pub step: Step,
    /// Nobody else may read the written file, whatever its mode was.
    pub(super) readers: Readers,
}

impl Edit {
    pub fn new(path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>, step: Step) -> Self {
        Self {
            path: path.to_owned(),
            real: paths::real(path),
            before,
            after,
            step,
            readers: Readers::Everyone,
        }
    }

    /// In the user's data folder, and not shown in diffs.
    pub fn is_private(&self) -> bool {
        matches!(self.step, Step::Remember | Step::Forget)
    }

    /// In a file that stays out of the repository.
    pub fn is_personal(&self, env: &Env) -> bool {
        self.real.ends_with(CLAUDE.files.local) || git::is_ignored(env, &self.real)
    }

    /// Like `is_personal`, for advice, which is not worth starting git in the usual case.
    pub fn looks_personal(&self, env: &Env) -> bool {
        self.real.ends_with(CLAUDE.files.local) || git::looks_ignored(env, &self.real)
    }

    /// Whether all who can enter `project` may read the file, both before and after.
    pub fn is_readable_by_all(&self, project: &Path) -> bool {
        self.readers == Readers::Everyone
            && (self.before.is_none() || Readers::of(&self.real, project) == Readers::Everyone)
    }

    /// False only for a new file that has nothing but our fixed text.
    pub fn holds_users_text(&self) -> bool {
        let after = self.after.as_deref().unwrap_or_default();
        self.before.is_some()
            || self.is_private()
            || self.readers != Readers::Everyone
            || memchr::memmem::find(after, entries::native_name("").as_bytes()).is_some()
    }

    /// Whether the file, which now holds `current`, is already as the edit would leave it.
    pub fn is_done(&self, current: Option<&[u8]>) -> bool {
        current == self.after.as_deref() && !self.readers.are_exceeded_by(&self.real)
    }
}

#[derive(Debug, Default)]
pub struct Edits {
    list: Vec<Edit>,
    /// By real path, for files that get text from a private one.
    readers: HashMap<PathBuf, Readers>,
}

impl Edits {
    /// The file as the edits so far leave it.
    pub fn document(&self, path: &Path) -> Result<Option<Document>, Unreadable> {
        let Some(edit) = self.list.iter().find(|edit| edit.path == path) else {
            return Document::read(path);
        };
        match &edit.after {
            Some(bytes) => Document::parse(path, bytes.clone()).map(Some),
            None => Ok(None),
        }
    }

    pub fn change(
        &mut self,
        path: &Path,
        before: Option<&Document>,
        after: Option<Vec<u8>>,
        step: Step,
    ) {
        let before = before.map(|document| document.bytes.clone());
        self.set(path, before, after, step);
    }

    pub fn store(
        &mut self,
        path: &Path,
        after: Option<Vec<u8>>,
        step: Step,
    ) -> Result<(), Unreadable> {
        self.set(path, read_bytes(path)?, after, step);
        Ok(())
    }

    pub fn store_privately(&mut self, path: &Path, after: Option<Vec<u8>>) {
        let step = if after.is_some() {
            Step::Remember
        } else {
            Step::Forget
        };
        self.set(path, std::fs::read(path).ok(), after, step);
    }

    /// Keeps the file at `path` from everyone who cannot read `source`, even if its text stays.
    /// It may come before or after the change. True if an existing file's mode will be narrowed.
    pub fn keep_as_private_as(&mut self, path: &Path, source: &Path) -> bool {
        let real = paths::real(path);
        let of_source = Readers::of(&paths::real(source), &real);
        let readers = self.readers.entry(real.clone()).or_insert(of_source);
        *readers = readers.and(of_source);
        if !readers.are_exceeded_by(&real) {
            return false;
        }
        if let Some(edit) = self.list.iter().find(|edit| edit.real == real) {
            return edit.after.is_some();
        }
        let Ok(Some(bytes)) = read_bytes(path) else {
            return false;
        };
        self.put(path, Some(bytes.clone()), Some(bytes), Step::Entries);
        true
    }

    fn set(&mut self, path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>, step: Step) {
        if before != after {
            self.put(path, before, after, step);
        }
    }

    fn put(&mut self, path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>, step: Step) {
        let edit = Edit::new(path, before, after, step);
        if let Some(earlier) = self.list.iter_mut().find(|it| it.real == edit.real) {
            earlier.after = edit.after;
            earlier.step = step;
            return;
        }
        self.list.push(edit);
    }

    /// False if the edits only take files out of the folder.
    pub fn fills(&self, folder: &Path) -> bool {
        let mut inside = self
            .list
            .iter()
            .filter(|edit| edit.path.starts_with(folder))
            .peekable();
        inside.peek().is_none() || inside.any(|edit| edit.after.is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn in_order(mut self) -> Vec<Edit> {
        for edit in &mut self.list {
            if let Some(readers) = self.readers.get(&edit.real) {
                edit.readers = *readers;
            }
        }
        self.list.sort_by_key(|edit| edit.step);
        self.list
    }
}
