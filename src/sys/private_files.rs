//! Files that only their owner can read.

use super::{make_private_folder, owner_only};
use std::fs::{File, OpenOptions};
use std::io::{self, Write};
use std::path::Path;

/// Opens a file that only its owner can read, making its folders if needed.
pub fn open_private(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let options = owner_only(options.create(true));
    options.open(path).or_else(|error| {
        make_private_folder(path.parent().ok_or(error)?)?;
        options.open(path)
    })
}

/// Replaces a private file in one step.
pub fn write_private(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::InvalidInput)?;
    make_private_folder(folder)?;
    let mut staged = tempfile::NamedTempFile::new_in(folder)?;
    staged.write_all(bytes)?;
    staged
        .persist(path)
        .map(drop)
        .map_err(|failure| failure.error)
}

/// Keeps a folder of ours out of any repository around it, such as one of a user's dotfiles.
pub fn keep_out_of_git(folder: &Path) -> io::Result<()> {
    let rules = folder.join(".gitignore");
    if rules.exists() {
        return Ok(());
    }
    write_private(&rules, b"*\n")
}
