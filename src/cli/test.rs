//! `hookmigrate test`.

use super::args::{HostArg, host_parser, hosts_among};
use super::{Exit, console};
use crate::bridge::log::Effect;
use crate::claude::Scope;
use crate::env::Env;
use crate::host::Target;
use crate::report;
use crate::simulate;
use crate::sys::git;
use crate::sys::paths::Base;
use crate::tables::Event;
use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use std::path::PathBuf;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Expectation {
    Blocked,
    /// As it is, or rewritten
    Allowed,
    Asked,
    Rewritten,
}

impl Expectation {
    fn is_met_by(self, effect: Effect) -> bool {
        match self {
            Self::Blocked => effect == Effect::Blocked,
            Self::Allowed => matches!(effect, Effect::Allowed | Effect::Rewritten),
            Self::Asked => effect == Effect::Asked,
            Self::Rewritten => effect == Effect::Rewritten,
        }
    }
}

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  hookmigrate test Bash command='git push --force' --expect blocked
  hookmigrate test Write file_path=.env content=KEY=1
  hookmigrate test mcp__github__merge number:=12
  hookmigrate test --event UserPromptSubmit prompt='my password is hunter2'")]
pub struct Args {
    /// A Claude Code tool, then its input as FIELD=TEXT or FIELD:=JSON
    #[arg(value_name = "TOOL|FIELD=VALUE")]
    words: Vec<String>,
    /// The Claude Code event to make up
    #[arg(long, default_value = "PreToolUse")]
    #[arg(hide_possible_values = true, value_parser = event_parser())]
    event: Event,
    /// Exit 1 unless every host agrees with this
    #[arg(long, value_enum)]
    expect: Option<Expectation>,
    /// The hosts to try beside Claude Code [default: those that the project or you have set up]
    #[arg(long, value_name = "HOST", value_delimiter = ',', value_parser = host_parser())]
    on: Vec<HostArg>,
    /// The folder in which a session starts [default: the working directory]
    #[arg(long, value_name = "PATH")]
    project: Option<PathBuf>,
}

fn event_parser() -> impl TypedValueParser<Value = Event> {
    PossibleValuesParser::new(Event::all().map(Event::name))
        .map(|name| Event::named(&name).expect("only known names pass"))
}

pub fn run(env: &Env, args: &Args) -> Result<Exit> {
    let (project, cwd) = super::doctor::project_and_start(env, args.project.as_deref())?;
    let event = simulate::synthetic_event(args.event, &args.words, &cwd)?;
    let mut hosts = hosts_among(&args.on);
    if args.on.is_empty() {
        // A worktree may lack the very files that set a host up.
        let main = git::main_checkout(&project).unwrap_or(project.clone());
        hosts.retain(|host| {
            [&project, &cwd, &main]
                .iter()
                .any(|it| host.is_set_up(env, it))
        });
    }
    let results = simulate::simulate(env, &event, &project, &cwd, &hosts)?;
    console::print(&report::simulation::rows(
        &results,
        Base {
            env,
            folder: &project,
        },
    ));

    let mut has_lone_marker = false;
    for host in hosts_among(&args.on) {
        for scope in Scope::ALL {
            let project = &project;
            for (_, reason) in host.hooks_turned_off(Target {
                env,
                project,
                scope,
            }) {
                console::aside(&reason.sentence());
                has_lone_marker = true;
            }
        }
    }
    let mut unexpected = Vec::new();
    for result in &results {
        if let Some(expectation) = args.expect
            && let Some(effect) = result.effect
            && !expectation.is_met_by(effect)
        {
            unexpected.push(result.host);
        }
    }
    if !unexpected.is_empty() {
        console::aside(&format!("Not as expected: {}.", unexpected.join(", ")));
        return Ok(Exit::Unmet);
    }
    Ok(if has_lone_marker {
        Exit::Unmet
    } else {
        Exit::Done
    })
}
