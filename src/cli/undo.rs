//! `hookmigrate undo`.

use super::Exit;
use super::apply::{Run, Task};
use super::args::{HostArg, Selection, host_parser, hosts_among};
use crate::bridge;
use crate::claude::Scope;
use crate::env::Env;
use crate::host::Target;
use crate::migrate::plan_undo;
use anyhow::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Undo only for these hosts [default: all]
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = host_parser())]
    to: Vec<HostArg>,
    #[command(flatten)]
    selection: Selection,
}

pub fn run(env: &Env, args: &Args) -> Result<Exit> {
    let hosts = hosts_among(&args.to);
    let mut run = Run::plan(env, &args.selection, Task::Undo, &|project| {
        let scope = args.selection.scope;
        plan_undo(
            Target {
                env,
                project,
                scope,
            },
            &hosts,
        )
    })?;
    run.show();
    let exit = run.settle(None);
    let mut undone = Vec::new();
    for project in &run.projects {
        if project.is_applied || (project.plan.is_some() && !project.has_changes()) {
            undone.push(project.path.as_path());
        }
    }
    if !args.selection.dry_run && !undone.is_empty() {
        let tables: Vec<_> = hosts.iter().map(|host| host.table()).collect();
        match args.selection.scope {
            Scope::Project => bridge::remove_sessions(env, &tables, Some(&undone)),
            Scope::User | Scope::Managed => bridge::remove_sessions(env, &tables, None),
        }
    }
    Ok(run.finish(exit))
}
