//! The command line: arguments in, exit code out.

mod apply;
mod args;
mod console;
mod doctor;
mod log;
mod migrate;
mod review;
mod run;
mod test;
mod trust;
mod undo;
mod verify;

use crate::bridge::{background, gate};
use crate::env::{Env, PROGRAM};
use crate::report::support;
use crate::sys;
use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use std::path::PathBuf;
use std::process::ExitCode;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Done,
    /// Changes were not applied, or a check did not pass.
    Unmet,
    Error,
}

const EXAMPLES: &str = "\
Examples:
  hookmigrate --to gemini                       Migrate this project, after a report and a diff
  hookmigrate --to gemini,grok --scope user     Migrate your own hooks
  hookmigrate --to grok --recursive ~/src       Migrate every project under a folder
  hookmigrate --to gemini,grok --check          Fail if the entries are out of date
  hookmigrate test Bash command='rm -rf /'      See what each host's hooks make of a call
  hookmigrate verify                            Prove that the installed CLIs reach the bridge
  hookmigrate doctor                            Find out why a hook does not fire

Exit codes: 0 done, 1 changes not applied or a check failed, 2 an error.";

/// Makes Claude Code hooks work, unchanged, in Gemini CLI, Grok and Codex
#[derive(Parser)]
#[command(version, after_help = EXAMPLES)]
#[command(args_conflicts_with_subcommands = true, arg_required_else_help = true)]
#[command(subcommand_negates_reqs = true, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    migrate: migrate::Args,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Find out why a hook does not fire, without running any
    Doctor(doctor::Args),
    /// Make up a call and send it through each host's hooks; the tool itself never runs
    Test(test::Args),
    /// Prove the wiring with the installed CLIs, against a scripted model; needs no account
    Verify(verify::Args),
    /// Show this project's recent calls, and the hooks that have never run
    Log(log::Args),
    /// Agree to changes in this project's hooks, which Codex runs only then
    Trust(trust::Args),
    /// Remove what migrations added
    Undo(undo::Args),
    /// Serve one hook event from standard input (the written entries start this)
    Run(run::Args),
    #[command(name = background::SUBCOMMAND, hide = true)]
    RunAsync,
    #[command(name = gate::SUBCOMMAND, hide = true)]
    RunJudgeGate { host: String, access: PathBuf },
    #[command(name = sys::DISCARD_SUBCOMMAND, hide = true)]
    RunDiscard,
    /// Print which events and tools each host supports, as Markdown
    Support,
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the manual page, as roff
    Man,
}

pub fn main(env: &Env) -> ExitCode {
    sys::start_debug_log(env);
    let exit = match run::Args::of_an_entry() {
        Some(args) => run::run(env, args),
        None => dispatch(env, Cli::parse()).unwrap_or_else(|error| {
            console::error(&format!("{error:#}"));
            Exit::Error
        }),
    };
    ExitCode::from(exit as u8)
}

fn dispatch(env: &Env, cli: Cli) -> Result<Exit> {
    let mut document = Vec::new();
    if !matches!(
        cli.command,
        Some(
            Command::Run(_)
                | Command::RunAsync
                | Command::RunDiscard
                | Command::RunJudgeGate { .. }
        )
    ) {
        crate::bridge::remove_expired(env);
    }
    match cli.command {
        None => return migrate::run(env, &cli.migrate),
        Some(Command::Doctor(args)) => return doctor::run(env, args),
        Some(Command::Test(args)) => return test::run(env, &args),
        Some(Command::Verify(args)) => return verify::run(env, &args),
        Some(Command::Log(args)) => return log::run(env, args),
        Some(Command::Trust(args)) => return trust::run(env, &args),
        Some(Command::Undo(args)) => return undo::run(env, &args),
        Some(Command::Run(args)) => return Ok(run::run(env, args)),
        Some(Command::RunAsync) => background::supervise(env)?,
        Some(Command::RunJudgeGate { host, access }) => gate::serve(env, &host, &access)?,
        Some(Command::RunDiscard) => {
            _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
        }
        Some(Command::Support) => document = support::markdown().into_bytes(),
        Some(Command::Completions { shell }) => {
            clap_complete::generate(shell, &mut Cli::command(), PROGRAM, &mut document);
        }
        Some(Command::Man) => clap_mangen::Man::new(Cli::command()).render(&mut document)?,
    }
    console::raw(&document);
    Ok(Exit::Done)
}
