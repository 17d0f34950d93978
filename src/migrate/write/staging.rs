//! New contents wait beside their files, so that a rename can put each in place.
//!
//! No process can clean up after `SIGKILL`. So whatever holds the user's text waits in a private
//! folder that git ignores from before the first byte is written.

use crate::migrate::Edit;
use crate::sys;
use std::fs::{self, File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// A fixed name, so that the next run finds what a killed one left.
pub const EXTENSION: &str = "hookmigrate-tmp";
const CONTENT: &str = "content";
const IGNORE_FILE: &str = ".gitignore";

/// The staged file itself, or the folder around it.
pub fn place_for(file: &Path) -> PathBuf {
    file.with_added_extension(EXTENSION)
}

fn staged_file(edit: &Edit) -> PathBuf {
    let place = place_for(&edit.real);
    if edit.holds_users_text() {
        place.join(CONTENT)
    } else {
        place
    }
}

/// Adds the folders that it has to make to `new_folders`.
pub fn stage(edit: &Edit, new_folders: &mut Vec<PathBuf>) -> io::Result<()> {
    let original = writable_original(edit)?;
    clear(&edit.real);
    let Some(bytes) = &edit.after else {
        return Ok(());
    };
    if !edit.is_private() {
        make_folders_above(&edit.real, new_folders)?;
    }
    if edit.holds_users_text() {
        let folder = place_for(&edit.real);
        sys::make_private_folder(&folder)?;
        File::create_new(folder.join(IGNORE_FILE))?.write_all(b"*\n")?;
    }

    let path = staged_file(edit);
    let mut file = if edit.is_private() {
        sys::open_private(&path, File::options().write(true))?
    } else {
        sys::create_like(&path, &edit.real, original.as_ref())?
    };
    edit.readers.restrict(&file, &path)?;
    file.write_all(bytes)?;
    // Only what replaces the user's own text needs to outlast a power cut.
    if original.is_some() {
        file.sync_data()?;
    }
    Ok(())
}

/// Replacing a file needs no right to write it, but a read-only file is a wish to be left alone.
fn writable_original(edit: &Edit) -> io::Result<Option<Metadata>> {
    if edit.before.is_none() {
        return Ok(None);
    }
    let file = File::options().append(true).open(&edit.real)?;
    file.metadata().map(Some)
}

fn make_folders_above(file: &Path, new_folders: &mut Vec<PathBuf>) -> io::Result<()> {
    let missing: Vec<_> = file
        .ancestors()
        .skip(1)
        .take_while(|folder| !folder.is_dir())
        .collect();
    for folder in missing.into_iter().rev() {
        fs::create_dir_all(folder)?;
        new_folders.push(folder.to_owned());
    }
    Ok(())
}

pub fn put_in_place(edit: &Edit) -> io::Result<()> {
    sys::replace_file(&staged_file(edit), &edit.real)?;
    clear(&edit.real);
    Ok(())
}

/// Removes whatever is staged for `file`.
pub fn clear(file: &Path) {
    let place = place_for(file);
    let Ok(metadata) = place.symlink_metadata() else {
        return;
    };
    if metadata.is_dir() {
        // The content goes first, so that it is never there without the ignore file.
        fs::remove_file(place.join(CONTENT)).ok();
        fs::remove_file(place.join(IGNORE_FILE)).ok();
        fs::remove_dir(place).ok();
    } else {
        fs::remove_file(place).ok();
    }
}
