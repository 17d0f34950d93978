//! `hookmigrate log`.

use super::{Exit, args, console};
use crate::bridge::log::{self, Entry, Log};
use crate::doctor::DoctorContext;
use crate::{bridge, places, report};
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
    /// What to print
    #[arg(long, value_enum, default_value_t = Format::Text)]
    format: Format,
}

pub fn run(args: Args) -> Result<Exit> {
    let project = args::project(args.path.as_deref())?;
    let name = log::name_for(&project);
    let folders = bridge::state_folders();
    let logs: Vec<_> = folders.iter().map(|it| Log::named(it, &name)).collect();
    let is_text = args.format == Format::Text;
    let show = |entries: &[Entry]| {
        if is_text {
            console::print(&report::log::entries(entries, &project))
        } else {
            console::json_lines(entries)
        }
    };
    let say = if is_text {
        console::say
    } else {
        console::aside
    };

    let mut readers: Vec<_> = logs.iter().map(Log::reader).collect();
    let entries = read_on(&mut readers);
    show(
        &entries[entries
            .len()
            .saturating_sub(args.last.unwrap_or(if is_text { 50 } else { usize::MAX }))..],
    );
    if entries.is_empty() {
        say("No calls yet. The bridge logs them once a migrated host runs in this project.");
    }
    for (index, line) in never_run(&project, &logs, &entries).iter().enumerate() {
        if index == 0 {
            say("");
            say("Migrated hooks that have never run:");
        }
        say(line);
    }
    while args.follow && show(&read_on(&mut readers)) {
        std::thread::sleep(Duration::from_millis(200));
    }
    Ok(Exit::Done)
}

fn read_on(readers: &mut [log::Reader]) -> Vec<Entry> {
    let mut entries: Vec<_> = readers.iter_mut().flat_map(log::Reader::read_on).collect();
    entries.sort_by_key(|entry| entry.time);
    entries
}

fn never_run(project: &Path, logs: &[Log], entries: &[Entry]) -> Vec<String> {
    let exam = DoctorContext::of(project);
    let ran: BTreeSet<_> = logs
        .iter()
        .flat_map(|log| log.hooks_that_ran(entries))
        .collect();
    let unseen = exam.migrated().filter(|(host, source)| {
        !ran.contains(&format!(
            "{}:{}",
            host.id,
            log::run_id(&source.hook.event_name, &source.hook.identity)
        ))
    });
    let line = |(host, source): (&crate::tables::HostTable, &crate::claude::LoadedHook)| {
        let hook = &source.hook;
        format!(
            "  {:6}  {}  {} ({}:{})",
            host.id,
            hook.event_name,
            hook.label,
            places::shown(&hook.span.file, project),
            hook.span.line
        )
    };
    unseen.map(line).collect()
}
