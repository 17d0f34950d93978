//! Hooks and rules that the user chose to leave out, remembered as hashes.

use crate::claude::permissions::LoadedRule;
use crate::claude::{Hook, Origin, Scope};
use crate::env::Env;
use crate::jsonc::{Document, Unreadable};
use crate::sys;
use crate::tables::{CLAUDE, HostTable};
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;

/// `.claude/hookmigrate.json`, or its personal twin in the user's data folder.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ProjectConfig {
    version: u32,
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skip: BTreeSet<String>,
    /// Findings of `doctor`, as `RULE`, `RULE@FILE` or `RULE@FILE:LINE`.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub silence: Vec<String>,
}

impl Default for ProjectConfig {
    fn default() -> Self {
        Self {
            version: VERSION,
            skip: BTreeSet::new(),
            silence: Vec::new(),
        }
    }
}

impl ProjectConfig {
    pub fn shared_path(project: &Path) -> PathBuf {
        project.join(CLAUDE.files.folder).join("hookmigrate.json")
    }

    pub fn personal_path(env: &Env, project: &Path, scope: Scope) -> PathBuf {
        let name = if scope == Scope::User {
            "user".into()
        } else {
            sys::digest_path(project)
        };
        env.data_folder().join("skips").join(name + ".json")
    }

    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        let Some(document) = Document::read(path)?.filter(|document| !document.root.is_null())
        else {
            return Ok(Self::default());
        };
        let config: Self = serde_json::from_value(document.root)
            // Serde's message would quote the value.
            .map_err(|_| Unreadable::new(path, 1, "not a list of skips in hookmigrate's format"))?;
        if config.version > VERSION {
            Err(Unreadable::new(
                path,
                1,
                "written by a later hookmigrate; upgrade it",
            ))
        } else {
            Ok(config)
        }
    }

    /// `None` when there is nothing to remember.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        if *self == Self::default() {
            return None;
        }
        Some(format!("{:#}\n", serde_json::json!(self)).into_bytes())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Skips {
    pub shared: ProjectConfig,
    pub personal: ProjectConfig,
}

impl Skips {
    pub fn read(env: &Env, project: &Path, scope: Scope) -> Result<Self, Unreadable> {
        if scope == Scope::Managed {
            return Ok(Self::default());
        }
        let personal = ProjectConfig::read(&ProjectConfig::personal_path(env, project, scope))?;
        let shared = match scope {
            Scope::Project => ProjectConfig::read(&ProjectConfig::shared_path(project))?,
            Scope::User | Scope::Managed => ProjectConfig::default(),
        };
        Ok(Self { shared, personal })
    }

    pub fn has(&self, hook: &Hook, host: &HostTable) -> bool {
        // A user must not be able to opt out of a policy.
        if hook.origin == Origin::Managed {
            return false;
        }
        self.has_id(&hook.id, host)
    }

    /// A managed rule is not the user's to leave out.
    pub fn has_rule(&self, rule: &LoadedRule, host: &HostTable) -> bool {
        rule.scope.is_some() && self.has_id(&rule.id, host)
    }

    fn has_id(&self, id: &str, host: &HostTable) -> bool {
        [&self.shared, &self.personal]
            .iter()
            .any(|config| !config.skip.is_empty() && config.skip.contains(&key(id, host)))
    }

    pub fn set(&mut self, hook: &Hook, host: &HostTable, is_skipped: bool) {
        self.set_key(key(&hook.id, host), hook.origin, is_skipped);
    }

    pub fn set_rule(&mut self, rule: &LoadedRule, host: &HostTable, is_skipped: bool) {
        self.set_key(key(&rule.id, host), rule.origin, is_skipped);
    }

    fn set_key(&mut self, key: String, origin: Origin, is_skipped: bool) {
        self.shared.skip.remove(&key);
        self.personal.skip.remove(&key);
        let config = if origin == Origin::Shared {
            &mut self.shared
        } else {
            &mut self.personal
        };
        if is_skipped && origin != Origin::Managed {
            config.skip.insert(key);
        }
    }

    pub fn forget(&mut self, host: &HostTable) {
        for config in [&mut self.shared, &mut self.personal] {
            config
                .skip
                .retain(|key| key.split(':').next() != Some(host.id));
        }
    }
}

fn key(id: &str, host: &HostTable) -> String {
    format!("{}:{id}", host.id)
}
