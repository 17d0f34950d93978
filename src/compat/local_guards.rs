//! Which tools the user's local files guarded at the last migration. A file that later breaks can
//! no longer tell.

use super::ToolList;
use crate::env::Env;
use crate::jsonc::Document;
use crate::sys;
use crate::tables::HostTable;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// By host.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct LocalGuards(BTreeMap<String, ToolList>);

impl LocalGuards {
    pub fn path(env: &Env, project: &Path) -> PathBuf {
        let name = sys::digest_path(project) + ".json";
        env.data_folder().join("guards").join(name)
    }

    pub fn read(env: &Env, project: &Path) -> Self {
        serde_json::from_value(Document::value_of(&Self::path(env, project))).unwrap_or_default()
    }

    pub fn on(&self, host: &HostTable) -> ToolList {
        self.0.get(host.id).cloned().unwrap_or_default()
    }

    pub fn set(&mut self, host: &HostTable, tools: ToolList) {
        if tools.is_empty() {
            self.0.remove(host.id);
        } else {
            self.0.insert(host.id.to_owned(), tools);
        }
    }

    /// `None` when there is nothing to remember.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        if self.0.is_empty() {
            return None;
        }
        serde_json::to_vec(self).ok()
    }
}
