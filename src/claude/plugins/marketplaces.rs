//! Finds the folder of a marketplace's plugin: in place, or where Claude Code installed it.

use super::contents::{Contents, Manifest};
use super::{Unusable, one_or_many};
use crate::claude::Settings;
use crate::env::Env;
use crate::json::Fields;
use crate::jsonc::Document;
use crate::sys::{git, paths};
use crate::tables::CLAUDE;
use indexmap::IndexMap;
use serde_json::Value;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

pub struct Marketplaces<'a> {
    project: &'a Path,
    by_name: BTreeMap<String, Marketplace>,
    /// Claude Code's record of the copies that it made.
    installed: Value,
}

struct Marketplace {
    root: PathBuf,
    /// Its source is a folder or file on this machine, so its own plugins are read in place.
    is_local: bool,
    catalog: OnceCell<Value>,
    /// Where the catalog first lists each plugin.
    positions: OnceCell<BTreeMap<String, usize>>,
}

impl<'a> Marketplaces<'a> {
    /// Those that Claude Code has registered on this machine.
    pub fn registered(env: &Env, project: &'a Path) -> Self {
        let home = env.claude_home();
        let known = Document::value_of(&home.join(CLAUDE.files.marketplaces));
        let mut by_name = BTreeMap::new();
        for (name, record) in known.as_object().into_iter().flatten() {
            let root = Path::new(record.text("installLocation"));
            if root.is_absolute() {
                let marketplace = Marketplace::new(root.to_owned(), is_local(&record["source"]));
                by_name.insert(name.clone(), marketplace);
            }
        }
        Self {
            project,
            by_name,
            installed: Document::value_of(&home.join(CLAUDE.files.installed_plugins)),
        }
    }

    /// Also those that the settings declare, which replace a registered one of the same name.
    pub fn of(settings: &'a Settings) -> Self {
        let mut marketplaces = Self::registered(&settings.env, &settings.project);
        if settings.is_bare {
            marketplaces.by_name.clear();
            marketplaces.installed = Value::Null;
        }
        // The strongest come last, so that no other key can take a managed marketplace's name.
        let mut declared = IndexMap::new();
        for layer in settings.layers() {
            for (key, declaration) in layer.document.root.entries("extraKnownMarketplaces") {
                declared.shift_remove(key);
                declared.insert(key, declaration);
            }
        }
        for (key, declaration) in declared {
            if let Some(root) = local_root(&declaration["source"], settings) {
                let marketplace = Marketplace::new(root, true);
                // Claude Code registers it under its own name, whatever the key.
                if let Some(name) = marketplace.catalog()["name"].as_str() {
                    marketplaces.by_name.insert(name.to_owned(), marketplace);
                } else {
                    let by_name = &mut marketplaces.by_name;
                    by_name.entry(key.clone()).or_insert(marketplace);
                }
            }
        }
        marketplaces
    }

    pub fn find(&self, id: &str) -> Result<Contents, Unusable> {
        let (name, marketplace) = id.rsplit_once('@').unwrap_or((id, ""));
        let marketplace = self.by_name.get(marketplace);
        let entry = marketplace.and_then(|marketplace| marketplace.entry(name));
        // Even a local marketplace may list a plugin that has to be fetched.
        let is_fetched = entry
            .as_ref()
            .is_some_and(|entry| entry.fields["source"].is_object());
        let root = match marketplace {
            Some(marketplace) if marketplace.is_local && !is_fetched => entry
                .as_ref()
                .and_then(|entry| marketplace.folder_of(entry))
                .ok_or(Unusable::NotInMarketplace)?,
            _ => self.installed_copy(id).ok_or(Unusable::NotInstalled)?,
        };
        Ok(Contents {
            name: name.to_owned(),
            manifest: Manifest::of_folder(&root)?,
            entry,
            root,
        })
    }

    /// Prefers a copy that was installed for this project, then one for the user.
    pub fn installed_copy(&self, id: &str) -> Option<PathBuf> {
        let best = one_or_many(&self.installed["plugins"][id])
            .iter()
            .filter(|copy| Path::new(copy.text("installPath")).is_dir())
            .min_by_key(|copy| {
                let is_for_project =
                    paths::is_same(Path::new(copy.text("projectPath")), self.project);
                (!is_for_project, copy["scope"] != "user")
            })?;
        Some(best.text("installPath").into())
    }
}

impl Marketplace {
    fn new(root: PathBuf, is_local: bool) -> Self {
        Self {
            root,
            is_local,
            catalog: OnceCell::new(),
            positions: OnceCell::new(),
        }
    }

    fn catalog_file(&self) -> PathBuf {
        self.root.join(CLAUDE.files.marketplace_manifest)
    }

    fn catalog(&self) -> &Value {
        self.catalog
            .get_or_init(|| Document::value_of(&self.catalog_file()))
    }

    fn entry(&self, name: &str) -> Option<Manifest> {
        let entries = self.catalog().items("plugins");
        let positions = self.positions.get_or_init(|| positions_by_name(entries));
        let fields = &entries[*positions.get(name)?];
        Some(Manifest {
            file: self.catalog_file(),
            fields: fields.clone(),
        })
    }

    /// A source starts with `./`, or lies under `pluginRoot`. It may not leave the marketplace.
    fn folder_of(&self, entry: &Manifest) -> Option<PathBuf> {
        let mut path = PathBuf::from(entry.fields["source"].as_str()?);
        if !path.starts_with(".") {
            let plugin_root = self.catalog()["metadata"]["pluginRoot"].as_str()?;
            path = Path::new(plugin_root).join(path);
        }
        let stays_inside = path
            .components()
            .all(|part| matches!(part, Component::CurDir | Component::Normal(_)));
        let folder = paths::absolute(&self.root, path);
        (stays_inside && folder.is_dir()).then_some(folder)
    }
}

fn positions_by_name(entries: &[Value]) -> BTreeMap<String, usize> {
    let mut positions = BTreeMap::new();
    for (position, entry) in entries.iter().enumerate() {
        if let Some(name) = entry["name"].as_str() {
            positions.entry(name.to_owned()).or_insert(position);
        }
    }
    positions
}

fn is_local(source: &Value) -> bool {
    ["directory", "file"].contains(&source.text("source"))
}

/// The folder of a declared marketplace, if it is on this machine.
fn local_root(source: &Value, settings: &Settings) -> Option<PathBuf> {
    if !is_local(source) {
        return None;
    }
    let path = resolve(Path::new(source["path"].as_str()?), settings)?;
    if source["source"] == "file" {
        // The file is `.claude-plugin/marketplace.json` within the marketplace.
        return Some(path.parent()?.parent()?.to_owned());
    }
    Some(path)
}

/// A relative path starts in the project even in the user's settings, so it needs a trusted one.
fn resolve(path: &Path, settings: &Settings) -> Option<PathBuf> {
    if let Ok(in_home) = path.strip_prefix("~") {
        return Some(paths::absolute(settings.env.home(), in_home));
    }
    if path.is_relative() && !settings.has_project {
        return None;
    }
    if settings.is_bare {
        return Some(paths::absolute(&settings.project, path));
    }
    Some(paths::absolute(&in_main_checkout(&settings.project), path))
}

/// Claude Code reads a linked worktree's marketplaces from the main checkout.
fn in_main_checkout(project: &Path) -> PathBuf {
    if let Some(root) = git::root_of(project)
        && let Some(main) = git::main_checkout(project)
        && let Ok(inside) = project.strip_prefix(root)
    {
        return main.join(inside);
    }
    project.to_owned()
}
