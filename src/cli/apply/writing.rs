//! Writes the plans that the user has agreed to, and says what was written.

use super::baseline::Baseline;
use super::{ONE_FOR_EACH_CORE, Run, Task, failure, in_parallel};
use crate::cli::args::Format;
use crate::cli::{Exit, console};
use crate::env::Env;
use crate::migrate::{self, Changed, Edit, Plan};
use crate::report;
use crate::report::text::{Page, count};
use crate::sys::{self, HeldSignals, shell};
use anyhow::{Result, ensure};
use std::fs::File;

/// They mostly wait for the disk.
const WRITERS: usize = 8;

/// Projects and scopes can share files, so a user's runs write one at a time.
fn lock_other_runs_out(env: &Env) -> Option<File> {
    sys::lock_folder(env.home())
}

impl Run<'_> {
    pub(super) fn write(&mut self, can_ask: bool) -> Exit {
        let mut exit = Exit::Done;
        let mut allowed = Vec::new();
        for (index, project) in self.projects.iter().enumerate() {
            let Some(plan) = &project.plan else { continue };
            if self.may_write(plan, can_ask) {
                allowed.push((index, plan));
            } else {
                exit = Exit::Unmet;
            }
        }

        for (index, result) in self.apply_all(allowed) {
            let prefix = self.prefix_for(&self.projects[index]);
            let project = &mut self.projects[index];
            project.is_applied = result.is_ok();
            if let Err(error) = result {
                exit = exit.max(if error.is::<Changed>() {
                    Exit::Unmet
                } else {
                    Exit::Error
                });
                console::error(&format!("{prefix}{error:#}"));
                project.error = Some(failure(self.env, &project.path, &error));
            }
        }
        self.say_what_was_written();
        exit
    }

    /// Each plan comes with its project's index, and so does the result of each that has edits.
    fn apply_all(&self, plans: Vec<(usize, &Plan)>) -> Vec<(usize, Result<()>)> {
        let _lock = lock_other_runs_out(self.env);
        // All are checked before any is written, or a batch would take its own writes for another's.
        let checked = in_parallel(ONE_FOR_EACH_CORE, plans, |(index, plan)| {
            let footprint = plan.clear_leftovers();
            if plan.edits.is_empty() {
                return None;
            }
            let now = Baseline::of(footprint);
            Some((index, plan, self.baselines[&plan.project].check(&now, plan)))
        });
        let pending = checked.into_iter().flatten().collect();
        let signals = HeldSignals::hold();
        in_parallel(WRITERS, pending, |(index, plan, check)| {
            (index, apply_one(plan, check, &signals))
        })
    }

    /// For a run that has nothing to write.
    pub(super) fn clear_leftovers(&self) {
        let _lock = lock_other_runs_out(self.env);
        in_parallel(ONE_FOR_EACH_CORE, self.plans().collect(), |plan| {
            plan.clear_leftovers();
        });
    }

    pub(super) fn warn_of_escape(&self, edit: &Edit) {
        console::warn(&format!(
            "{} leads, through a symlink, to {}, outside the project's files.",
            self.name_of(&edit.path),
            edit.real.display()
        ));
    }

    fn may_write(&self, plan: &Plan, can_ask: bool) -> bool {
        for edit in plan.escapes() {
            if self.selection.allow_outside.contains(&edit.real) {
                continue;
            }
            self.warn_of_escape(edit);
            if can_ask && console::ask("Write there?", &["yes", "no"], "no") == Some("yes") {
                continue;
            }
            self.say(&format!(
                "Nothing was written in {}. To agree, add: --allow-outside {}",
                plan.project.display(),
                shell::quote(&edit.real.to_string_lossy())
            ));
            return false;
        }
        true
    }

    fn say_what_was_written(&self) {
        let applied: Vec<_> = self
            .projects
            .iter()
            .filter(|project| project.is_applied)
            .filter_map(|project| project.plan.as_ref())
            .collect();
        if applied.is_empty() {
            return;
        }
        let files: Vec<_> = applied.iter().flat_map(|plan| plan.changes()).collect();
        let verb = if self.task == Task::Undo {
            "Restored"
        } else {
            "Wrote"
        };
        if files.is_empty() {
            self.say("Remembered your choices.");
        } else if self.selection.is_batch() {
            self.say(&format!(
                "{verb} {} in {}.",
                count(files.len(), "file"),
                count(applied.len(), "project")
            ));
        } else {
            for edit in files {
                let verb = if edit.after.is_some() {
                    verb
                } else {
                    "Removed"
                };
                self.say(&format!("{verb} {}", self.name_of(&edit.path)));
            }
        }

        if self.selection.format == Format::Text {
            let mut page = Page::default();
            report::plan::next_steps(&mut page, &applied);
            if !page.0.is_empty() {
                page.0.insert(0, '\n');
            }
            console::print(&page);
        }
    }
}

fn apply_one(plan: &Plan, check: Result<(), Changed>, signals: &HeldSignals) -> Result<()> {
    check.map_err(anyhow::Error::msg)?;
    ensure!(
        !signals.has_received(),
        "interrupted, so nothing was written"
    );
    migrate::apply(plan)
}
