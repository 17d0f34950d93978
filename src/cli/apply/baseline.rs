//! Notices when another run, or the user, gets in between planning and writing.
//!
//! A plan also rests on files that it does not change, and reads them at different moments. If all
//! are the same under the writer's lock as before planning began, the plan saw them as they are.

use crate::jsonc::read_bytes;
use crate::migrate::{Changed, Plan};
use crate::sys;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(PartialEq)]
enum Stamp {
    Digest(String),
    /// Of a file that is too large or cannot be read.
    Size(u64),
}

impl Stamp {
    /// `None` if there is no such file.
    fn of(file: &Path) -> Option<Self> {
        match read_bytes(file) {
            Ok(bytes) => Some(Self::Digest(sys::digest(bytes?))),
            Err(_) => Some(Self::Size(fs::metadata(file).ok()?.len())),
        }
    }
}

/// The state of those files of a project's footprint that exist.
pub struct Baseline(BTreeMap<PathBuf, Stamp>);

impl Baseline {
    pub fn of(footprint: Vec<PathBuf>) -> Self {
        let mut stamps = BTreeMap::new();
        for file in footprint {
            if let Some(stamp) = Stamp::of(&file) {
                stamps.insert(file, stamp);
            }
        }
        Self(stamps)
    }

    pub fn check(&self, now: &Self, plan: &Plan) -> Result<(), Changed> {
        let mut files = self.0.keys().chain(now.0.keys());
        match files.find(|file| self.0.get(*file) != now.0.get(*file)) {
            Some(file) if !is_done(plan) => Err(Changed(plan.shown(file))),
            _ => Ok(()),
        }
    }
}

/// Another run may have just done the same.
fn is_done(plan: &Plan) -> bool {
    plan.edits
        .iter()
        .all(|edit| edit.is_done(fs::read(&edit.real).ok().as_deref()))
}
