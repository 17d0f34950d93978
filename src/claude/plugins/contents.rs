//! The hooks and MCP servers in a plugin's folder.

use super::{PluginServer, Unusable, one_or_many, sanitized};
use crate::json::Fields;
use crate::jsonc::{Document, Unreadable};
use crate::sys::paths;
use crate::tables::CLAUDE;
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const SERVERS: &str = "mcpServers";

/// A plugin's manifest, or its entry in a marketplace.
pub struct Manifest {
    pub file: PathBuf,
    pub fields: Value,
}

impl Manifest {
    pub fn of_folder(root: &Path) -> Result<Option<Self>, Unreadable> {
        let document = Document::read(&root.join(CLAUDE.files.plugin_manifest))?;
        Ok(document.map(|document| Self {
            file: document.path,
            fields: document.root,
        }))
    }

    fn inline_hooks(&self, declared: &Value) -> Result<Document, Unreadable> {
        let events = declared.get("hooks").unwrap_or(declared);
        let text = json!({ "hooks": events }).to_string();
        Document::parse(&self.file, text.into_bytes())
    }
}

pub struct Contents {
    pub root: PathBuf,
    /// The name in its id. The manifest may give another.
    pub name: String,
    pub manifest: Option<Manifest>,
    pub entry: Option<Manifest>,
}

impl Contents {
    pub fn hooks(&self) -> Result<Vec<Document>, Unusable> {
        // An entry's hooks count only when they are written inline.
        let Some(entry) = self
            .entry
            .as_ref()
            .filter(|entry| entry.fields["hooks"].is_object())
        else {
            return Ok(self.own_hooks()?);
        };
        let of_entry = entry.inline_hooks(&entry.fields["hooks"])?;
        if self.manifest.is_none() {
            return Ok(vec![of_entry]);
        }
        if entry.fields["strict"] == false {
            return Err(Unusable::Conflicting);
        }
        // The entry's hooks for an event replace the plugin's own.
        let replaced = &of_entry.root["hooks"];
        let mut documents = self.own_hooks()?;
        for document in &mut documents {
            let hooks = &mut document.hooks;
            hooks.retain(|hook| replaced.get(&hook.event).is_none());
        }
        documents.push(of_entry);
        Ok(documents)
    }

    fn own_hooks(&self) -> Result<Vec<Document>, Unreadable> {
        let mut documents = Vec::new();
        let mut paths = vec![self.root.join(CLAUDE.files.plugin_hooks)];
        if let Some(manifest) = &self.manifest {
            for declared in one_or_many(&manifest.fields["hooks"]) {
                if let Some(path) = declared.as_str() {
                    let path = paths::absolute(&self.root, path);
                    if !paths.contains(&path) {
                        paths.push(path);
                    }
                } else if declared.is_object() {
                    documents.push(manifest.inline_hooks(declared)?);
                }
            }
        }
        for path in paths {
            documents.extend(Document::read(&path)?);
        }
        Ok(documents)
    }

    pub fn servers(&self) -> Vec<PluginServer> {
        let mut plugin_name = self.name.as_str();
        let mut lists = vec![self.read_json(CLAUDE.files.plugin_servers)];
        // An entry's servers count only for a plugin that has no manifest.
        if let Some(manifest) = self.manifest.as_ref().or(self.entry.as_ref()) {
            plugin_name = manifest.fields["name"].as_str().unwrap_or(plugin_name);
            for declared in one_or_many(&manifest.fields[SERVERS]) {
                lists.push(match declared.as_str() {
                    Some(path) => self.read_json(path),
                    None => declared.clone(),
                });
            }
        }
        let names = lists.iter().flat_map(server_names);
        let servers = names.map(|name| PluginServer {
            name: name.clone(),
            claude_name: sanitized(&format!("plugin_{plugin_name}_{name}"), "_"),
        });
        servers.collect()
    }

    fn read_json(&self, path: &str) -> Value {
        Document::value_of(&paths::absolute(&self.root, path))
    }
}

/// The servers stand under `mcpServers`, or at the top.
fn server_names(list: &Value) -> Vec<&String> {
    let servers = list.get(SERVERS).unwrap_or(list);
    let names = servers.as_object().into_iter().flat_map(|all| all.keys());
    names
        .filter(|name| servers.field(name).is_object())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn manifest(fields: Value) -> Manifest {
        let file = PathBuf::new();
        Manifest { file, fields }
    }

    fn names(contents: &Contents) -> Vec<String> {
        let servers = contents.servers().into_iter();
        servers
            .map(|server| format!("{} {}", server.name, server.claude_name))
            .collect()
    }

    #[test]
    fn servers_are_named_after_the_manifest_or_else_the_entry() -> std::io::Result<()> {
        let folder = tempfile::tempdir()?;
        let root = folder.path();
        std::fs::write(root.join(".mcp.json"), r#"{"mcpServers": {"notes": {}}}"#)?;
        std::fs::write(root.join("more.json"), r#"{"$schema": "", "bare": {}}"#)?;
        let entry = json!({ "name": "guard", "mcpServers": { "listed": {} } });
        let mut contents = Contents {
            root: root.to_owned(),
            name: "guard".into(),
            manifest: None,
            entry: Some(manifest(entry)),
        };
        assert_eq!(
            names(&contents),
            ["notes plugin_guard_notes", "listed plugin_guard_listed"]
        );

        let own = json!({ "name": "a.b-c", "mcpServers": ["./more.json", { "in line": {} }] });
        contents.manifest = Some(manifest(own));
        let expected = [
            "notes plugin_a_b-c_notes",
            "bare plugin_a_b-c_bare",
            "in line plugin_a_b-c_in_line",
        ];
        assert_eq!(names(&contents), expected);
        Ok(())
    }
}
