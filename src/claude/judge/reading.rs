//! What the judge of an `agent` hook may read.

use crate::claude::permissions::wildcards::fits;
use crate::claude::permissions::{Folders, IgnoredFiles, List, Rule, RuleSet, Source};
use crate::claude::{Origin, Settings, ToolCall};
use crate::json::Fields;
use crate::sys::paths;
use crate::tables::{CLAUDE, forward};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const TOOLS: [&str; 3] = ["Read", "Grep", "Glob"];

#[derive(Serialize, Deserialize)]
pub struct ReadAccess {
    /// From `rules_in`.
    pub rules: Option<String>,
    /// Claude Code would ask about any other place, and a judge's questions are refused.
    pub open_folders: Vec<PathBuf>,
    pub home: PathBuf,
    pub project: PathBuf,
    pub cwd: PathBuf,
}

impl ReadAccess {
    /// The `deny` and `ask` rules that concern reading, as the text of a `RuleSet`.
    pub fn rules_in(settings: &Settings) -> Option<String> {
        let mut rules = Vec::new();
        for (file, layer) in settings.layers().enumerate() {
            let base = match (layer.origin, layer.document.path.parent()) {
                (Origin::User, Some(folder)) => folder,
                _ => &settings.project,
            };
            for (list, key) in [(List::Deny, "deny"), (List::Ask, "ask")] {
                for text in layer.document.root["permissions"].texts(key) {
                    let source = Source {
                        list,
                        index: rules.len(),
                        file,
                        base,
                        home: settings.env.home(),
                    };
                    if let Ok(rule) = Rule::parse(text, source)
                        && TOOLS.iter().any(|tool| fits(&rule.tool, tool))
                    {
                        rules.push(rule);
                    }
                }
            }
        }
        if rules.is_empty() {
            return None;
        }
        Some(RuleSet::new(&rules).as_text().to_owned())
    }

    /// The error tells the judge why it may not make this call.
    pub fn check(&self, call: &ToolCall) -> Result<(), &'static str> {
        let field = forward(CLAUDE.permissions.main_fields, &call.name);
        let (Some(field), true) = (field, TOOLS.contains(&call.name.as_str())) else {
            return Err("You may only read, list and search files.");
        };
        let path = Path::new(call.input.text(field));
        if !path.is_absolute() || !self.is_open(path) {
            return Err("Give the absolute path of a file or folder in the project.");
        }
        let Some(text) = &self.rules else {
            return Ok(());
        };
        let rules = RuleSet::from_text(text.clone()).ok_or("The permission rules are damaged.")?;
        let folders = Folders {
            home: &self.home,
            project: &self.project,
            cwd: &self.cwd,
            monorepo: None,
        };
        if rules.judge(call, folders).is_some() {
            return Err("A permission rule denies this.");
        }
        if call.name == "Grep" {
            let denials = rules.read_denials(folders);
            let covered = denials.covered_below(path, IgnoredFiles::Searched);
            if !covered.is_ok_and(|files| files.is_empty()) {
                return Err("This folder may hold denied files. Search a narrower one.");
            }
        }
        Ok(())
    }

    fn is_open(&self, path: &Path) -> bool {
        let path = paths::real(path);
        let mut folders = self.open_folders.iter();
        folders.any(|folder| path.starts_with(paths::real(folder)))
    }
}
