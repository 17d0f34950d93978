//! Arguments that several commands share.

use crate::claude::{Scope, project_around};
use crate::env::Env;
use crate::host::{self, Host};
use crate::sys::paths;
use crate::tables::CLAUDE;
use anyhow::{Context, Result, ensure};
use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use std::path::{Path, PathBuf};

pub type HostArg = &'static dyn Host;

pub fn host_parser() -> impl TypedValueParser<Value = HostArg> {
    let names = host::ALL
        .iter()
        .map(|host| PossibleValue::new(host.table().id).help(host.table().title));
    PossibleValuesParser::new(names).map(|id| host::named(&id).expect("only known ids pass"))
}

/// In the usual order and once each. An empty list means all.
pub fn hosts_among(named: &[HostArg]) -> Vec<HostArg> {
    let mut hosts = host::ALL.to_vec();
    if !named.is_empty() {
        let ids: Vec<_> = named.iter().map(|host| host.table().id).collect();
        hosts.retain(|host| ids.contains(&host.table().id));
    }
    hosts
}

pub fn working_folder() -> Result<PathBuf> {
    Ok(paths::real(
        &std::env::current_dir().context("cannot find the working directory")?,
    ))
}

/// The folder that was named, or else the project around the working directory.
pub fn project(env: &Env, named: Option<&Path>) -> Result<PathBuf> {
    let Some(path) = named else {
        return Ok(project_around(env, &working_folder()?));
    };
    let absolute = std::path::absolute(path)?;
    // People often name the settings file or its folder, and mean the project around it.
    let settings_folder = absolute.ancestors().take(2).find(|part| {
        part.ends_with(CLAUDE.files.folder) && (**part == absolute || absolute.is_file())
    });
    let folder = settings_folder.and_then(Path::parent).unwrap_or(&absolute);
    let folder =
        paths::canonical(folder).with_context(|| format!("cannot open {}", path.display()))?;
    ensure!(
        folder.is_dir(),
        "{} is not a folder; name the project that holds {}/",
        path.display(),
        CLAUDE.files.folder
    );
    Ok(folder)
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    /// All diffs as one patch for `git apply`
    Patch,
}

// Which projects to change. As a doc comment, clap would take this for a command's description.
#[derive(clap::Args)]
#[expect(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct Selection {
    /// Project folders [default: the project around the working directory]
    #[arg(value_name = "PATH")]
    pub paths: Vec<PathBuf>,
    /// Whose hooks
    #[arg(long, value_enum, default_value_t)]
    pub scope: Scope,
    /// Take every project under each PATH
    #[arg(long, short)]
    pub recursive: bool,
    /// Show the diff and write nothing
    #[arg(long, short = 'n')]
    pub dry_run: bool,
    /// Write without asking
    #[arg(long, short)]
    pub yes: bool,
    /// Show the diffs of a batch too
    #[arg(long)]
    pub diff: bool,
    /// Agree to write this real path, to which a symlink in the project leads
    #[arg(long, value_name = "REAL_PATH")]
    pub allow_outside: Vec<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    pub format: Format,
}

impl Selection {
    pub fn is_batch(&self) -> bool {
        self.recursive || self.paths.len() > 1
    }
}
