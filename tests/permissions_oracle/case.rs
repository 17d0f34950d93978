//! Rules, the files around them, and the calls to try.

use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use tempfile::TempDir;

/// `{project}` and `{home}` in a rule or call stand for those folders.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    pub deny: Vec<String>,
    pub ask: Vec<String>,
    /// Made in the project. A name that ends in `/` is a folder.
    pub files: Vec<String>,
    /// Symlinks in the project, with their targets.
    pub links: BTreeMap<String, String>,
    pub bash: Vec<String>,
    pub read: Vec<String>,
    pub write: Vec<String>,
    pub fetch: Vec<String>,
    /// Any other call, as a tool's name and its input.
    pub calls: Vec<(String, Value)>,
}

pub struct Call {
    pub tool: String,
    pub input: Value,
}

pub struct Folders {
    pub home: PathBuf,
    pub project: PathBuf,
    _root: TempDir,
}

impl Folders {
    pub fn of(case: &Case) -> anyhow::Result<Self> {
        let root = tempfile::tempdir()?;
        let real_root = root.path().canonicalize()?;
        let folders = Self {
            home: real_root.join("home"),
            project: real_root.join("project"),
            _root: root,
        };
        fs::create_dir_all(&folders.home)?;
        fs::create_dir_all(folders.project.join(".claude"))?;
        for name in &case.files {
            let path = folders.project.join(name);
            if name.ends_with('/') {
                fs::create_dir_all(path)?;
            } else {
                fs::create_dir_all(path.parent().unwrap_or(Path::new("")))?;
                fs::write(path, "old\n")?;
            }
        }
        for (name, target) in &case.links {
            std::os::unix::fs::symlink(folders.fill(target), folders.project.join(name))?;
        }
        Ok(folders)
    }

    pub fn fill(&self, text: &str) -> String {
        text.replace("{project}", &self.project.to_string_lossy())
            .replace("{home}", &self.home.to_string_lossy())
    }

    pub fn fill_all(&self, texts: &[String]) -> Vec<String> {
        texts.iter().map(|text| self.fill(text)).collect()
    }
}

impl Case {
    pub fn all_calls(&self, folders: &Folders) -> anyhow::Result<Vec<Call>> {
        let mut calls = Vec::new();
        for command in &self.bash {
            calls.push(("Bash", json!({ "command": command })));
        }
        for path in folders.fill_all(&self.read) {
            calls.push(("Read", json!({ "file_path": folders.project.join(path) })));
        }
        for path in folders.fill_all(&self.write) {
            let path = folders.project.join(path);
            calls.push(("Write", json!({ "file_path": path, "content": "new" })));
        }
        for url in &self.fetch {
            calls.push(("WebFetch", json!({ "url": url, "prompt": "read" })));
        }
        for (tool, input) in &self.calls {
            calls.push((tool, input.clone()));
        }
        let mut filled = Vec::new();
        for (tool, input) in calls {
            filled.push(Call {
                tool: tool.to_owned(),
                input: serde_json::from_str(&folders.fill(&input.to_string()))?,
            });
        }
        Ok(filled)
    }
}
