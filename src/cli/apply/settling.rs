//! Gets the user's consent to write, or says why nothing is written.

use super::{Run, Task};
use crate::claude::Scope;
use crate::cli::args::Format;
use crate::cli::{Exit, console, review};
use crate::migrate::{Plan, Request};
use crate::report::text::{Page, count};
use std::collections::BTreeSet;

const REVIEW: &str = "review each hook";

impl Run<'_> {
    /// Asks and writes, or says why not. A `request` makes reviewing a choice.
    pub fn settle(&mut self, request: Option<&Request>) -> Exit {
        loop {
            if let Some(exit) = self.settle_without_asking() {
                return exit;
            }
            match (self.ask(request.is_some()), request) {
                (Some("yes"), _) => return self.write(true),
                (Some("diffs"), _) => {
                    let mut page = Page::default();
                    self.add_diffs(&mut page);
                    console::print(&page);
                }
                (Some(REVIEW), Some(request)) => {
                    if !review::walk(self, request) {
                        return Exit::Unmet;
                    }
                }
                _ => {
                    self.close("Nothing was written.");
                    return Exit::Unmet;
                }
            }
        }
    }

    /// `None` if it is for the user to say.
    fn settle_without_asking(&mut self) -> Option<Exit> {
        let what = self.extent();
        if self.plans().all(|plan| plan.edits.is_empty()) {
            if self.can_write() {
                self.clear_leftovers();
            }
            self.close(&self.nothing_to_do());
            Some(Exit::Done)
        } else if self.task == Task::Check {
            let hosts = self.planned_hosts();
            self.close(&format!(
                "Out of date: {what}. Run it with `--to {hosts}` and no `--check`."
            ));
            Some(Exit::Unmet)
        } else if self.selection.dry_run {
            self.close(&format!(
                "Dry run: {what} would change, and nothing was written."
            ));
            Some(Exit::Done)
        } else if self.selection.yes {
            Some(self.write(false))
        } else if self.selection.format != Format::Text || !console::can_ask() {
            self.close(&format!(
                "Nothing was written. To change {what} without a question, add `--yes`."
            ));
            Some(Exit::Unmet)
        } else {
            None
        }
    }

    fn ask(&self, can_review: bool) -> Option<&'static str> {
        let mut choices = vec!["yes", "no"];
        if can_review {
            choices.push(REVIEW);
        }
        if self.selection.is_batch() {
            choices.push("diffs");
        }
        console::ask(&format!("Change {}?", self.extent()), &choices, "no")
    }

    /// How much would change, in words.
    fn extent(&self) -> String {
        let files = match self.plans().flat_map(Plan::changes).count() {
            0 => return "what is recorded for you".into(),
            number => count(number, "file"),
        };
        if !self.selection.is_batch() {
            return files;
        }
        let changed = self.projects.iter().filter(|project| project.has_changes());
        format!("{files} in {}", count(changed.count(), "project"))
    }

    /// The last words of a run that writes nothing.
    fn close(&self, message: &str) {
        for edit in self.plans().flat_map(Plan::escapes) {
            self.warn_of_escape(edit);
        }
        if !message.is_empty() {
            self.say(message);
        }
    }

    fn planned_hosts(&self) -> String {
        let hosts: BTreeSet<_> = self
            .plans()
            .flat_map(|plan| &plan.hooks)
            .map(|planned| planned.host.id)
            .chain(
                self.plans()
                    .flat_map(|plan| &plan.rules)
                    .map(|it| it.host.id),
            )
            .collect();
        if hosts.is_empty() {
            "HOST".into()
        } else {
            Vec::from_iter(hosts).join(",")
        }
    }

    fn nothing_to_do(&self) -> String {
        let place = match self.selection.scope {
            Scope::Project => self.base.display().to_string(),
            scope => self.name_of(&crate::claude::Settings::main_file(
                self.env, &self.base, scope,
            )),
        };
        match self.task {
            _ if self.plans().next().is_none() && !self.projects.is_empty() => String::new(),
            Task::Undo => "Nothing to undo.".into(),
            Task::Check => "Up to date.".into(),
            _ if self.plans().all(|plan| !plan.has_rows()) => {
                format!("No hooks to migrate in {place}.")
            }
            _ if self.plans().all(|plan| plan.modes.is_empty()) => "Nothing to write.".into(),
            Task::Migrate => "Up to date.".into(),
        }
    }
}
