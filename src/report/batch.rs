//! Many projects, for a terminal: one row each, then the gaps by kind.

use super::Project;
use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, count, paint, style_of};
use crate::compat::Outcome;
use crate::jsonc::Span;
use crate::sys::paths::Base;
use crate::tables::Reason;
use anstyle::Style;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn rows(page: &mut Page, projects: &[Project], base: Base) {
    let any_has_hooks = projects
        .iter()
        .filter_map(|project| project.plan.as_ref())
        .any(|plan| !plan.hooks.is_empty());
    let rows: Vec<_> = projects
        .iter()
        .map(|project| cells(project, base, any_has_hooks))
        .collect();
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

fn cells(project: &Project, base: Base, any_has_hooks: bool) -> [String; 3] {
    let name = base.shown(&project.path);
    let Some(plan) = &project.plan else {
        let message = project.error.as_ref().map(|error| error.message.clone());
        return [name, "error".into(), message.unwrap_or_default()];
    };
    let state = match plan.changes().count() {
        0 => "no change".into(),
        files => count(files, "file"),
    };
    let mut counts = Vec::new();
    for outcome in Outcome::ALL {
        let hooks = plan.count(outcome);
        if hooks > 0 {
            counts.push(format!("{hooks} {}", outcome.name()));
        }
    }
    if !plan.rules.is_empty() {
        counts.push(super::rules::tally(&plan.rules));
    }
    if counts.is_empty() && any_has_hooks {
        return [name, state, "no hooks".into()];
    }
    [name, state, counts.join(", ")]
}

/// What a gap is about. Hooks and rules sort before notes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Subject {
    Row {
        /// `hook` or `rule`.
        noun: &'static str,
        outcome: Outcome,
        host: &'static str,
    },
    Note,
}

/// Where one kind of gap occurs.
#[derive(Default)]
struct Kind<'a> {
    rows: usize,
    projects: BTreeSet<&'a Path>,
    /// The first place that has each wording.
    wordings: BTreeMap<&'a Reason, String>,
}

pub fn gaps(page: &mut Page, projects: &[Project], base: Base) {
    let kinds = gaps_by_kind(projects, base);
    if kinds.is_empty() {
        return;
    }
    page.gap();
    page.line(BOLD, "Gaps by kind");
    for ((subject, id), kind) in &kinds {
        let projects = count(kind.projects.len(), "project");
        page.raw(match subject {
            Subject::Row {
                noun,
                outcome,
                host,
            } => format!(
                "  {} on {host}: {id}, {} in {projects}",
                paint(style_of(*outcome), outcome.name()),
                count(kind.rows, noun)
            ),
            Subject::Note => format!("  {}: {id}, in {projects}", paint(CYAN, "note")),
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

fn gaps_by_kind<'a>(projects: &'a [Project], base: Base) -> BTreeMap<(Subject, &'a str), Kind<'a>> {
    let mut kinds: BTreeMap<_, Kind> = BTreeMap::new();
    for plan in projects.iter().filter_map(|project| project.plan.as_ref()) {
        let hooks = plan.hooks.iter();
        let hooks = hooks.map(|it| ("hook", it.outcome, it.host, &it.span, &it.reasons));
        let rules = plan.rules.iter();
        let rules = rules.map(|it| ("rule", it.outcome, it.host, &it.rule.span, &it.reasons));
        for (noun, outcome, host, span, reasons) in hooks.chain(rules) {
            for reason in reasons {
                let subject = Subject::Row {
                    noun,
                    outcome,
                    host: host.id,
                };
                let kind = kinds.entry((subject, reason.id)).or_default();
                kind.rows += 1;
                kind.projects.insert(&plan.project);
                kind.wordings
                    .entry(reason)
                    .or_insert_with(|| place_of(span, base));
            }
        }
        for note in &plan.notes {
            let kind = kinds.entry((Subject::Note, note.id)).or_default();
            kind.projects.insert(&plan.project);
            kind.wordings
                .entry(note)
                .or_insert_with(|| base.shown(&plan.project));
        }
    }
    kinds
}

fn place_of(span: &Span, base: Base) -> String {
    format!("{}:{}", base.shown(&span.file), span.line)
}
