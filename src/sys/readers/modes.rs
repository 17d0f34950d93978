//! Readers by file modes.

use super::Readers;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;

const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;
const READ: u32 = 0o444;
const SEARCH: u32 = 0o111;

impl Readers {
    /// Who may read `file`, among those who can reach `other`. Both are real paths.
    /// A folder above both keeps the same people from both, so it does not count.
    pub fn of(file: &Path, other: &Path) -> Self {
        let mut readers = Self::with_right(file, READ);
        for folder in file.ancestors().skip(1) {
            if other.starts_with(folder) {
                break;
            }
            readers = readers.and(Self::with_right(folder, SEARCH));
        }
        readers
    }

    fn with_right(path: &Path, right: u32) -> Self {
        let Ok(metadata) = fs::metadata(path) else {
            return Self::Owner;
        };
        let (mode, group) = (metadata.mode(), metadata.gid());
        if mode & right & GROUP == 0 {
            Self::Owner
        } else if mode & right & OTHERS == 0 {
            Self::Group(group)
        } else {
            Self::Everyone
        }
    }

    /// Whether the file at `path` lets anyone else read it.
    pub fn are_exceeded_by(self, path: &Path) -> bool {
        self != Self::Everyone
            && fs::metadata(path).is_ok_and(|metadata| self.narrowed_mode(&metadata).is_some())
    }

    /// Takes the file away from everyone else.
    pub fn restrict(self, file: &File, _path: &Path) -> io::Result<()> {
        if self != Self::Everyone
            && let Some(mode) = self.narrowed_mode(&file.metadata()?)
        {
            file.set_permissions(fs::Permissions::from_mode(mode))?;
        }
        Ok(())
    }

    /// `None` if the mode is narrow enough.
    fn narrowed_mode(self, metadata: &Metadata) -> Option<u32> {
        let (mode, group) = (metadata.mode(), metadata.gid());
        let forbidden = match self {
            Self::Everyone => 0,
            Self::Group(allowed) if allowed == group => OTHERS,
            Self::Group(_) | Self::Owner => GROUP | OTHERS,
        };
        (mode & forbidden & READ != 0).then_some(mode & !forbidden)
    }
}
