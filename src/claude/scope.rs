//! Whose settings a command is about.

use crate::env::Env;
use crate::tables::CLAUDE;
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    clap::ValueEnum,
    Serialize,
    Deserialize,
)]
#[serde(rename_all = "lowercase")]
pub enum Scope {
    /// The project's shared and local settings
    #[default]
    Project,
    /// Your own settings, for every project
    User,
    /// An administrator's managed settings, for every user of this machine
    Managed,
}

impl Scope {
    pub const ALL: [Self; 3] = [Self::Project, Self::User, Self::Managed];

    /// What a command line needs for this scope, with a space in front.
    pub fn flag(self) -> &'static str {
        match self {
            Self::Project => "",
            Self::User => " --scope user",
            Self::Managed => " --scope managed",
        }
    }
}

/// The nearest folder with Claude settings, within the repository. Else the repository, else `start`.
pub fn project_around(env: &Env, start: &Path) -> PathBuf {
    for folder in start.ancestors().take_while(|folder| !env.is_home(folder)) {
        if has_settings(folder) || folder.join(".git").exists() {
            return folder.to_owned();
        }
    }
    start.to_owned()
}

pub fn has_settings(folder: &Path) -> bool {
    let claude_folder = folder.join(CLAUDE.files.folder);
    [CLAUDE.files.shared, CLAUDE.files.local]
        .iter()
        .any(|name| claude_folder.join(name).symlink_metadata().is_ok())
}
