//! `hookmigrate verify`.

use super::args::{self, HostArg, host_parser};
use super::{Exit, console};
use crate::bridge::verify_mode::SUBCOMMAND;
use crate::claude::project_around;
use crate::env::{Env, PROGRAM};
use crate::report::verification;
use crate::sys;
use crate::verify::{self, Outcome, Place};
use anyhow::{Result, ensure};
use std::path::PathBuf;

const NOTICE: &str = "Starting each host against a scripted model. The bridge runs none of your \
                      hooks for this.\nHooks that a host loads itself still run.";

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

#[derive(clap::Args)]
pub struct Args {
    /// The folder to start the hosts in [default: the working directory]
    path: Option<PathBuf>,
    /// The hosts to start [default: each that was migrated to]
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = host_parser())]
    on: Vec<HostArg>,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(env: &Env, args: &Args) -> Result<Exit> {
    ensure!(
        sys::is_within_command(SUBCOMMAND),
        "the bridge would not recognise this process, and would run your hooks; start it as \
         `{PROGRAM} {SUBCOMMAND}`"
    );
    let folder = match &args.path {
        Some(path) => args::project(env, Some(path))?,
        None => args::working_folder()?,
    };
    let place = Place {
        env,
        folder: &folder,
        project: &project_around(env, &folder),
    };
    let mut hosts = args::hosts_among(&args.on);
    if args.on.is_empty() {
        hosts.retain(|host| verify::is_migrated(place, *host));
    }
    ensure!(
        !hosts.is_empty(),
        "nothing is migrated here; run `{PROGRAM} --to HOST` first"
    );

    NOTICE.lines().for_each(console::aside);
    let mut results = Vec::new();
    let mut exit = Exit::Done;
    for host in hosts {
        let result = verify::verify(place, host);
        if args.format == Format::Text {
            console::print(&verification::text(&result));
        }
        exit = exit.max(match result.outcome {
            Outcome::Proved => Exit::Done,
            Outcome::NotProved => Exit::Unmet,
            Outcome::CouldNotRun => Exit::Error,
        });
        results.push(result);
    }
    if args.format == Format::Json {
        console::json(&verification::json(&results));
    }
    Ok(exit)
}
