//! One table for all hosts: a row for each hook, a column for each host, and each reason once.

use super::tally;
use crate::claude::Hook;
use crate::compat::Outcome;
use crate::migrate::{Plan, Planned};
use crate::report::text::{BOLD, CYAN, DIM, Page, RED, aligned, clipped, paint, style_of, widen};
use crate::tables::claude::GUARD_LOST;
use crate::tables::{CLAUDE, Reason};
use anstyle::Style;
use indexmap::{IndexMap, IndexSet};
use std::collections::HashMap;

/// One hook.
struct Row<'a> {
    hook: &'a Hook,
    /// By column. A host may have nothing to say of a hook.
    on_hosts: Vec<Option<&'a Planned>>,
}

impl<'a> Row<'a> {
    fn planned(&self) -> impl Iterator<Item = &'a Planned> {
        self.on_hosts.iter().flatten().copied()
    }

    fn worst(&self) -> Option<Outcome> {
        self.planned().map(|planned| planned.outcome).max()
    }
}

/// A line of the table, before its cells are padded.
#[derive(Default)]
struct Line {
    cells: Vec<String>,
    styles: Vec<Style>,
    warning: Option<Reason>,
}

impl Line {
    fn push(&mut self, style: Style, cell: impl Into<String>) {
        self.cells.push(cell.into());
        self.styles.push(style);
    }
}

/// The reasons, numbered from 1. Those that differ only in the host's name share a number.
#[derive(Default)]
struct Footnotes<'a> {
    /// The wordings of each cause, by the cause without the host's name and by its fix.
    wordings: IndexMap<(String, &'a str), IndexSet<&'a str>>,
}

impl<'a> Footnotes<'a> {
    fn number_of(&mut self, reason: &'a Reason, host_title: &str) -> usize {
        let cause = reason.why.replace(host_title, "");
        let entry = self.wordings.entry((cause, &reason.fix));
        let number = entry.index() + 1;
        entry.or_default().insert(&reason.why);
        number
    }

    fn show(&self, page: &mut Page) {
        for (index, ((_, fix), wordings)) in self.wordings.iter().enumerate() {
            let mark = format!("[{}]", index + 1);
            let why = wordings.iter().copied().collect::<Vec<_>>().join(" ");
            page.paragraph(&format!("  {mark:4} why: "), DIM, &why);
            if !fix.is_empty() {
                let indent = mark.len().max(4);
                page.paragraph(&format!("  {:indent$} fix: ", ""), CYAN, fix);
            }
        }
    }
}

pub fn hooks(page: &mut Page, plan: &Plan) {
    let mut hosts: IndexMap<&str, Vec<&Planned>> = IndexMap::new();
    for planned in &plan.hooks {
        hosts.entry(planned.host.title).or_default().push(planned);
    }
    if hosts.is_empty() {
        return;
    }
    let mut footnotes = Footnotes::default();
    let mut lines = vec![heading(hosts.keys().copied())];
    for row in rows(&hosts) {
        lines.push(line(plan, &row, &mut footnotes));
    }

    page.gap();
    show_tallies(page, &hosts);
    page.gap();
    show_lines(page, &lines);
    page.gap();
    footnotes.show(page);
    if plan.count(Outcome::Skipped) > 0 {
        let fix = "You chose to leave it out. Choose again with `--review`.";
        page.paragraph("  skipped: ", DIM, fix);
    }
}

/// Those that need attention come last, where the question is.
fn rows<'a>(hosts: &IndexMap<&str, Vec<&'a Planned>>) -> Vec<Row<'a>> {
    let mut rows = IndexMap::new();
    for (column, of_host) in hosts.values().enumerate() {
        // A file on one line may hold the same hook twice.
        let mut copies: HashMap<_, usize> = HashMap::new();
        for planned in of_host {
            let hook = &planned.hook;
            let key = (&hook.span.file, hook.span.line, &hook.id);
            let copy = copies.entry(key).or_default();
            *copy += 1;
            let row = rows.entry((key, *copy)).or_insert_with(|| Row {
                hook,
                on_hosts: vec![None; hosts.len()],
            });
            row.on_hosts[column] = Some(planned);
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(Row::worst);
    rows
}

fn heading<'a>(hosts: impl Iterator<Item = &'a str>) -> Line {
    let mut line = Line::default();
    let of_hook = ["Hook", "Event", "Matcher"].into_iter();
    for title in of_hook.chain(hosts).chain(["Where"]) {
        line.push(BOLD, title);
    }
    line
}

fn line<'a>(plan: &Plan, row: &Row<'a>, footnotes: &mut Footnotes<'a>) -> Line {
    let mut line = Line::default();
    line.push(Style::new(), row.hook.title());
    line.push(Style::new(), clipped(&row.hook.event_name, 24));
    line.push(Style::new(), clipped(&row.hook.matcher, 24));
    for planned in &row.on_hosts {
        match planned {
            Some(planned) => line.push(style_of(planned.outcome), verdict(planned, footnotes)),
            None => line.push(DIM, "-"),
        }
    }
    if let Some(Planned { span, .. }) = row.planned().next() {
        line.push(DIM, format!("{}:{}", plan.shown(&span.file), span.line));
    }
    line.warning = lost_guard(row);
    line
}

/// The outcome, and the numbers of its reasons.
fn verdict<'a>(planned: &'a Planned, footnotes: &mut Footnotes<'a>) -> String {
    let mut numbers = IndexSet::new();
    for reason in &planned.reasons {
        if !reason.is(&GUARD_LOST) {
            numbers.insert(footnotes.number_of(reason, planned.host.title).to_string());
        }
    }
    let outcome = planned.outcome.name();
    if numbers.is_empty() {
        return outcome.to_owned();
    }
    format!("{outcome} [{}]", Vec::from_iter(numbers).join(","))
}

/// This warning is too grave for a footnote.
fn lost_guard(row: &Row) -> Option<Reason> {
    let mut hosts = Vec::new();
    for planned in row.planned() {
        if planned.reasons.iter().any(|reason| reason.is(&GUARD_LOST)) {
            hosts.push(planned.host.title);
        }
    }
    if hosts.is_empty() {
        return None;
    }
    Some(GUARD_LOST.reason(&[("host", &hosts.join(" or "))]))
}

fn show_tallies(page: &mut Page, hosts: &IndexMap<&str, Vec<&Planned>>) {
    let width = hosts.keys().map(|title| title.len()).max().unwrap_or(0);
    for (title, of_host) in hosts {
        let direction = format!("{} → {title:width$}", CLAUDE.title);
        page.raw(format!("{}  {}", paint(BOLD, &direction), tally(of_host)));
    }
}

fn show_lines(page: &mut Page, lines: &[Line]) {
    let mut widths = vec![0; lines[0].cells.len()];
    for line in lines {
        widen(&mut widths, &line.cells);
    }
    for line in lines {
        page.raw(format!("  {}", aligned(&widths, &line.cells, &line.styles)));
        if let Some(warning) = &line.warning {
            page.line(RED.bold(), format!("    {}", warning.why));
        }
    }
}
