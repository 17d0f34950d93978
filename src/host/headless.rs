//! What `hookmigrate verify` needs to start a host's real CLI against a scripted model.

use super::{ModelWire, ToolUse};
use crate::env::Env;
use crate::jsonc::Document;
use crate::sys::{self, paths};
use crate::tables::HeadlessTable;
use anyhow::Result;
use serde_json::Value;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// Every sample file holds this word once, and in lower case.
pub const SAMPLE_WORD: &str = "sample";

pub trait Headless {
    fn facts(&self) -> &'static HeadlessTable;
    fn wire(&self) -> &'static dyn ModelWire;
    /// Writes the host's settings into `stage.home`, and returns its arguments beyond the table's.
    /// `Err` says why the user's login cannot be kept out of the run.
    fn prepare(&self, stage: &Stage) -> Result<Vec<OsString>>;
    /// Calls that each either show the text of this sample file or change it, and do nothing else.
    fn harmless_calls(&self, file: &Path) -> Vec<ToolUse>;

    /// A reason for loading no entries that `Config::setup` and `Config::trust` do not show.
    fn why_hooks_are_off(&self, _env: &Env) -> Option<String> {
        None
    }

    /// Why the host would skip single entries in this folder. A run meets only some events, so
    /// each of these fails it.
    fn skipped_entries(&self, _env: &Env, _folder: &Path) -> Vec<String> {
        Vec::new()
    }

    /// Whether the entries of the projects around a package start too, each for its own hooks.
    fn starts_entries_of_outer_projects(&self) -> bool {
        false
    }

    fn installation(&self, env: &Env) -> Option<Installation> {
        Installation::on_path(env, self.facts())
    }
}

/// The surroundings of one run.
pub struct Stage<'a> {
    /// The user's own.
    pub env: &'a Env,
    /// Where the host starts.
    pub folder: &'a Path,
    /// Stands in for the host's home, and already has the table's `kept_files`.
    pub home: &'a Path,
    /// Holds the sample files.
    pub samples: &'a Path,
    pub model_url: &'a str,
    pub prompt: &'a str,
}

pub struct Installation {
    pub program: PathBuf,
    /// `None` if the installed files do not tell.
    pub version: Option<String>,
}

impl Installation {
    pub fn on_path(env: &Env, facts: &HeadlessTable) -> Option<Self> {
        let program = sys::find_program(env, facts.program)?;
        Some(Self::at(program, facts))
    }

    pub fn at(program: PathBuf, facts: &HeadlessTable) -> Self {
        let version = version_of(&paths::real(&program), facts);
        Self { program, version }
    }
}

/// From a name such as `grok-1.0.41`, or from the npm package around the file.
fn version_of(file: &Path, facts: &HeadlessTable) -> Option<String> {
    let name = file.file_name()?.to_str()?;
    if let Some(rest) = name.strip_prefix(facts.program)
        && let Some(version) = rest.split('-').nth(1)
        && version.starts_with(|first: char| first.is_ascii_digit())
    {
        return Some(version.to_owned());
    }
    for folder in file.ancestors().skip(1).take(3) {
        let manifest = Document::value_of(&folder.join("package.json"));
        if manifest["name"] == facts.package {
            return manifest["version"].as_str().map(str::to_owned);
        }
    }
    None
}

impl HeadlessTable {
    /// The user's settings as the run should have them.
    pub(super) fn override_settings(&self, mut settings: Value) -> Result<Value> {
        for pointer in self.dropped_settings {
            if let Some((parent, key)) = pointer.rsplit_once('/')
                && let Some(Value::Object(parent)) = settings.pointer_mut(parent)
            {
                parent.shift_remove(key);
            }
        }
        lay_over(&mut settings, serde_json::from_str(self.settings)?);
        Ok(settings)
    }
}

fn lay_over(base: &mut Value, top: Value) {
    match (base, top) {
        (Value::Object(base), Value::Object(top)) => {
            for (key, value) in top {
                lay_over(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, top) => *base = top,
    }
}

/// A shell command that prints the file.
pub(super) fn print_command(file: &Path) -> String {
    format!("cat {}", super::shell::quote(&file.to_string_lossy()))
}
