//! Finds the selected projects, and plans each.

use super::{Run, Task, failure};
use crate::cli::args::{self, Selection};
use crate::cli::console;
use crate::migrate::{self, Plan};
use crate::places::{self, Scope};
use crate::report::Project;
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

const ONE_FOR_EACH_CORE: usize = 0;

impl<'a> Run<'a> {
    pub fn plan(
        selection: &'a Selection,
        task: Task,
        plan: &(dyn Fn(&Path) -> Result<Plan> + Sync),
    ) -> Result<Self> {
        let mut run = Self {
            projects: Vec::new(),
            selection,
            task,
            base: PathBuf::new(),
        };
        let mut paths = run.find_projects()?;
        run.base = match selection.is_batch() {
            true => common_folder(&args::working_folder()?, &paths),
            false => paths[0].clone(),
        };
        let planned = run.for_each(ONE_FOR_EACH_CORE, &mut paths, |path| {
            project(path, plan(path))
        });
        let has_news = |plan: &Plan| !plan.hooks.is_empty() || !plan.edits.is_empty();
        run.projects.extend(
            planned.into_iter().filter(|project| {
                !selection.recursive || project.plan.as_ref().is_none_or(has_news)
            }),
        );
        run.projects.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(run)
    }

    fn find_projects(&mut self) -> Result<Vec<PathBuf>> {
        let Selection {
            paths,
            recursive,
            scope,
            ..
        } = self.selection;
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
        for path in if paths.is_empty() {
            vec![".".into()]
        } else {
            paths.clone()
        } {
            match args::project(Some(&path)) {
                Ok(folder) if *recursive => {
                    let (projects, problems) = migrate::projects_under(&folder);
                    problems
                        .iter()
                        .for_each(|problem| console::warn(&format!("not searched: {problem}")));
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

    pub fn replan(&mut self, index: usize, plan: impl FnOnce(&Path) -> Result<Plan>) {
        let path = &self.projects[index].path;
        self.projects[index] = project(path, plan(path));
    }
}

fn project(path: &Path, plan: Result<Plan>) -> Project {
    let error = plan.as_ref().err().map(|error| failure(path, error));
    Project {
        path: path.to_owned(),
        plan: plan.ok(),
        error,
        is_applied: false,
    }
}

/// The working directory if it holds them all, or else the deepest folder that does.
fn common_folder(working: &Path, paths: &[PathBuf]) -> PathBuf {
    let mut candidates = [working]
        .into_iter()
        .chain(paths.iter().take(1).flat_map(|first| first.ancestors()));
    candidates
        .find(|folder| paths.iter().all(|path| path.starts_with(folder)))
        .unwrap_or(working)
        .to_owned()
}
