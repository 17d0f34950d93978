//! What hosts share in keeping denied files out of a search.

use crate::claude::ToolCall;
use crate::claude::permissions::{IgnoredFiles, PathRules};
use crate::json::Fields;
use crate::sys::paths::absolute;
use anyhow::{Result, anyhow};
use std::path::{Path, PathBuf};

pub fn folder_of(search: &ToolCall, cwd: &Path) -> PathBuf {
    absolute(cwd, search.input.text("path"))
}

/// # Errors
/// The folder is too large to walk.
pub fn denied_below(
    folder: &Path,
    denied: &PathRules,
    ignored: IgnoredFiles,
) -> Result<Vec<PathBuf>> {
    denied
        .covered_below(folder, ignored)
        .map_err(|error| too_many_files(error.limit))
}

pub fn too_many_files(limit: usize) -> anyhow::Error {
    anyhow!("it covers more than the limit of {limit} files, so search a smaller folder")
}
