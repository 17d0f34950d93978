//! What a plugin brings besides its hooks.

use super::contents::Contents;
use super::marketplaces::Marketplaces;
use super::{all_candidates, skills};
use crate::claude::Settings;
use crate::tables::CLAUDE;
use std::collections::BTreeMap;

const SERVERS: &str = "MCP servers";

pub struct PluginParts {
    /// Such as `skills` and `MCP servers`.
    pub names: Vec<&'static str>,
    /// Claude Code has a record of installing it, which a plugin that is read in place may lack.
    pub is_installed: bool,
    pub is_in_skills_folder: bool,
}

/// By id, for the plugins that any layer turns on.
pub fn plugin_parts(settings: &Settings) -> BTreeMap<String, PluginParts> {
    let marketplaces = Marketplaces::registered(&settings.env, &settings.project);
    let mut all = BTreeMap::new();
    for candidate in all_candidates(settings) {
        if let Ok(contents) = &candidate.contents {
            let parts = PluginParts {
                names: names_in(contents),
                is_installed: marketplaces.installed_copy(&candidate.id).is_some(),
                is_in_skills_folder: skills::is_id(&candidate.id),
            };
            all.insert(candidate.id, parts);
        }
    }
    all
}

fn names_in(contents: &Contents) -> Vec<&'static str> {
    let manifest = contents.manifest.as_ref().or(contents.entry.as_ref());
    let mut names = Vec::new();
    for name in CLAUDE.files.front_matter {
        let is_declared = manifest.is_some_and(|it| !it.fields[*name].is_null());
        if is_declared || contents.root.join(name).is_dir() {
            names.push(*name);
        }
    }
    if !contents.servers().is_empty() {
        names.push(SERVERS);
    }
    names
}
