//! `hookmigrate trust`.

use super::{Exit, args, console};
use crate::claude::{self, Scope, Settings, UserSettings};
use crate::compat::{AgreedHook, Agreement, Change, Skips};
use crate::env::Env;
use crate::host;
use crate::sys::{self, paths};
use crate::tables::HostTable;
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    /// The project folder [default: the project around the working directory]
    #[arg(value_name = "PATH")]
    path: Option<PathBuf>,
    /// Agree without asking
    #[arg(long, short)]
    yes: bool,
}

pub fn run(env: &Env, args: &Args) -> Result<Exit> {
    let project = args::project(env, args.path.as_deref())?;
    let settings = Settings::load(&UserSettings::read(env), Some(&project), Scope::Project)?;
    let skips = Skips::read(env, &project, Scope::Project)?;
    let mut exit = Exit::Done;
    for host in host::ALL.iter().filter(|host| host.needs_agreement()) {
        let now = Agreement::of(&settings, &skips, host.table());
        exit = exit.max(agree(env, &project, host.table(), &now, args.yes)?);
    }
    Ok(exit)
}

/// What is stored is what was shown, even if the files change while the user decides.
fn agree(env: &Env, project: &Path, host: &HostTable, now: &Agreement, yes: bool) -> Result<Exit> {
    let agreed = Agreement::stored(env, project, host);
    let changes = agreed.changes(now);
    if changes.is_empty() {
        console::say("Nothing has changed since you last agreed.");
        return Ok(Exit::Done);
    }
    console::say(&format!("These do not count in {} yet:", host.title));
    for change in &changes {
        let line = match change {
            Change::Added(hook) => format!("new      {}", describe(env, project, hook)),
            Change::Removed(hook) => format!("gone     {}", describe(env, project, hook)),
            Change::Setting(name) => format!("setting  {name}"),
        };
        console::say(&format!("  {line}"));
    }
    console::say("Hooks run outside the sandbox, so read these in their files first.");

    if !yes && !console::can_ask() {
        console::say("Nothing was agreed. To agree without a question, add `--yes`.");
        return Ok(Exit::Unmet);
    }
    if !yes && console::ask("Agree to them?", &["yes", "no"], "no") != Some("yes") {
        console::say("Nothing was agreed.");
        return Ok(Exit::Unmet);
    }
    let path = Agreement::path(env, project, host);
    // The record has a copy of `env`, and a home folder may be a repository.
    sys::keep_out_of_git(&env.data_folder()).context("cannot hide the record from git")?;
    sys::write_private(&path, &now.bytes()?)
        .with_context(|| format!("cannot write {}", path.display()))?;
    console::say(&format!("Agreed. Restart {}.", host.title));
    Ok(Exit::Done)
}

/// A command may hold a secret, so the hook goes by its place and its label.
fn describe(env: &Env, project: &Path, hook: &AgreedHook) -> String {
    let file = paths::shown(env, &project.join(&hook.file), project);
    let occasion = format!("{} {}", hook.event, hook.matcher);
    let label = claude::label(&hook.handler);
    format!("{file}:{}  {}: {label}", hook.line, occasion.trim_end())
}
