//! `hookmigrate run HOST`.

use super::Exit;
use super::args::{HostArg, host_parser};
use crate::bridge;
use crate::claude::Scope;
use crate::compat::ANY_TOOL;
use crate::env::{DEPTH_VARIABLE, Env};
use clap::{Args as _, FromArgMatches};

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_parser = host_parser())]
    host: HostArg,
    /// Whose hooks
    #[arg(long, value_enum, default_value_t)]
    scope: Scope,
    /// The host's tools to refuse if the hooks cannot be run, joined by `+`. With no list,
    /// every tool, even if the payload cannot be read [default: all before a tool]
    #[arg(long, value_name = "TOOLS", num_args = 0..=1, default_missing_value = ANY_TOOL)]
    guards: Option<String>,
    /// How many folders below the root of its repository the entry's project lies
    #[arg(long, value_name = "FOLDERS")]
    depth: Option<usize>,
}

impl Args {
    /// Parses a call from a host without building the other commands, which every tool call would
    /// pay for.
    pub fn of_an_entry() -> Option<Self> {
        let mut words = std::env::args_os().skip(1).peekable();
        if words.peek()? != "run" {
            return None;
        }
        let command = Self::augment_args(clap::Command::new("run").disable_help_flag(true));
        Self::from_arg_matches(&command.try_get_matches_from(words).ok()?).ok()
    }
}

pub fn run(env: &Env, args: Args) -> Exit {
    let mut env = env.clone();
    if let Some(depth) = args.depth {
        env = env.with(&[(DEPTH_VARIABLE.to_owned(), depth.to_string())].into());
    }
    bridge::run(&env, args.host, args.scope, args.guards);
    Exit::Done
}
