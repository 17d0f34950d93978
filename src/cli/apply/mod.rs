//! What a migration and its undoing share: plan every project, show, ask once, write.

mod baseline;
mod planning;
mod settling;
mod writing;

use super::args::{Format, Selection};
use super::{Exit, console};
use crate::env::Env;
use crate::jsonc::Unreadable;
use crate::migrate::Plan;
use crate::report::patch::Patch;
use crate::report::text::{Page, count};
use crate::report::{self, Failure, Project, batch, diff, sarif};
use crate::sys::paths::{self, Base};
use baseline::Baseline;
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Migrate,
    Check,
    Undo,
}

pub struct Run<'a> {
    pub projects: Vec<Project>,
    env: &'a Env,
    selection: &'a Selection,
    task: Task,
    /// The folder that shown paths start from.
    base: PathBuf,
    /// By project, from before it was planned. A run that cannot write takes none.
    baselines: HashMap<PathBuf, Baseline>,
    /// Made before anything is written, since it depends on the files' modes.
    patch: Patch,
}

const ONE_FOR_EACH_CORE: usize = 0;

/// With a progress bar on a terminal, and with the results in order.
fn in_parallel<T: Send, R: Send>(
    threads: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
) -> Vec<R> {
    if items.len() < 2 {
        return items.into_iter().map(work).collect();
    }
    let Ok(pool) = rayon::ThreadPoolBuilder::new().num_threads(threads).build() else {
        return items.into_iter().map(work).collect();
    };
    let progress = ProgressBar::new(items.len() as u64);
    let results = pool.install(|| {
        items
            .into_par_iter()
            .map(&work)
            .inspect(|_| progress.inc(1))
            .collect()
    });
    progress.finish_and_clear();
    results
}

impl Run<'_> {
    fn can_write(&self) -> bool {
        self.task != Task::Check && !self.selection.dry_run
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.projects
            .iter()
            .filter_map(|project| project.plan.as_ref())
    }

    pub fn name_of(&self, path: &Path) -> String {
        self.base().shown(path)
    }

    fn base(&self) -> Base<'_> {
        Base {
            env: self.env,
            folder: &self.base,
        }
    }

    fn prefix_for(&self, project: &Project) -> String {
        if self.selection.is_batch() {
            format!("{}: ", self.name_of(&project.path))
        } else {
            String::new()
        }
    }

    /// Standard output belongs to the document, if there is one.
    pub fn say(&self, text: &str) {
        if self.selection.format == Format::Text {
            console::say(text);
        } else {
            console::aside(text);
        }
    }

    pub fn show(&self) {
        let is_text = self.selection.format == Format::Text;
        if !(is_text && self.selection.is_batch()) {
            for project in &self.projects {
                if let Some(error) = &project.error {
                    console::error(&(self.prefix_for(project) + &error.message));
                }
            }
        }
        if !is_text {
            return;
        }
        let mut page = Page::default();
        if self.selection.diff || self.selection.dry_run || !self.selection.is_batch() {
            self.add_diffs(&mut page);
        }
        // The verdicts come last, so that they stand right above the question.
        page.gap();
        if self.selection.is_batch() {
            batch::rows(&mut page, &self.projects, self.base());
            batch::gaps(&mut page, &self.projects, self.base());
        } else if let Some(plan) = self.plans().next() {
            report::plan::notes(&mut page, &plan.notes);
            report::plan::hooks(&mut page, plan);
            report::rules::section(&mut page, plan);
        }
        page.gap();
        console::print(&page);
    }

    fn add_diffs(&self, page: &mut Page) {
        for edit in self.plans().flat_map(Plan::changes) {
            diff::show(page, edit, self.base());
        }
    }

    /// Prints the document, if one was asked for.
    pub fn finish(self, mut exit: Exit) -> Exit {
        match self.selection.format {
            Format::Text => {}
            Format::Json => console::json(&report::json::document(&self.projects)),
            Format::Sarif => {
                let root = crate::sys::git::root_of(&self.base).unwrap_or(&self.base);
                console::json(&sarif::document(
                    &sarif::alerts_of(&self.projects, self.task == Task::Check),
                    root,
                ));
            }
            Format::Patch => {
                for warning in &self.patch.warnings {
                    console::warn(warning);
                }
                console::patch(&self.patch.text);
                if self.patch.is_incomplete && !(self.can_write() && self.selection.yes) {
                    exit = exit.max(Exit::Unmet);
                }
            }
        }
        let broken = self
            .projects
            .iter()
            .filter(|project| project.plan.is_none())
            .count();
        if broken > 0 && self.selection.is_batch() {
            console::error(&format!(
                "{} could not be read, and stayed untouched",
                count(broken, "project")
            ));
        }
        // The program ends here, and freeing a large batch piece by piece takes longer than exiting.
        std::mem::forget(self);
        if broken > 0 { Exit::Error } else { exit }
    }
}

fn failure(env: &Env, project: &Path, error: &anyhow::Error) -> Failure {
    match error.downcast_ref::<Unreadable>() {
        Some(Unreadable { span, cause }) => {
            let message = format!(
                "{}:{}:{}: {cause}",
                paths::shown(env, &span.file, project),
                span.line,
                span.column
            );
            Failure {
                message,
                span: Some(span.clone()),
            }
        }
        None => Failure {
            message: format!("{error:#}"),
            span: None,
        },
    }
}
