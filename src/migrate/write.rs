//! Applies a plan. Every new content is on disk before the first file is replaced, each in one step.

mod footprint;
mod staging;

use super::{Edit, Plan, Step};
use crate::sys::{self, OrLog, git, paths};
use anyhow::{Context, Result, ensure};
use std::fs::{self, File};
use std::path::PathBuf;
use std::{fmt, io};

/// The named file is no longer what the plan was made from.
#[derive(Debug)]
pub struct Changed(pub String);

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
    let _lock = lock_repository(plan);
    // A host passes over a system file that its user cannot read.
    if plan.scope == crate::claude::Scope::Managed {
        sys::let_all_read_new_files();
    }
    let mut pending = Vec::new();
    for edit in &plan.edits {
        let current = fs::read(&edit.real).ok();
        // Another run may have just done the same.
        if edit.is_done(current.as_deref()) {
            continue;
        }
        ensure!(
            current == edit.before && paths::real(&edit.path) == edit.real,
            Changed(plan.shown(&edit.path))
        );
        pending.push(edit);
    }

    let mut new_folders = Vec::new();
    let result = write_all(&pending, plan, &mut new_folders);
    if result.is_err() {
        for edit in pending {
            staging::clear(&edit.real);
        }
        for folder in new_folders.iter().rev() {
            fs::remove_dir(folder).or_log("remove a new folder");
        }
    }
    result
}

/// The packages of a repository share the files in its root, so they take turns.
fn lock_repository(plan: &Plan) -> Option<File> {
    let folder = git::root_of(&plan.project).unwrap_or(&plan.project);
    // A run holds the home folder's lock while it writes, and would wait for itself.
    if plan.env.is_home(folder) {
        return None;
    }
    sys::lock_folder(folder)
}

fn write_all(edits: &[&Edit], plan: &Plan, new_folders: &mut Vec<PathBuf>) -> Result<()> {
    if edits.iter().any(|edit| edit.step == Step::Remember) {
        sys::keep_out_of_git(&plan.env.data_folder()).context("cannot write the undo record")?;
    }
    for edit in edits {
        staging::stage(edit, new_folders).with_context(|| cannot_write(edit, plan))?;
    }
    for edit in edits {
        commit(edit, plan).with_context(|| cannot_write(edit, plan))?;
    }
    Ok(())
}

fn cannot_write(edit: &Edit, plan: &Plan) -> String {
    format!("cannot write {}", plan.shown(&edit.path))
}

fn commit(edit: &Edit, plan: &Plan) -> io::Result<()> {
    if edit.after.is_some() {
        return staging::put_in_place(edit);
    }
    sys::remove_file(&edit.real)?;
    if edit.is_private() {
        return Ok(());
    }
    for folder in edit.path.ancestors().skip(1) {
        let is_kept = plan.kept_folders.iter().any(|kept| kept == folder);
        if is_kept || fs::remove_dir(folder).is_err() {
            break;
        }
    }
    Ok(())
}
