//! Gets the user's consent, and writes.

use super::{Run, Task, failure};
use crate::cli::args::Format;
use crate::cli::{Exit, console, review};
use crate::migrate::{self, Changed, Plan, Request};
use crate::places::Scope;
use crate::report;
use crate::report::text::{Page, count};
use std::collections::BTreeSet;

/// They mostly wait for the disk.
const WRITERS: usize = 8;

impl Run<'_> {
    /// Asks and writes, or says why not. A `request` makes reviewing a choice.
    pub fn settle(&mut self, request: Option<&Request>) -> Exit {
        loop {
            let files = self.plans().flat_map(Plan::changes).count();
            let what = match self
                .projects
                .iter()
                .filter(|project| project.has_changes())
                .count()
            {
                projects if self.selection.is_batch() => {
                    format!("{} in {}", count(files, "file"), count(projects, "project"))
                }
                _ => count(files, "file"),
            };
            let (message, exit) = match self.task {
                _ if self.plans().all(|plan| plan.edits.is_empty()) => {
                    (self.nothing_to_do(), Exit::Done)
                }
                Task::Check => (
                    format!(
                        "Out of date: {what}. Run it with `--to {}` and no `--check`.",
                        self.planned_hosts()
                    ),
                    Exit::Unmet,
                ),
                _ if self.selection.dry_run => (
                    format!("Dry run: {what} would change, and nothing was written."),
                    Exit::Done,
                ),
                _ if self.selection.yes => return self.write(false),
                _ if self.selection.format != Format::Text || !console::can_ask() => (
                    format!(
                        "Nothing was written. To change {what} without a question, add `--yes`."
                    ),
                    Exit::Unmet,
                ),
                _ => {
                    let choices = [
                        Some("yes"),
                        Some("no"),
                        request.map(|_| "review each hook"),
                        self.selection.is_batch().then_some("diffs"),
                    ];
                    match (
                        console::ask(
                            &format!("Change {what}?"),
                            &Vec::from_iter(choices.into_iter().flatten()),
                            "no",
                        ),
                        request,
                    ) {
                        (Some("yes"), _) => return self.write(true),
                        (Some("diffs"), _) => {
                            let mut page = Page::default();
                            self.add_diffs(&mut page);
                            console::print(&page);
                            continue;
                        }
                        (Some("review each hook"), Some(request))
                            if review::walk(self, request) =>
                        {
                            continue;
                        }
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

    fn planned_hosts(&self) -> String {
        let hosts: BTreeSet<_> = self
            .plans()
            .flat_map(|plan| &plan.hooks)
            .map(|planned| planned.host.id)
            .collect();
        if hosts.is_empty() {
            "HOST".into()
        } else {
            Vec::from_iter(hosts).join(",")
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
            _ if self.plans().all(|plan| plan.hooks.is_empty()) => {
                format!("No hooks to migrate in {place}.")
            }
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
        self.plans()
            .flat_map(Plan::escapes)
            .for_each(|edit| console::warn(&self.escape_warning(edit)));
    }

    fn may_write(&self, plan: &Plan, can_ask: bool) -> bool {
        plan.escapes()
            .filter(|edit| !self.selection.allow_outside.contains(&edit.real))
            .all(|edit| {
                console::warn(&self.escape_warning(edit));
                let agrees =
                    can_ask && console::ask("Write there?", &["yes", "no"], "no") == Some("yes");
                if !agrees {
                    let flag = format!(
                        "--allow-outside {}",
                        crate::shell::quote(&edit.real.to_string_lossy())
                    );
                    self.say(&format!(
                        "Nothing was written in {}. To agree, add: {flag}",
                        plan.project.display()
                    ));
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
        let (mut allowed, refused): (Vec<_>, Vec<_>) = pending
            .into_iter()
            .partition(|(_, plan)| self.may_write(plan, can_ask));
        let mut exit = if refused.is_empty() {
            Exit::Done
        } else {
            Exit::Unmet
        };
        for (index, result) in self.for_each(WRITERS, &mut allowed, |(index, plan)| {
            (*index, migrate::apply(plan))
        }) {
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
        let verb = if self.task == Task::Undo {
            "Restored"
        } else {
            "Wrote"
        };
        match applied[..] {
            [] => return exit,
            _ if files.is_empty() => self.say("Remembered your choices."),
            _ if self.selection.is_batch() => self.say(&format!(
                "{verb} {} in {}.",
                count(files.len(), "file"),
                count(applied.len(), "project")
            )),
            _ => files.iter().for_each(|edit| {
                self.say(&format!(
                    "{} {}",
                    if edit.after.is_some() {
                        verb
                    } else {
                        "Removed"
                    },
                    self.name_of(&edit.path)
                ))
            }),
        }
        if self.selection.format == Format::Text {
            let mut page = Page::default();
            report::plan::next_steps(&mut page, &applied);
            console::print(&Page(if page.0.is_empty() {
                page.0
            } else {
                format!("\n{}", page.0)
            }));
        }
        exit
    }
}
