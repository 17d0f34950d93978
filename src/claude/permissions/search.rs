//! The denied files that a search of a wider folder would meet.

use super::PathRules;
use crate::sys::paths;
use ignore::WalkBuilder;
use std::path::{Path, PathBuf};

pub const MAX_WALKED: usize = 200_000;

/// Whether the host's search looks at files that `.gitignore` names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IgnoredFiles {
    Searched,
    Skipped,
}

/// The folder holds too much to walk, so the search has to be narrower.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooManyFiles {
    pub limit: usize,
}

impl PathRules<'_> {
    /// The covered files and folders below an absolute folder, sorted. A folder stands for all in it.
    /// A symlink is judged by its target too, but not entered.
    ///
    /// # Errors
    /// The walk met too many files.
    pub fn covered_below(
        &self,
        folder: &Path,
        ignored: IgnoredFiles,
    ) -> Result<Vec<PathBuf>, TooManyFiles> {
        let mut covered: Vec<PathBuf> = Vec::new();
        if self.first_rule().is_none() {
            return Ok(covered);
        }
        let real_folder = paths::real(folder);
        let walk = WalkBuilder::new(folder)
            .standard_filters(false)
            .parents(ignored == IgnoredFiles::Skipped)
            .git_ignore(ignored == IgnoredFiles::Skipped)
            .build();
        for (count, entry) in walk.flatten().skip(1).enumerate() {
            if count == MAX_WALKED {
                return Err(TooManyFiles { limit: MAX_WALKED });
            }
            let path = entry.path();
            if covered.last().is_some_and(|last| path.starts_with(last)) {
                continue;
            }
            let rule = if entry.path_is_symlink() || real_folder != folder {
                self.rule_for(path)
            } else {
                self.rule_for_name(path)
            };
            if rule.is_some() {
                covered.push(entry.into_path());
            }
        }
        covered.sort();
        Ok(covered)
    }
}
