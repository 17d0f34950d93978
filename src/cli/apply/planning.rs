//! Finds the selected projects, and plans each.

use super::baseline::Baseline;
use super::{ONE_FOR_EACH_CORE, Run, Task, failure, in_parallel};
use crate::claude::Scope;
use crate::cli::args::{self, Format, Selection};
use crate::cli::console;
use crate::env::Env;
use crate::migrate::{self, Plan};
use crate::report::Project;
use crate::report::patch::Patch;
use anyhow::{Result, ensure};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

impl<'a> Run<'a> {
    pub fn plan(
        env: &'a Env,
        selection: &'a Selection,
        task: Task,
        plan: &(dyn Fn(&Path) -> Result<Plan> + Sync),
    ) -> Result<Self> {
        let mut run = Self {
            projects: Vec::new(),
            env,
            selection,
            task,
            base: PathBuf::new(),
            baselines: HashMap::new(),
            patch: Patch::default(),
        };
        let paths = run.find_projects()?;
        run.base = if selection.is_batch() {
            common_folder(&args::working_folder()?, &paths)
        } else {
            paths[0].clone()
        };
        let can_write = run.can_write();
        let planned = in_parallel(ONE_FOR_EACH_CORE, paths, |path| {
            let baseline =
                can_write.then(|| Baseline::of(Plan::footprint(env, &path, selection.scope)));
            (baseline, project(env, &path, plan(&path)))
        });
        for (baseline, project) in planned {
            if selection.recursive && !has_news(&project) {
                continue;
            }
            if let Some(baseline) = baseline {
                run.baselines.insert(project.path.clone(), baseline);
            }
            run.projects.push(project);
        }
        run.projects.sort_by(|a, b| a.path.cmp(&b.path));
        if selection.format == Format::Patch {
            let plans: Vec<_> = run.plans().collect();
            run.patch = Patch::of(&plans, run.base(), task == Task::Undo);
        }
        Ok(run)
    }

    fn find_projects(&mut self) -> Result<Vec<PathBuf>> {
        let env = self.env;
        let Selection {
            paths,
            recursive,
            scope,
            ..
        } = self.selection;
        if *scope != Scope::Project {
            ensure!(
                paths.is_empty() && !recursive,
                "`{}` is about no one project, so it takes no PATH or `--recursive`",
                scope.flag().trim_start()
            );
            return Ok(vec![env.home().to_owned()]);
        }
        if !self.selection.is_batch() {
            return Ok(vec![args::project(
                env,
                paths.first().map(PathBuf::as_path),
            )?]);
        }
        let mut found = Vec::new();
        let mut starts = paths.clone();
        if starts.is_empty() {
            starts.push(".".into());
        }
        for path in starts {
            match args::project(env, Some(&path)) {
                Ok(folder) if *recursive => {
                    let (projects, problems) = migrate::projects_under(env, &folder);
                    for problem in problems {
                        console::warn(&format!("not searched: {problem}"));
                    }
                    found.extend(projects);
                }
                Ok(folder) => found.push(folder),
                Err(error) => self.projects.push(project(env, &path, Err(error))),
            }
        }
        found.sort();
        found.dedup();
        Ok(found)
    }

    pub fn replan(&mut self, index: usize, plan: impl FnOnce(&Path) -> Result<Plan>) {
        let path = &self.projects[index].path;
        self.projects[index] = project(self.env, path, plan(path));
    }
}

fn has_news(project: &Project) -> bool {
    match &project.plan {
        Some(plan) => plan.has_rows() || !plan.edits.is_empty(),
        None => true,
    }
}

fn project(env: &Env, path: &Path, plan: Result<Plan>) -> Project {
    let error = plan.as_ref().err().map(|error| failure(env, path, error));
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
