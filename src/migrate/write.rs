//! Applies a plan. Every new content is on disk before the first file is replaced, each in one step.

use super::{Edit, Plan};
use crate::{places, platform};
use anyhow::{Context, Result, ensure};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

/// A file is no longer what the diff showed.
#[derive(Debug)]
pub struct Changed(String);

impl fmt::Display for Changed {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{} changed after the diff was made, so nothing was written; run the command again",
            self.0
        )
    }
}

pub fn apply(plan: &Plan) -> Result<()> {
    let _lock = platform::lock_folder(&plan.project);
    let mut pending = Vec::new();
    for edit in &plan.edits {
        let current = fs::read(&edit.real).ok();
        // Another run may have just done the same.
        if current != edit.after {
            ensure!(
                current == edit.before && places::real(&edit.path) == edit.real,
                Changed(plan.shown(&edit.path))
            );
            pending.push(edit);
        }
    }

    let failed = |edit: &Edit| format!("cannot write {}", plan.shown(&edit.path));
    let mut new_folders = Vec::new();
    let staged = pending
        .iter()
        .try_for_each(|edit| stage(edit, &mut new_folders).with_context(|| failed(edit)));
    let result = staged.and_then(|()| {
        pending
            .iter()
            .try_for_each(|edit| commit(edit, plan).with_context(|| failed(edit)))
    });
    if result.is_err() {
        pending
            .iter()
            .for_each(|edit| drop(fs::remove_file(staging_path(edit))));
        new_folders
            .iter()
            .rev()
            .for_each(|folder| drop(fs::remove_dir(folder)));
    }
    result
}

/// A fixed name, so that the next run clears what a killed one left.
fn staging_path(edit: &Edit) -> PathBuf {
    edit.real.with_added_extension("hookmigrate-tmp")
}

fn stage(edit: &Edit, new_folders: &mut Vec<PathBuf>) -> io::Result<()> {
    let (path, folder) = (
        staging_path(edit),
        edit.real.parent().unwrap_or(Path::new("/")),
    );
    // Replacing a file needs no right to write it, but a read-only file is a wish to be left alone.
    let original = edit
        .before
        .as_ref()
        .map(|_| {
            fs::File::options()
                .append(true)
                .open(&edit.real)?
                .metadata()
        })
        .transpose()?;
    fs::remove_file(&path).ok();
    let Some(bytes) = &edit.after else {
        return Ok(());
    };

    let mut file = if edit.is_private() {
        platform::open_private(&path, fs::File::options().write(true))?
    } else {
        for missing in folder
            .ancestors()
            .take_while(|folder| !folder.is_dir())
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
        {
            fs::create_dir_all(missing)?;
            new_folders.push(missing.to_owned());
        }
        platform::create_like(&path, original.as_ref())?
    };
    file.write_all(bytes)?;
    // Only what replaces the user's own text needs to outlast a power cut.
    if original.is_some() {
        file.sync_data()
    } else {
        Ok(())
    }
}

fn commit(edit: &Edit, plan: &Plan) -> io::Result<()> {
    if edit.after.is_some() {
        return fs::rename(staging_path(edit), &edit.real);
    }
    fs::remove_file(&edit.real)?;
    let folders = edit
        .path
        .ancestors()
        .skip(1)
        .take_while(|folder| !plan.kept_folders.iter().any(|kept| kept == folder));
    folders
        .take_while(|_| !edit.is_private())
        .try_for_each(fs::remove_dir)
        .ok();
    Ok(())
}
