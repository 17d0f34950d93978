//! Many projects, for a terminal: one row each, then the gaps by kind.

use super::Project;
use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, count, paint, style_of};
use crate::outcome::Outcome;
use crate::places;
use crate::tables::Reason;
use anstyle::Style;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn rows(page: &mut Page, projects: &[Project], base: &Path) {
    let has_hooks = projects
        .iter()
        .filter_map(|project| project.plan.as_ref())
        .any(|plan| !plan.hooks.is_empty());
    let cells = |project: &Project| {
        let name = places::shown(&project.path, base);
        let Some(plan) = &project.plan else {
            return [
                name,
                "error".into(),
                project
                    .error
                    .as_ref()
                    .map(|error| error.message.clone())
                    .unwrap_or_default(),
            ];
        };
        let counts = Outcome::ALL
            .map(|outcome| (plan.count(outcome), outcome.name()))
            .into_iter()
            .filter(|(count, _)| *count > 0);
        let counts: Vec<_> = counts
            .map(|(count, name)| format!("{count} {name}"))
            .collect();
        let state = match plan.changes().count() {
            0 => "no change".into(),
            files => count(files, "file"),
        };
        [
            name,
            state,
            if counts.is_empty() && has_hooks {
                "no hooks".into()
            } else {
                counts.join(", ")
            },
        ]
    };
    let rows: Vec<_> = projects.iter().map(cells).collect();
    let columns = Columns::fitting(&rows);
    for (row, project) in rows.iter().zip(projects) {
        let state = if project.plan.is_none() {
            RED
        } else if project.has_changes() {
            Style::new()
        } else {
            DIM
        };
        page.raw(columns.row(row, [Style::new(), state, Style::new()]));
    }
}

#[derive(Default)]
struct Kind<'a> {
    hooks: usize,
    projects: BTreeSet<&'a Path>,
    /// The first place that has each wording.
    wordings: BTreeMap<&'a Reason, String>,
}

pub fn gaps(page: &mut Page, projects: &[Project], base: &Path) {
    let mut kinds: BTreeMap<_, Kind> = BTreeMap::new();
    for plan in projects.iter().filter_map(|project| project.plan.as_ref()) {
        let of_hooks = plan.hooks.iter().flat_map(|planned| {
            planned
                .reasons
                .iter()
                .map(move |reason| (reason, Some(planned)))
        });
        for (reason, planned) in of_hooks.chain(plan.notes.iter().map(|note| (note, None))) {
            let kind = kinds
                .entry((
                    planned.is_none(),
                    planned.map(|it| (it.outcome, it.host.id)),
                    reason.id,
                ))
                .or_default();
            kind.hooks += usize::from(planned.is_some());
            kind.projects.insert(&plan.project);
            kind.wordings
                .entry(reason)
                .or_insert_with(|| match planned {
                    Some(planned) => format!(
                        "{}:{}",
                        places::shown(&planned.span.file, base),
                        planned.span.line
                    ),
                    None => places::shown(&plan.project, base),
                });
        }
    }
    if kinds.is_empty() {
        return;
    }
    page.gap();
    page.line(BOLD, "Gaps by kind");
    for ((_, of_hook, id), kind) in &kinds {
        let projects = count(kind.projects.len(), "project");
        page.raw(match of_hook {
            Some((outcome, host)) => format!(
                "  {} on {host}: {id}, {} in {projects}",
                paint(style_of(*outcome), outcome.name()),
                count(kind.hooks, "hook")
            ),
            None => format!("  {}: {id}, in {projects}", paint(CYAN, "note")),
        });
        if let Some((reason, place)) = kind.wordings.first_key_value() {
            let example = if kind.wordings.len() > 1 {
                format!("For example, {place}: ")
            } else {
                String::new()
            };
            page.paragraph(
                "    ",
                DIM,
                &format!("{example}{} {}", reason.why, reason.fix),
            );
        }
    }
}
