//! Finds the plugins that are on, as Claude Code does.

mod contents;
mod marketplaces;
mod parts;
mod skills;

pub use parts::{PluginParts, plugin_parts};

use super::settings::{Settings, variables};
use super::{Layer, LoadedHook, Origin, Plugin, Scope, ToolCall, front_matter, hooks_in};
use crate::env::Env;
use crate::json::{Fields, LazyObject};
use crate::jsonc::{Document, Unreadable};
use crate::sys::{paths, shell};
use crate::tables::{CLAUDE, Reason, claude as gaps};
use contents::Contents;
use marketplaces::Marketplaces;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::{Path, PathBuf};

const SWITCHES: &str = "enabledPlugins";

/// An MCP server that a plugin brings.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct PluginServer {
    /// As the plugin has it: `notes`.
    pub name: String,
    /// As Claude Code's tool names have it: `plugin_guard_notes`.
    pub claude_name: String,
}

impl PluginServer {
    /// The hosts know the server by its own name, so a call to it also gets Claude Code's.
    pub fn add_view(&self, views: &mut Vec<ToolCall>) {
        let Some(call) = views.last() else { return };
        if call.mcp_server.as_ref() != Some(&self.name) {
            return;
        }
        let prefix = ToolCall::of_mcp(&self.name, "", LazyObject::new()).name;
        if let Some(tool) = call.name.strip_prefix(&prefix) {
            let view = ToolCall::of_mcp(&self.claude_name, tool, call.input.clone());
            views.insert(0, view);
        }
    }
}

/// Why a plugin that is on runs no hooks.
enum Unusable {
    NotInstalled,
    NotInMarketplace,
    /// Its marketplace entry claims to be its whole manifest, but it has another.
    Conflicting,
    Unreadable(Unreadable),
}

impl From<Unreadable> for Unusable {
    fn from(error: Unreadable) -> Self {
        Self::Unreadable(error)
    }
}

impl fmt::Display for Unusable {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::NotInstalled => write!(formatter, "not installed"),
            Self::NotInMarketplace => write!(formatter, "not found in their marketplace's folder"),
            Self::Conflicting => write!(formatter, "in conflict with their marketplace entry"),
            Self::Unreadable(error) => write!(formatter, "unreadable ({error})"),
        }
    }
}

/// A plugin that is on, whether or not it can be loaded.
struct Candidate {
    id: String,
    enabled_in: Option<PathBuf>,
    contents: Result<Contents, Unusable>,
}

/// A plugin that is on and can be loaded.
pub(super) struct Enabled {
    pub plugin: Plugin,
    pub origin: Origin,
    /// The files of its hooks.
    pub documents: Vec<Document>,
}

impl Enabled {
    pub fn hooks(&self) -> impl Iterator<Item = LoadedHook> {
        let documents = self.documents.iter();
        documents.flat_map(|document| hooks_in(document, self.origin, Some(&self.plugin)))
    }

    pub fn front_matter_hooks(&self) -> Vec<LoadedHook> {
        front_matter::hooks_under(&self.plugin.root, self.origin, Some(&self.plugin))
    }
}

/// A scope's plugins, and what is wrong with those that cannot be loaded.
pub(super) fn enabled(settings: &Settings, scope: Scope) -> (Vec<Enabled>, Vec<Reason>) {
    let (mut plugins, mut problems) = (Vec::new(), Vec::new());
    let mut unusable = BTreeMap::<_, Vec<_>>::new();
    let mut candidates = switched_on(settings, settings.layers_of(scope).iter());
    candidates.extend(skills::plugins(settings, scope));
    for Candidate {
        id,
        enabled_in,
        contents,
    } in candidates
    {
        let origin = enabling_origin(settings, scope, &id);
        let place = enabled_in.clone().or(skills::folder(settings, scope));
        let file = paths::shown(&settings.env, &place.unwrap_or_default(), &settings.project);
        match contents.and_then(|contents| Ok((contents.hooks()?, contents.root))) {
            Ok((_, root)) if settings.is_bare && !settings.is_in_repository(&root) => {}
            Ok((documents, root)) => plugins.push(Enabled {
                origin: origin.unwrap_or_else(|| settings.origin_of_file(&root, scope)),
                documents,
                plugin: Plugin {
                    options: options(settings, &id),
                    id,
                    root,
                    enabled_in,
                },
            }),
            Err(Unusable::NotInstalled) if origin == Some(Origin::Shared) => {
                problems.push(not_installed(&id, &file, " --scope project"));
            }
            Err(Unusable::NotInstalled) if origin == Some(Origin::Managed) => {
                problems.push(not_installed(&id, &file, ""));
            }
            Err(cause) => {
                let ids = unusable.entry((file, cause.to_string())).or_default();
                ids.push(id);
            }
        }
    }
    problems.extend(unusable.iter().map(|((file, cause), ids)| {
        gaps::PLUGIN_MISSING.reason(&[("names", &ids.join(", ")), ("file", file), ("cause", cause)])
    }));
    (plugins, problems)
}

/// The shared file comes first, so what it enables is the team's even if a local file agrees.
fn enabling_origin(settings: &Settings, scope: Scope, id: &str) -> Option<Origin> {
    let mut layers = settings.layers_of(scope).iter();
    let layer = layers.find(|layer| layer.document.root[SWITCHES][id] == true)?;
    Some(layer.origin)
}

fn not_installed(id: &str, file: &str, flag: &str) -> Reason {
    let is_plain = sanitized(id, "") == id.replace(['@', '.'], "");
    let word = if is_plain {
        id.to_owned()
    } else {
        shell::quote(id)
    };
    gaps::REQUIRED_PLUGIN_MISSING.reason(&[("id", &word), ("file", file), ("flag", flag)])
}

fn all_candidates(settings: &Settings) -> Vec<Candidate> {
    let mut candidates = switched_on(settings, settings.layers());
    candidates.extend(skills::plugins(settings, Scope::User));
    candidates.extend(skills::plugins(settings, Scope::Project));
    candidates
}

/// The MCP servers of the plugins that any layer turns on.
pub fn plugin_servers(settings: &Settings) -> Vec<PluginServer> {
    let servers: BTreeSet<_> = all_candidates(settings)
        .into_iter()
        .filter_map(|candidate| candidate.contents.ok())
        .flat_map(|contents| contents.servers())
        .collect();
    servers.into_iter().collect()
}

/// The folder that a marketplace's plugin is in now.
pub fn install_path(env: &Env, id: &str, project: &Path) -> Option<PathBuf> {
    let contents = Marketplaces::registered(env, project).find(id).ok()?;
    Some(contents.root)
}

/// The marketplaces' plugins that one of `layers` turns on, and no stronger layer turns off.
fn switched_on<'a>(settings: &Settings, layers: impl Iterator<Item = &'a Layer>) -> Vec<Candidate> {
    let mut files = BTreeMap::new();
    for layer in layers {
        for (id, value) in layer.document.root.entries(SWITCHES) {
            // A list of versions is valid, but leaves the plugin off.
            let is_on = value == true && switch(settings, id) == Some(value);
            if is_on && !skills::is_id(id) {
                files.entry(id).or_insert(&layer.document.path);
            }
        }
    }
    if files.is_empty() {
        return Vec::new();
    }
    let marketplaces = Marketplaces::of(settings);
    let candidates = files.into_iter().map(|(id, file)| Candidate {
        id: id.clone(),
        enabled_in: Some(file.clone()),
        contents: marketplaces.find(id),
    });
    candidates.collect()
}

/// What the strongest layer that names a plugin says of it.
fn switch<'a>(settings: &'a Settings, id: &str) -> Option<&'a Value> {
    let mut strongest_first = settings.layers().rev();
    strongest_first.find_map(|layer| layer.document.root[SWITCHES].get(id))
}

/// Options reach commands, so a project's settings may not set them.
fn options(settings: &Settings, id: &str) -> BTreeMap<String, String> {
    let trusted = settings.user.iter().chain(&settings.managed.layers);
    trusted
        .flat_map(|layer| variables(&layer.document.root["pluginConfigs"][id]["options"]))
        .collect()
}

fn one_or_many(value: &Value) -> &[Value] {
    match value {
        Value::Array(items) => items,
        other => std::slice::from_ref(other),
    }
}

/// Puts `filler` in place of each character that Claude Code does not allow in a name.
fn sanitized(name: &str, filler: &str) -> String {
    name.replace(
        |letter: char| !letter.is_ascii_alphanumeric() && !"_-".contains(letter),
        filler,
    )
}

impl Plugin {
    pub fn data_folder(&self, env: &Env) -> PathBuf {
        env.claude_home()
            .join(CLAUDE.files.plugin_data)
            .join(sanitized(&self.id, "-"))
    }
}
