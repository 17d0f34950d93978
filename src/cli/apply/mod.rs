//! What a migration and its undoing share: plan every project, show, ask once, write.

mod planning;
mod settling;

use super::args::{Format, Selection};
use super::{Exit, console};
use crate::json::Unreadable;
use crate::migrate::{Plan, Step};
use crate::places;
use crate::report::text::{Page, count};
use crate::report::{self, Failure, Project, batch, diff, sarif};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Migrate,
    Check,
    Undo,
}

pub struct Run<'a> {
    pub projects: Vec<Project>,
    selection: &'a Selection,
    task: Task,
    /// The folder that shown paths start from.
    base: PathBuf,
}

impl<'a> Run<'a> {
    /// In parallel, with a progress bar on a terminal, and with the results in order.
    fn for_each<T: Send, R: Send>(
        &self,
        threads: usize,
        items: &mut [T],
        work: impl Fn(&mut T) -> R + Sync,
    ) -> Vec<R> {
        if items.len() < 2 {
            return items.iter_mut().map(work).collect();
        }
        let progress = ProgressBar::new(items.len() as u64);
        let mut all = || {
            items
                .par_iter_mut()
                .map(&work)
                .inspect(|_| progress.inc(1))
                .collect()
        };
        let results = match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.install(all),
            Err(_) => all(),
        };
        progress.finish_and_clear();
        results
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.projects
            .iter()
            .filter_map(|project| project.plan.as_ref())
    }

    pub fn name_of(&self, path: &Path) -> String {
        places::shown(path, &self.base)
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
            console::say(text)
        } else {
            console::aside(text)
        }
    }

    pub fn show(&self) {
        let is_text = self.selection.format == Format::Text;
        if !(is_text && self.selection.is_batch()) {
            for (project, error) in self
                .projects
                .iter()
                .filter_map(|project| Some((project, project.error.as_ref()?)))
            {
                console::error(&(self.prefix_for(project) + &error.message));
            }
        }
        if !is_text {
            return;
        }
        let mut page = Page::default();
        if self.selection.is_batch() {
            batch::rows(&mut page, &self.projects, &self.base);
            batch::gaps(&mut page, &self.projects, &self.base);
        } else if let Some(plan) = self.plans().next() {
            report::plan::hooks(&mut page, plan);
            report::plan::notes(&mut page, &plan.notes);
        }
        if self.selection.diff || self.selection.dry_run || !self.selection.is_batch() {
            self.add_diffs(&mut page);
        }
        page.gap();
        console::print(&page);
    }

    fn add_diffs(&self, page: &mut Page) {
        self.plans()
            .flat_map(Plan::changes)
            .for_each(|edit| diff::show(page, edit, &self.base));
    }

    /// A patch gets passed around, and `git apply` widens a file's mode. Only adding a marker can be left out safely.
    fn print_patch(&self) {
        let (left_out, edits): (Vec<_>, Vec<_>) = self
            .plans()
            .flat_map(Plan::changes)
            .partition(|edit| edit.step == Step::Mark && edit.is_personal());
        for edit in left_out {
            let file = self.name_of(&edit.path);
            console::warn(&format!(
                "{file} is personal, so the patch leaves it out. Migrate again once it is applied."
            ));
        }
        console::patch(&String::from_iter(
            edits
                .into_iter()
                .map(|edit| diff::unified(edit, &self.base)),
        ));
    }

    /// Prints the document, if one was asked for.
    pub fn finish(self, exit: Exit) -> Exit {
        match self.selection.format {
            Format::Text => {}
            Format::Json => console::json(&report::json::document(&self.projects)),
            Format::Sarif => {
                let root = crate::git::root_of(&self.base).unwrap_or(&self.base);
                console::json(&sarif::document(
                    &sarif::alerts_of(&self.projects, self.task == Task::Check),
                    root,
                ));
            }
            Format::Patch => self.print_patch(),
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
        if broken > 0 { Exit::Error } else { exit }
    }
}

fn failure(project: &Path, error: &anyhow::Error) -> Failure {
    match error.downcast_ref::<Unreadable>() {
        Some(Unreadable { span, cause }) => {
            let message = format!(
                "{}:{}:{}: {cause}",
                places::shown(&span.file, project),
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
