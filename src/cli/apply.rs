//! What a migration and its undoing share: plan every project, show, ask once, write.

use super::args::{self, Format, Selection};
use super::{Exit, console, review};
use crate::json::Unreadable;
use crate::migrate::{self, Changed, Plan, Request};
use crate::places::{self, Scope};
use crate::report::text::{Page, count};
use crate::report::{self, Failure, Project, batch, diff, sarif};
use anyhow::{Result, ensure};
use indicatif::ProgressBar;
use rayon::prelude::*;
use std::path::{Path, PathBuf};

const ONE_FOR_EACH_CORE: usize = 0;
/// They mostly wait for the disk.
const WRITERS: usize = 8;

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
    pub fn plan(selection: &'a Selection, task: Task, plan: &(dyn Fn(&Path) -> Result<Plan> + Sync)) -> Result<Self> {
        let mut run = Self { projects: Vec::new(), selection, task, base: PathBuf::new() };
        let mut paths = run.find_projects()?;
        run.base = match selection.is_batch() {
            true => common_folder(&args::working_folder()?, &paths),
            false => paths[0].clone(),
        };
        let planned = run.for_each(ONE_FOR_EACH_CORE, &mut paths, |path| project(path, plan(path)));
        let has_news = |plan: &Plan| !plan.hooks.is_empty() || !plan.edits.is_empty();
        run.projects.extend(
            planned.into_iter().filter(|project| !selection.recursive || project.plan.as_ref().is_none_or(has_news)),
        );
        run.projects.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(run)
    }

    fn find_projects(&mut self) -> Result<Vec<PathBuf>> {
        let Selection { paths, recursive, scope, .. } = self.selection;
        if *scope == Scope::User {
            ensure!(
                paths.is_empty() && !recursive,
                "`--scope user` is about your own settings, so it takes no PATH or `--recursive`"
            );
            return Ok(vec![places::home()]);
        }
        if !self.selection.is_batch() {
            return Ok(vec![args::project(paths.first().map(PathBuf::as_path))?]);
        }
        let mut found = Vec::new();
        for path in if paths.is_empty() { vec![".".into()] } else { paths.clone() } {
            match args::project(Some(&path)) {
                Ok(folder) if *recursive => {
                    let (projects, problems) = migrate::projects_under(&folder);
                    problems.iter().for_each(|problem| console::warn(&format!("not searched: {problem}")));
                    found.extend(projects);
                }
                Ok(folder) => found.push(folder),
                Err(error) => self.projects.push(project(&path, Err(error))),
            }
        }
        found.sort();
        found.dedup();
        Ok(found)
    }

    /// In parallel, with a progress bar on a terminal, and with the results in order.
    fn for_each<T: Send, R: Send>(&self, threads: usize, items: &mut [T], work: impl Fn(&mut T) -> R + Sync) -> Vec<R> {
        if items.len() < 2 {
            return items.iter_mut().map(work).collect();
        }
        let progress = ProgressBar::new(items.len() as u64);
        let mut all = || items.par_iter_mut().map(&work).inspect(|_| progress.inc(1)).collect();
        let results = match rayon::ThreadPoolBuilder::new().num_threads(threads).build() {
            Ok(pool) => pool.install(all),
            Err(_) => all(),
        };
        progress.finish_and_clear();
        results
    }

    pub fn replan(&mut self, index: usize, plan: impl FnOnce(&Path) -> Result<Plan>) {
        let path = &self.projects[index].path;
        self.projects[index] = project(path, plan(path));
    }

    pub fn plans(&self) -> impl Iterator<Item = &Plan> {
        self.projects.iter().filter_map(|project| project.plan.as_ref())
    }

    pub fn name_of(&self, path: &Path) -> String {
        places::shown(path, &self.base)
    }

    /// Standard output belongs to the document, if there is one.
    pub fn say(&self, text: &str) {
        if self.selection.format == Format::Text { console::say(text) } else { console::aside(text) }
    }

    pub fn show(&self) {
        let is_text = self.selection.format == Format::Text;
        if !(is_text && self.selection.is_batch()) {
            for (project, error) in self.projects.iter().filter_map(|project| Some((project, project.error.as_ref()?)))
            {
                let prefix = if self.selection.is_batch() {
                    format!("{}: ", self.name_of(&project.path))
                } else {
                    String::new()
                };
                console::error(&(prefix + &error.message));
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
        self.plans().flat_map(Plan::changes).for_each(|edit| diff::show(page, edit, &self.base));
    }

    /// Asks and writes, or says why not. A `request` makes reviewing a choice.
    pub fn settle(&mut self, request: Option<&Request>) -> Exit {
        loop {
            let files = self.plans().flat_map(Plan::changes).count();
            let what = match self.projects.iter().filter(|project| project.has_changes()).count() {
                projects if self.selection.is_batch() => {
                    format!("{} in {}", count(files, "file"), count(projects, "project"))
                }
                _ => count(files, "file"),
            };
            let (message, exit) = match self.task {
                _ if self.plans().all(|plan| plan.edits.is_empty()) => (self.nothing_to_do(), Exit::Done),
                Task::Check => (format!("Out of date: {what}. Run the same command without `--check`."), Exit::Unmet),
                _ if self.selection.dry_run => {
                    (format!("Dry run: {what} would change, and nothing was written."), Exit::Done)
                }
                _ if self.selection.yes => return self.write(false),
                _ if self.selection.format != Format::Text || !console::can_ask() => {
                    (format!("Nothing was written. To change {what} without a question, add `--yes`."), Exit::Unmet)
                }
                _ => {
                    let choices = [
                        Some("yes"),
                        Some("no"),
                        request.map(|_| "review each hook"),
                        self.selection.is_batch().then_some("diffs"),
                    ];
                    match (
                        console::ask(&format!("Change {what}?"), &Vec::from_iter(choices.into_iter().flatten()), "no"),
                        request,
                    ) {
                        (Some("yes"), _) => return self.write(true),
                        (Some("diffs"), _) => {
                            let mut page = Page::default();
                            self.add_diffs(&mut page);
                            console::print(&page);
                            continue;
                        }
                        (Some("review each hook"), Some(request)) if review::walk(self, request) => continue,
                        (Some("review each hook"), _) => return Exit::Unmet,
                        _ => ("Nothing was written.".into(), Exit::Unmet),
                    }
                }
            };
            self.warn_of_escapes();
            if !message.is_empty() {
                self.say(&message);
            }
            return exit;
        }
    }

    fn nothing_to_do(&self) -> String {
        let place = match self.selection.scope {
            Scope::User => self.name_of(&crate::claude::Settings::user_file()),
            Scope::Project => self.base.display().to_string(),
        };
        match self.task {
            _ if self.plans().next().is_none() && !self.projects.is_empty() => String::new(),
            Task::Undo => "Nothing to undo.".into(),
            Task::Check => "Up to date.".into(),
            _ if self.plans().all(|plan| plan.hooks.is_empty()) => format!("No hooks to migrate in {place}."),
            _ if self.plans().all(|plan| plan.modes.is_empty()) => "Nothing to write.".into(),
            _ => "Up to date.".into(),
        }
    }

    fn escape_warning(&self, edit: &migrate::Edit) -> String {
        format!(
            "{} leads, through a symlink, to {}, outside the project's files.",
            self.name_of(&edit.path),
            edit.real.display()
        )
    }

    fn warn_of_escapes(&self) {
        self.plans().flat_map(Plan::escapes).for_each(|edit| console::warn(&self.escape_warning(edit)));
    }

    fn may_write(&self, plan: &Plan, can_ask: bool) -> bool {
        plan.escapes().filter(|edit| !self.selection.allow_outside.contains(&edit.real)).all(|edit| {
            console::warn(&self.escape_warning(edit));
            let agrees = can_ask && console::ask("Write there?", &["yes", "no"], "no") == Some("yes");
            if !agrees {
                let flag = format!("--allow-outside {}", crate::shell::quote(&edit.real.to_string_lossy()));
                self.say(&format!("Nothing was written in {}. To agree, add: {flag}", plan.project.display()));
            }
            agrees
        })
    }

    fn write(&mut self, can_ask: bool) -> Exit {
        let pending: Vec<_> = self
            .projects
            .iter()
            .enumerate()
            .filter_map(|(index, project)| Some((index, project.plan.as_ref()?)))
            .filter(|(_, plan)| !plan.edits.is_empty())
            .collect();
        let (mut allowed, refused): (Vec<_>, Vec<_>) =
            pending.into_iter().partition(|(_, plan)| self.may_write(plan, can_ask));
        let mut exit = if refused.is_empty() { Exit::Done } else { Exit::Unmet };
        for (index, result) in self.for_each(WRITERS, &mut allowed, |(index, plan)| (*index, migrate::apply(plan))) {
            let prefix = if self.selection.is_batch() {
                format!("{}: ", self.name_of(&self.projects[index].path))
            } else {
                String::new()
            };
            let project = &mut self.projects[index];
            project.is_applied = result.is_ok();
            if let Err(error) = result {
                exit = exit.max(if error.is::<Changed>() { Exit::Unmet } else { Exit::Error });
                console::error(&format!("{prefix}{error:#}"));
                project.error = Some(failure(&project.path, &error));
            }
        }

        let applied: Vec<_> = self
            .projects
            .iter()
            .filter(|project| project.is_applied)
            .filter_map(|project| project.plan.as_ref())
            .collect();
        let files: Vec<_> = applied.iter().flat_map(|plan| plan.changes()).collect();
        let verb = if self.task == Task::Undo { "Restored" } else { "Wrote" };
        match applied[..] {
            [] => return exit,
            _ if files.is_empty() => self.say("Remembered your choices."),
            _ if self.selection.is_batch() => {
                self.say(&format!("{verb} {} in {}.", count(files.len(), "file"), count(applied.len(), "project")))
            }
            _ => files.iter().for_each(|edit| {
                self.say(&format!(
                    "{} {}",
                    if edit.after.is_some() { verb } else { "Removed" },
                    self.name_of(&edit.path)
                ))
            }),
        }
        if self.selection.format == Format::Text {
            let mut page = Page::default();
            report::plan::next_steps(&mut page, &applied);
            console::print(&Page(if page.0.is_empty() { page.0 } else { format!("\n{}", page.0) }));
        }
        exit
    }

    /// Prints the document, if one was asked for.
    pub fn finish(self, exit: Exit) -> Exit {
        match self.selection.format {
            Format::Text => {}
            Format::Json => console::json(&report::json::document(&self.projects)),
            Format::Sarif => {
                let root = crate::git::root_of(&self.base).unwrap_or(&self.base);
                console::json(&sarif::document(&sarif::alerts_of(&self.projects, self.task == Task::Check), root));
            }
            Format::Patch => console::patch(&String::from_iter(
                self.plans().flat_map(Plan::changes).map(|edit| diff::unified(edit, &self.base)),
            )),
        }
        let broken = self.projects.iter().filter(|project| project.plan.is_none()).count();
        if broken > 0 && self.selection.is_batch() {
            console::error(&format!("{} could not be read, and stayed untouched", count(broken, "project")));
        }
        if broken > 0 { Exit::Error } else { exit }
    }
}

fn project(path: &Path, plan: Result<Plan>) -> Project {
    let error = plan.as_ref().err().map(|error| failure(path, error));
    Project { path: path.to_owned(), plan: plan.ok(), error, is_applied: false }
}

fn failure(project: &Path, error: &anyhow::Error) -> Failure {
    match error.downcast_ref::<Unreadable>() {
        Some(Unreadable { span, cause }) => {
            let message = format!("{}:{}:{}: {cause}", places::shown(&span.file, project), span.line, span.column);
            Failure { message, span: Some(span.clone()) }
        }
        None => Failure { message: format!("{error:#}"), span: None },
    }
}

/// The working directory if it holds them all, or else the deepest folder that does.
fn common_folder(working: &Path, paths: &[PathBuf]) -> PathBuf {
    let mut candidates = [working].into_iter().chain(paths.iter().take(1).flat_map(|first| first.ancestors()));
    candidates.find(|folder| paths.iter().all(|path| path.starts_with(folder))).unwrap_or(working).to_owned()
}
