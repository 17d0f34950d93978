//! `hookmigrate doctor`.

use super::{Exit, args, console};
use crate::claude::project_around;
use crate::compat::{Level, ProjectConfig};
use crate::doctor::{self, DoctorContext};
use crate::env::Env;
use crate::report::{findings, sarif};
use crate::sys::git;
use crate::sys::paths::Base;
use anyhow::{Result, bail};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    Text,
    Json,
    Sarif,
}

#[derive(clap::Args)]
pub struct Args {
    /// The folder in which a session starts [default: the working directory]
    path: Option<PathBuf>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
    /// Leave out RULE, RULE@FILE or RULE@FILE:LINE; "silence" in .claude/hookmigrate.json does it
    /// for good
    #[arg(long, value_name = "FINDING")]
    silence: Vec<String>,
}

pub fn run(env: &Env, args: Args) -> Result<Exit> {
    let (project, start) = project_and_start(env, args.path.as_deref())?;
    let mut silence = args.silence;
    silence.extend(ProjectConfig::read(&ProjectConfig::shared_path(&project))?.silence);
    for entry in &silence {
        let rule = entry.split('@').next().unwrap_or_default();
        if !doctor::rule_ids().any(|id| id == rule) {
            let rules: Vec<_> = doctor::rule_ids().collect();
            bail!(
                "cannot silence `{entry}`: the rules are {}",
                rules.join(", ")
            );
        }
    }
    let mut context = DoctorContext::of(env, &project);
    context.start = start;
    let silence = HashSet::from_iter(silence);
    let mut found = Vec::new();
    let mut silenced = 0;
    for finding in doctor::examine(&context) {
        if doctor::is_silenced_by(&context, &finding, &silence) {
            silenced += 1;
        } else {
            found.push(finding);
        }
    }
    let is_healthy = found.iter().all(|finding| finding.level == Level::Note);

    let base = Base {
        env,
        folder: &project,
    };
    match args.format {
        Format::Json => console::json(&findings::json(&found, base)),
        Format::Sarif => console::json(&sarif::document(
            &findings::alerts(&found),
            git::root_of(&project).unwrap_or(&project),
        )),
        Format::Text => {
            let mut page = findings::text(&found, base);
            if is_healthy || context.start != project {
                findings::live(&mut page, &context.live(), base);
            }
            page.gap();
            page.raw(findings::summary(&found, silenced));
            console::print(&page);
        }
    }
    Ok(if is_healthy { Exit::Done } else { Exit::Unmet })
}

/// The project, and the folder in it where a session starts.
pub(super) fn project_and_start(env: &Env, named: Option<&Path>) -> Result<(PathBuf, PathBuf)> {
    let start = match named {
        Some(_) => args::project(env, named)?,
        None => args::working_folder()?,
    };
    // A folder with a host's own files is a project to that host.
    let mut homes = crate::host::ALL.iter().map(|host| host.table().files.home);
    if named.is_some() && homes.any(|home| start.join(home).is_dir()) {
        return Ok((start.clone(), start));
    }
    Ok((project_around(env, &start), start))
}
