//! Who may read a file, as far as file modes tell.

use std::fs::{self, File, Metadata};
use std::io;
use std::path::Path;

const GROUP: u32 = 0o070;
const OTHERS: u32 = 0o007;
const READ: u32 = 0o444;
const SEARCH: u32 = 0o111;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Readers {
    Everyone,
    /// The owner, and the group with this id.
    Group(u32),
    Owner,
}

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
        let Some((mode, group)) = mode_and_group(&metadata) else {
            return Self::Everyone;
        };
        if mode & right & GROUP == 0 {
            Self::Owner
        } else if mode & right & OTHERS == 0 {
            Self::Group(group)
        } else {
            Self::Everyone
        }
    }

    /// Those who are among both.
    pub fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Everyone, narrower) | (narrower, Self::Everyone) => narrower,
            _ if self == other => self,
            _ => Self::Owner,
        }
    }

    /// Whether the file at `path` lets anyone else read it.
    pub fn are_exceeded_by(self, path: &Path) -> bool {
        self != Self::Everyone
            && fs::metadata(path).is_ok_and(|metadata| self.narrowed_mode(&metadata).is_some())
    }

    /// Takes the file away from everyone else.
    pub fn restrict(self, file: &File) -> io::Result<()> {
        if self != Self::Everyone
            && let Some(mode) = self.narrowed_mode(&file.metadata()?)
        {
            set_mode(file, mode)?;
        }
        Ok(())
    }

    /// `None` if the mode is narrow enough.
    fn narrowed_mode(self, metadata: &Metadata) -> Option<u32> {
        let (mode, group) = mode_and_group(metadata)?;
        let forbidden = match self {
            Self::Everyone => 0,
            Self::Group(allowed) if allowed == group => OTHERS,
            Self::Group(_) | Self::Owner => GROUP | OTHERS,
        };
        (mode & forbidden & READ != 0).then_some(mode & !forbidden)
    }
}

#[cfg(unix)]
#[allow(clippy::unnecessary_wraps, reason = "Windows has no modes")]
fn mode_and_group(metadata: &Metadata) -> Option<(u32, u32)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.mode(), metadata.gid()))
}

#[cfg(unix)]
fn set_mode(file: &File, mode: u32) -> io::Result<()> {
    use std::os::unix::fs::PermissionsExt;
    file.set_permissions(fs::Permissions::from_mode(mode))
}

#[cfg(not(unix))]
fn mode_and_group(_metadata: &Metadata) -> Option<(u32, u32)> {
    None
}

#[cfg(not(unix))]
fn set_mode(_file: &File, _mode: u32) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}
