//! `hookmigrate log`.

use super::{Exit, args, console};
use crate::bridge;
use crate::bridge::log::{self, Entry, Log};
use crate::doctor::DoctorContext;
use crate::env::Env;
use crate::report;
use crate::sys::paths::{self, Base};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    /// One JSON object for each call, a line each
    Json,
}

impl Format {
    /// False once nobody reads any more.
    fn show(self, entries: &[Entry], project: Base) -> bool {
        match self {
            Self::Text => console::print(&report::log::entries(entries, project)),
            Self::Json => console::json_lines(entries),
        }
    }

    /// Beside JSON, a remark goes to standard error, so that the output can still be parsed.
    fn say(self, text: &str) {
        match self {
            Self::Text => console::say(text),
            Self::Json => console::aside(text),
        }
    }
}

#[derive(clap::Args)]
pub struct Args {
    /// The project's folder [default: the project around the working directory]
    path: Option<PathBuf>,
    /// Keep printing calls as they come
    #[arg(long, short)]
    follow: bool,
    /// How many recent calls to show [default: 50, and all as JSON]
    #[arg(long, value_name = "COUNT")]
    last: Option<usize>,
    /// Also show events that ran no hook, as JSON always does
    #[arg(long, short)]
    all: bool,
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(env: &Env, args: Args) -> Result<Exit> {
    let Args {
        path,
        follow,
        last,
        all,
        format,
    } = args;
    let project = args::project(env, path.as_deref())?;
    let base = Base {
        env,
        folder: &project,
    };
    let name = log::name_for(&project);
    let folders = bridge::state_folders(env);
    let logs: Vec<_> = folders
        .iter()
        .map(|folder| Log::named(folder, &name))
        .collect();
    let mut readers: Vec<_> = logs.iter().map(Log::reader).collect();

    let entries = read_on(&mut readers);
    let idle_hooks = never_run(env, &project, &logs, &entries);
    let (logged, keeps_idle) = (entries.len(), all || format == Format::Json);
    let entries = to_show(entries, keeps_idle);
    let count = last.unwrap_or(match format {
        Format::Text => 50,
        Format::Json => usize::MAX,
    });
    format.show(&entries[entries.len().saturating_sub(count)..], base);
    if logged == 0 {
        format.say("No calls yet. The bridge logs them once a migrated host runs in this project.");
    } else if logged > entries.len() {
        let hidden = report::text::count(logged - entries.len(), "event");
        format.say(&format!("{hidden} ran no hook. `--all` shows those too."));
    }
    if !idle_hooks.is_empty() {
        format.say("");
        format.say("Migrated hooks that have never run:");
        for line in &idle_hooks {
            format.say(line);
        }
    }
    while follow && format.show(&to_show(read_on(&mut readers), keeps_idle), base) {
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(Exit::Done)
}

fn read_on(readers: &mut [log::Reader]) -> Vec<Entry> {
    let mut entries: Vec<_> = readers.iter_mut().flat_map(log::Reader::read_on).collect();
    entries.sort_by_key(|entry| entry.time);
    entries
}

fn to_show(mut entries: Vec<Entry>, keeps_idle: bool) -> Vec<Entry> {
    entries.retain(|entry| keeps_idle || !report::log::is_idle(entry));
    for entry in &mut entries {
        entry.verdict = report::log::verdict_of(entry);
    }
    entries
}

fn never_run(env: &Env, project: &Path, logs: &[Log], entries: &[Entry]) -> Vec<String> {
    let context = DoctorContext::of(env, project);
    let ran: BTreeSet<_> = logs
        .iter()
        .flat_map(|log| log.hooks_that_ran(entries))
        .collect();
    let mut lines = Vec::new();
    for (host, loaded) in context.migrated() {
        let hook = &loaded.hook;
        let id = log::run_id(&hook.event_name, &hook.identity);
        if !ran.contains(&format!("{}:{id}", host.id)) {
            lines.push(format!(
                "  {:6}  {}  {} ({}:{})",
                host.id,
                hook.event_name,
                hook.title(),
                paths::shown(env, &hook.span.file, project),
                hook.span.line
            ));
        }
    }
    lines
}
