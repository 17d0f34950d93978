//! Views of plans, findings and logs: for a terminal, as a patch, as JSON and as SARIF.

pub mod batch;
pub mod diff;
mod excerpt;
pub mod findings;
pub mod json;
pub mod log;
mod mask;
pub mod patch;
pub mod plan;
pub mod sarif;
pub mod simulation;
pub mod support;
pub mod text;

use crate::jsonc::Span;
use crate::migrate::Plan;
use crate::places;
use crate::sys::git;
use std::path::{Path, PathBuf};

/// A file's name for people who stand in `base`.
pub fn name_from(base: &Path, path: &Path) -> String {
    match above(path, base) {
        Some(relative) => relative.display().to_string(),
        None => places::shown(path, base),
    }
}

/// The way up from `base` to a path that is outside it but in its repository.
fn above(path: &Path, base: &Path) -> Option<PathBuf> {
    if path.starts_with(base) {
        return None;
    }
    let root = git::root_of(base)?;
    if places::is_home(root) || !path.starts_with(root) {
        return None;
    }
    let mut way_up = PathBuf::new();
    for folder in base.ancestors() {
        if let Ok(rest) = path.strip_prefix(folder) {
            return Some(way_up.join(rest));
        }
        way_up.push("..");
    }
    None
}

/// One project of a run.
pub struct Project {
    pub path: PathBuf,
    pub plan: Option<Plan>,
    pub error: Option<Failure>,
    pub is_applied: bool,
}

pub struct Failure {
    pub message: String,
    pub span: Option<Span>,
}

impl Project {
    pub fn has_changes(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| plan.changes().next().is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::name_from;

    #[test]
    fn a_file_in_the_root_is_named_by_the_way_up_from_a_package() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        std::fs::create_dir(root.path().join(".git"))?;
        let package = root.path().join("packages/web");
        assert_eq!(name_from(&package, &root.path().join("a/b")), "../../a/b");
        assert_eq!(name_from(&package, &package.join("a/b")), "a/b");
        Ok(())
    }
}
