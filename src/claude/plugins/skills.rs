//! Plugins that are on because they lie in a skills folder.

use super::contents::{Contents, Manifest};
use super::{Candidate, switch};
use crate::claude::{Scope, Settings};
use crate::json::Fields;
use crate::tables::CLAUDE;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Stands where other plugins' ids name their marketplace.
const ID_SUFFIX: &str = "@skills-dir";

pub fn is_id(id: &str) -> bool {
    id.ends_with(ID_SUFFIX)
}

pub fn folder(settings: &Settings, scope: Scope) -> Option<PathBuf> {
    Some(settings.claude_folder(scope)?.join(CLAUDE.files.skills))
}

pub fn plugins(settings: &Settings, scope: Scope) -> Vec<Candidate> {
    let mut found = scan(settings, scope);
    if scope == Scope::Project && !found.is_empty() {
        // The user's plugin hides the project's of the same name.
        for (id, users) in scan(settings, Scope::User) {
            if users.contents.is_ok() {
                found.remove(&id);
            }
        }
    }
    let candidates = found.into_values();
    candidates.filter(|it| is_on(settings, it)).collect()
}

/// Unlike for a marketplace's plugin, a list of versions counts as on.
fn is_on(settings: &Settings, candidate: &Candidate) -> bool {
    if let Some(value) = switch(settings, &candidate.id) {
        return value != false;
    }
    match &candidate.contents {
        Ok(Contents {
            manifest: Some(manifest),
            ..
        }) => manifest.fields["defaultEnabled"] != false,
        _ => true,
    }
}

/// By id. Of several folders with one id, the first by name counts.
fn scan(settings: &Settings, scope: Scope) -> BTreeMap<String, Candidate> {
    let Some(folder) = folder(settings, scope) else {
        return BTreeMap::new();
    };
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let mut roots: Vec<_> = entries.map(|entry| entry.path()).collect();
    roots.sort();
    let mut found = BTreeMap::new();
    for root in roots {
        if let Some(candidate) = read(&root, scope) {
            found.entry(candidate.id.clone()).or_insert(candidate);
        }
    }
    found
}

fn read(root: &Path, scope: Scope) -> Option<Candidate> {
    let folder_name = root.file_name()?.to_string_lossy();
    // Claude Code passes over hidden folders only in the user's home.
    if scope == Scope::User && folder_name.starts_with('.') {
        return None;
    }
    let (name, contents) = match Manifest::of_folder(root).transpose()? {
        Ok(manifest) => {
            let name = manifest.fields.text("name").to_owned();
            if name.is_empty() || name.contains(' ') {
                return None;
            }
            let contents = Contents {
                root: root.to_owned(),
                name: name.clone(),
                manifest: Some(manifest),
                entry: None,
            };
            (name, Ok(contents))
        }
        Err(error) => (folder_name.into_owned(), Err(error.into())),
    };
    Some(Candidate {
        id: name + ID_SUFFIX,
        enabled_in: None,
        contents,
    })
}
