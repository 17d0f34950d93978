//! The files that a plan would change, before and after.

use crate::json::{Document, Unreadable, read_bytes};
use crate::tables::CLAUDE;
use crate::{git, places};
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
}

impl Edit {
    /// In the user's data folder, and not shown in diffs.
    pub fn is_private(&self) -> bool {
        matches!(self.step, Step::Remember | Step::Forget)
    }

    /// In a file that stays out of the repository.
    pub fn is_personal(&self) -> bool {
        self.real.ends_with(CLAUDE.files.local) || git::is_ignored(&self.real)
    }
}

#[derive(Debug, Default)]
pub struct Edits(Vec<Edit>);

impl Edits {
    /// The file as the edits so far leave it.
    pub fn document(&self, path: &Path) -> Result<Option<Document>, Unreadable> {
        match self.0.iter().find(|edit| edit.path == path) {
            Some(edit) => edit
                .after
                .clone()
                .map(|bytes| Document::parse(path, bytes))
                .transpose(),
            None => Document::read(path),
        }
    }

    pub fn change(
        &mut self,
        path: &Path,
        before: Option<&Document>,
        after: Option<Vec<u8>>,
        step: Step,
    ) {
        self.set(
            path,
            before.map(|document| document.bytes.clone()),
            after,
            step,
        );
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

    fn set(&mut self, path: &Path, before: Option<Vec<u8>>, after: Option<Vec<u8>>, step: Step) {
        if before == after {
            return;
        }
        let real = places::real(path);
        match self.0.iter_mut().find(|edit| edit.real == real) {
            Some(earlier) => (earlier.after, earlier.step) = (after, step),
            None => self.0.push(Edit {
                path: path.to_owned(),
                real,
                before,
                after,
                step,
            }),
        }
    }

    /// False if the edits only take files out of the folder.
    pub fn fills(&self, folder: &Path) -> bool {
        let mut inside = self
            .0
            .iter()
            .filter(|edit| edit.path.starts_with(folder))
            .peekable();
        inside.peek().is_none() || inside.any(|edit| edit.after.is_some())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn in_order(mut self) -> Vec<Edit> {
        self.0.sort_by_key(|edit| edit.step);
        self.0
    }
}
