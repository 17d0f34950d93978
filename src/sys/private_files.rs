//! Files that only their owner can read.

use super::{OrLog, make_private_folder, open_owner_only, replace_file};
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Opens a file that only its owner can read, making its folders if needed.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    open_owner_only(path, options).or_else(|error| {
        make_private_folder(path.parent().ok_or(error)?)?;
        open_owner_only(path, options)
    })
}

/// Replaces a private file in one step.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    make_private_folder(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    #[cfg(windows)]
    super::Readers::Owner.restrict(staged.as_file(), staged.path())?;
    staged.write_all(bytes)?;
    let staged = staged.into_temp_path().keep()?;
    let replaced = replace_file(&staged, path);
    if replaced.is_err() {
        std::fs::remove_file(staged).or_log("remove a staged file");
    }
    replaced
}

/// Keeps a folder of ours out of any repository around it, such as one of a user's dotfiles.
pub fn keep_out_of_git(folder: &Path) -> io::Result<()> {
    let rules = folder.join(".gitignore");
    if rules.exists() {
        return Ok(());
    }
    write_private(&rules, b"*\n")
}
