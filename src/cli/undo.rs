//! `hookmigrate undo`.

use super::Exit;
use super::apply::{Run, Task};
use super::args::{HostArg, Selection, host_parser, hosts_among};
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

pub fn run(args: Args) -> Result<Exit> {
    let hosts = hosts_among(&args.to);
    let mut run = Run::plan(&args.selection, Task::Undo, &|project| {
        plan_undo(project, args.selection.scope, &hosts)
    })?;
    run.show();
    let exit = run.settle(None);
    Ok(run.finish(exit))
}
