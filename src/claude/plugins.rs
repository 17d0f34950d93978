//! Finds the hooks of installed, enabled plugins.

use super::Plugin;
use super::settings::{Settings, variables};
use crate::json::{Document, Fields, Unreadable};
use crate::places::{self, Scope};
use crate::tables::{CLAUDE, Reason, claude as gaps};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub(super) fn enabled(
    settings: &Settings,
    scope: Scope,
) -> (Vec<(Plugin, Vec<Document>)>, Vec<Reason>) {
    let is_on = |switch: &Value| switch == true || switch.is_array();
    let switches = |layer: &'_ super::Layer| {
        layer.document.root["enabledPlugins"]
            .as_object()
            .cloned()
            .unwrap_or_default()
    };
    let effective: BTreeMap<_, _> = settings.layers().flat_map(switches).collect();
    let mut wanted = BTreeMap::new();
    for layer in settings.layers_of(scope) {
        let on = switches(layer)
            .into_iter()
            .filter(|(id, switch)| is_on(switch) && is_on(&effective[id]));
        wanted.extend(on.map(|(id, _)| (id, &layer.document.path)));
    }

    let (mut plugins, mut unusable) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
    for (id, enabled_in) in wanted {
        let root = install_path(&id, &settings.project).ok_or("not installed".to_owned());
        let found = root.and_then(|root| match documents(&id, &root) {
            Ok(documents) => Ok((root, documents)),
            Err(error) => Err(format!("unreadable ({error})")),
        });
        match found {
            Ok((root, documents)) => {
                // Options reach commands, so a project's settings may not set them.
                let trusted = settings.user.iter().chain(&settings.managed);
                let options = trusted.flat_map(|layer| {
                    variables(&layer.document.root["pluginConfigs"][&id]["options"])
                });
                plugins.push((
                    Plugin {
                        options: options.collect(),
                        id,
                        root,
                    },
                    documents,
                ));
            }
            Err(cause) => unusable.entry((enabled_in, cause)).or_default().push(id),
        }
    }
    let problem = |((file, cause), ids): ((&PathBuf, String), Vec<String>)| {
        gaps::PLUGIN_MISSING.reason(&[
            ("names", &ids.join(", ")),
            ("file", &places::shown(file, &settings.project)),
            ("cause", &cause),
        ])
    };
    (plugins, unusable.into_iter().map(problem).collect())
}

/// The folder of the plugin's current version, preferring an installation made for this project.
pub fn install_path(id: &str, project: &Path) -> Option<PathBuf> {
    static INSTALLED: LazyLock<Value> = LazyLock::new(|| {
        Document::value_of(&places::claude_home().join(CLAUDE.files.installed_plugins))
    });
    let installs = one_or_many(&INSTALLED["plugins"][id]).iter();
    let present = installs.filter(|install| Path::new(install.text("installPath")).is_dir());
    let best = present.min_by_key(|install| {
        (
            Path::new(install.text("projectPath")) != project,
            install["scope"] != "user",
        )
    });
    best.map(|install| install.text("installPath").into())
}

fn documents(id: &str, root: &Path) -> Result<Vec<Document>, Unreadable> {
    let mut paths = vec![root.join(CLAUDE.files.plugin_hooks)];
    let mut documents = Vec::new();
    let manifest_path = root.join(CLAUDE.files.plugin_manifest);
    let manifest = Document::read(&manifest_path)?.map(|manifest| (manifest_path, manifest.root));
    for (declared_in, manifest) in manifest.into_iter().chain(marketplace_entry(id)) {
        for declared in one_or_many(&manifest["hooks"]) {
            if let Some(path) = declared.as_str().map(|path| places::absolute(root, path)) {
                paths.extend((!paths.contains(&path)).then_some(path));
            } else if declared.is_object() {
                let events = declared.get("hooks").unwrap_or(declared);
                documents.push(Document::parse(
                    &declared_in,
                    json!({ "hooks": events }).to_string().into_bytes(),
                )?);
            }
        }
    }
    for path in paths {
        documents.extend(Document::read(&path)?);
    }
    Ok(documents)
}

fn marketplace_entry(id: &str) -> Option<(PathBuf, Value)> {
    let (name, marketplace) = id.rsplit_once('@')?;
    let known = Document::value_of(&places::claude_home().join(CLAUDE.files.marketplaces));
    let path = Path::new(known[marketplace]["installLocation"].as_str()?)
        .join(CLAUDE.files.marketplace_manifest);
    let entry = Document::value_of(&path)
        .items("plugins")
        .iter()
        .find(|entry| entry["name"] == name)?
        .clone();
    Some((path, entry))
}

fn one_or_many(value: &Value) -> &[Value] {
    value
        .as_array()
        .map_or(std::slice::from_ref(value), Vec::as_slice)
}

impl Plugin {
    pub fn data_folder(&self) -> PathBuf {
        let name = self.id.replace(
            |letter: char| !letter.is_ascii_alphanumeric() && letter != '_',
            "-",
        );
        places::claude_home()
            .join(CLAUDE.files.plugin_data)
            .join(name)
    }
}
