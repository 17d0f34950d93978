//! `apply_patch`, which adds, changes, moves and deletes several files in one call.

use super::{Views, paths};
use crate::host::patch::Patch;
use crate::json::{Fields, LazyObject};
use anyhow::Result;
use std::path::Path;

pub const TOOL: &str = "apply_patch";

/// This tool does not repair paths.
pub fn actions(input: &LazyObject, cwd: &Path) -> Result<Vec<Views>> {
    let patch = Patch::parse(input.text("patch"))?;
    let actions = patch.actions(|typed| paths::resolve(cwd, typed))?;
    Ok(actions.into_iter().map(|action| action.views).collect())
}
