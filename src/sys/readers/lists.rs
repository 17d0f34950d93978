//! Readers by access control lists. A folder keeps nobody from a file in it, and there is no group.

use super::Readers;
use crate::sys::windows::access;
use std::fs::File;
use std::io;
use std::path::Path;

impl Readers {
    /// Who may read `file`, among those who can read `other`, or could once it is made.
    pub fn of(file: &Path, other: &Path) -> Self {
        let nearest = other.ancestors().find(|path| path.exists());
        match (access::of(file), access::of(nearest.unwrap_or(other))) {
            (Ok(file), Ok(other)) if file.admits_all_of(&other) => Self::Everyone,
            _ => Self::Owner,
        }
    }

    /// Whether the file at `path` lets anyone else read it.
    pub fn are_exceeded_by(self, path: &Path) -> bool {
        self != Self::Everyone && access::of(path).is_ok_and(|access| !access.is_private())
    }

    /// Takes the file away from everyone else.
    pub fn restrict(self, _file: &File, path: &Path) -> io::Result<()> {
        if self == Self::Everyone || access::of(path)?.is_private() {
            return Ok(());
        }
        access::keep_to_owner(path)
    }
}
