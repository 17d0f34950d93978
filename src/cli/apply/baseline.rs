//! Notices when another run, or the user, gets in between planning and writing.
//!
//! A plan also rests on files that it does not change, and reads them at different moments. If all
//! are the same under the writer's lock as before planning began, the plan saw them as they are.

use crate::claude::Scope;
use crate::env::Env;
use crate::jsonc::read_bytes;
use crate::migrate::{Changed, Plan};
use crate::sys;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    /// `None` for a file that is too large or cannot be read.
    digest: Option<String>,
}

/// The state of those files of a project's footprint that exist.
pub struct Baseline(BTreeMap<PathBuf, Stamp>);

impl Baseline {
    pub fn of(env: &Env, project: &Path, scope: Scope) -> Self {
        let mut stamps = BTreeMap::new();
        for file in Plan::footprint(env, project, scope) {
            if let Ok(metadata) = fs::metadata(&file) {
                let stamp = Stamp {
                    size: metadata.len(),
                    digest: read_bytes(&file).unwrap_or_default().map(sys::digest),
                };
                stamps.insert(file, stamp);
            }
        }
        Self(stamps)
    }

    pub fn check(&self, plan: &Plan) -> Result<(), Changed> {
        let now = Self::of(&plan.env, &plan.project, plan.scope);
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
