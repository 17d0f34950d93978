//! Migrations, beside those of the peers.

use crate::fixture::{ADAPTER, ADAPTER_INSTALL, Machine, OURS, usual_hooks};
use crate::timing::{head, medians, peak_memory};
use std::cell::RefCell;
use std::fs;
use std::path::PathBuf;
use std::thread;
use std::time::Instant;

const MIGRATE: &[&str] = &["--to", "gemini", "--yes"];
const MIGRATE_ALL: &[&str] = &["--to", "gemini", "--yes", "--recursive"];
const WRITTEN: &str = ".gemini/settings.json";

pub fn against_peers() {
    let projects = Projects {
        machine: Machine::new(),
        made: RefCell::default(),
    };
    head(&[
        "Migration to Gemini CLI",
        "hookmigrate",
        "Peer",
        "Times faster",
    ]);
    let ours = || projects.one_by_one(1, OURS, MIGRATE);
    let [ours, adapter] = medians(
        51,
        [&ours, &|| projects.one_by_one(1, ADAPTER, ADAPTER_INSTALL)],
    );
    row("One project, beside the adapter", ours, adapter);
    let importer = ["hooks", "migrate", "--from-claude"];
    let [gemini] = medians(3, [&|| projects.one_by_one(1, "gemini", &importer)]);
    row("One project, beside `gemini hooks migrate`", ours, gemini);
    let [ours, adapter] = medians(
        3,
        [&|| projects.as_batch(1000), &|| {
            projects.one_by_one(1000, ADAPTER, ADAPTER_INSTALL)
        }],
    );
    row(
        "1,000 repositories, beside a loop of the adapter",
        ours,
        adapter,
    );

    head(&["Batch", "Time", "Peak memory"]);
    for (name, count) in [("1,000", 1000), ("10,000", 10_000)] {
        let (folder, _) = projects.fresh(count);
        let started = Instant::now();
        let memory = peak_memory(&mut projects.machine.command(OURS, MIGRATE_ALL, &folder));
        let milliseconds = started.elapsed().as_millis();
        println!("| {name} repositories | {milliseconds} ms | {memory:.0} MB |");
    }
}

fn row(name: &str, ours: f64, peer: f64) {
    println!(
        "| {name} | {ours:.1} ms | {peer:.1} ms | {:.1} |",
        peer / ours
    );
}

/// Each round gets new projects, and none is deleted before the end. On some disks deleting takes
/// far longer than migrating, and slows down the creation of files for seconds afterwards.
struct Projects {
    machine: Machine,
    made: RefCell<Vec<PathBuf>>,
}

impl Projects {
    /// A new folder, and the projects in it.
    fn fresh(&self, count: usize) -> (PathBuf, Vec<PathBuf>) {
        let (name, hooks) = (self.made.borrow().len().to_string(), usual_hooks(1));
        let projects: Vec<_> = (0..count)
            .map(|number| self.machine.project(&format!("{name}/{number}"), &hooks))
            .collect();
        self.made.borrow_mut().extend(projects.clone());
        (self.machine.path(&name), projects)
    }

    fn one_by_one(&self, count: usize, program: &str, args: &[&str]) -> f64 {
        let (_, projects) = self.fresh(count);
        let times = projects
            .iter()
            .map(|it| self.machine.time(program, args, it));
        let milliseconds = times.sum();
        assert_migrated(&projects, program);
        milliseconds
    }

    fn as_batch(&self, count: usize) -> f64 {
        let (folder, projects) = self.fresh(count);
        let milliseconds = self.machine.time(OURS, MIGRATE_ALL, &folder);
        assert_migrated(&projects, OURS);
        milliseconds
    }
}

/// Deleting mostly waits for the disk, so many threads share it.
impl Drop for Projects {
    fn drop(&mut self) {
        let made = self.made.take();
        thread::scope(|scope| {
            for share in made.chunks(500) {
                scope.spawn(move || share.iter().try_for_each(fs::remove_dir_all));
            }
        });
    }
}

fn assert_migrated(projects: &[PathBuf], program: &str) {
    let is_done = projects.iter().all(|it| it.join(WRITTEN).exists());
    assert!(is_done, "{program} left a project out");
}
