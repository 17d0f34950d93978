//! The hooks and settings of a project to which the user has agreed. A host that reviews its own
//! hooks trusts our entry once, and its model can write Claude's files. Without this record, that
//! entry would start whatever the model put there.

use super::Skips;
use crate::claude::{LoadedHook, Origin, Plugin, Scope, Settings, hooks_in};
use crate::env::Env;
use crate::json::{Fields, Object};
use crate::jsonc::{Document, Span};
use crate::sys::{self, OrLog, git};
use crate::tables::HostTable;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

const VERSION: u32 = 1;
pub const DISABLE_ALL: &str = "disableAllHooks";
/// Besides `hooks`, the keys that decide which programs start, or what they are given.
pub const AGREED_KEYS: [&str; 6] = [
    "env",
    DISABLE_ALL,
    "enabledPlugins",
    "extraKnownMarketplaces",
    "allowedHttpHookUrls",
    "httpHookAllowedEnvVars",
];

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Agreement {
    version: u32,
    pub hooks: Vec<AgreedHook>,
    /// What the project's files have under `AGREED_KEYS`, from the weakest file to the strongest.
    pub settings: Vec<Object>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct AgreedHook {
    pub event: String,
    pub matcher: String,
    pub handler: Value,
    /// Relative to the project, if it is inside.
    pub file: PathBuf,
    pub line: usize,
    origin: Origin,
    plugin: Option<Plugin>,
}

#[derive(Debug)]
pub enum Change<'a> {
    /// A changed hook is both added and removed.
    Added(&'a AgreedHook),
    Removed(&'a AgreedHook),
    /// Its name, such as `env.PATH`. The value may be a secret.
    Setting(String),
}

impl Agreement {
    /// What the project has now.
    pub fn of(settings: &Settings, skips: &Skips, host: &HostTable) -> Self {
        let mut agreement = Self {
            version: VERSION,
            ..Self::default()
        };
        for layer in &settings.of_project {
            let mut kept = Object::new();
            for key in AGREED_KEYS {
                if let Some(value) = layer.document.root.get(key) {
                    kept.insert(key.to_owned(), value.clone());
                }
            }
            if !kept.is_empty() {
                agreement.settings.push(kept);
            }
        }
        if agreement.disables_hooks() {
            return agreement;
        }
        for loaded in settings.hooks(Scope::Project).0 {
            if loaded.dead_reason.is_none() && !skips.has(&loaded.hook, host) {
                let hook = AgreedHook::of(loaded, &settings.project);
                agreement.hooks.push(hook);
            }
        }
        agreement
    }

    pub fn path(env: &Env, project: &Path, host: &HostTable) -> PathBuf {
        let name = format!("{}-{}.json", host.id, sys::digest_path(project));
        env.data_folder().join("agreed").join(name)
    }

    /// A linked worktree starts from what was agreed in the main checkout. With no record that can
    /// be read, nothing is agreed.
    pub fn stored(env: &Env, project: &Path, host: &HostTable) -> Self {
        let mut path = Self::path(env, project, host);
        if !path.exists() {
            path = Self::path(env, &git::in_main_checkout(project), host);
        }
        let Ok(bytes) = std::fs::read(path) else {
            return Self::default();
        };
        // The parser's own message may quote a secret.
        let read = serde_json::from_slice::<Self>(&bytes).map_err(|_| "it is damaged");
        match read.or_log("read the agreed settings") {
            Some(agreement) if agreement.version == VERSION => agreement,
            _ => Self::default(),
        }
    }

    pub fn bytes(&self) -> serde_json::Result<Vec<u8>> {
        serde_json::to_vec_pretty(self)
    }

    pub fn disables_hooks(&self) -> bool {
        let mut strongest_first = self.settings.iter().rev();
        strongest_first.find_map(|layer| layer.field(DISABLE_ALL).as_bool()) == Some(true)
    }

    /// What `now` has that was not agreed, and what it lacks. Moving a hook changes nothing.
    pub fn changes<'a>(&'a self, now: &'a Self) -> Vec<Change<'a>> {
        let mut changes = Vec::new();
        changes.extend(now.hooks_beyond(self).map(Change::Added));
        changes.extend(self.hooks_beyond(now).map(Change::Removed));
        let (before, after) = (self.values(), now.values());
        for name in before.keys().chain(after.keys()).collect::<BTreeSet<_>>() {
            if before.get(name) != after.get(name) {
                changes.push(Change::Setting(name.clone()));
            }
        }
        changes
    }

    fn hooks_beyond(&self, other: &Self) -> impl Iterator<Item = &AgreedHook> + use<'_> {
        let known: HashSet<_> = other.hooks.iter().map(AgreedHook::identity).collect();
        let hooks = self.hooks.iter();
        hooks.filter(move |hook| !known.contains(&hook.identity()))
    }

    /// Each setting's values, from the weakest file to the strongest.
    fn values(&self) -> BTreeMap<String, Vec<&Value>> {
        let mut values = BTreeMap::<_, Vec<_>>::new();
        for (key, value) in self.settings.iter().flatten() {
            let Some(fields) = value.as_object() else {
                values.entry(key.clone()).or_default().push(value);
                continue;
            };
            for (name, field) in fields {
                let name = format!("{key}.{name}");
                values.entry(name).or_default().push(field);
            }
        }
        values
    }
}

impl AgreedHook {
    fn of(loaded: LoadedHook, project: &Path) -> Self {
        let LoadedHook { hook, raw, .. } = loaded;
        let file = &hook.span.file;
        Self {
            event: hook.event_name,
            matcher: hook.matcher,
            handler: raw.handler,
            file: file.strip_prefix(project).unwrap_or(file).to_owned(),
            line: hook.span.line,
            origin: hook.origin,
            plugin: hook.plugin,
        }
    }

    /// A plugin's folder is left out: a new one holds new scripts, which no review covers.
    fn identity(&self) -> String {
        let plugin = self.plugin.as_ref().map(|plugin| &plugin.id);
        let mut identity = json!([self.event, self.matcher, self.handler, plugin]);
        identity.sort_all_objects();
        identity.to_string()
    }

    /// The hook in its old place, with this handler.
    pub fn load_with(&self, handler: &Value, project: &Path) -> Option<LoadedHook> {
        let file = project.join(&self.file);
        let group = json!({ "matcher": self.matcher, "hooks": [handler] });
        let text = json!({ "hooks": { &self.event: [group] } }).to_string();
        let document = Document::parse(&file, text.into_bytes()).or_log("load an agreed hook")?;
        let mut loaded = hooks_in(&document, self.origin, self.plugin.as_ref()).pop()?;
        loaded.hook.span = Span::at(&file, self.line);
        Some(loaded)
    }
}
