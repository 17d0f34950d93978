//! What `doctor` found, for a terminal and as JSON.

use super::excerpt::Excerpts;
use super::sarif::Alert;
use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, YELLOW, clipped, count, paint, safe};
use crate::compat::{Finding, Level};
use crate::doctor::Live;
use crate::jsonc::Span;
use crate::sys::paths::Base;
use anstyle::Style;
use serde_json::{Value, json};
use std::collections::HashMap;

fn place(span: &Span, project: Base) -> String {
    format!("{}:{}", project.shown(&span.file), span.line)
}

pub fn text(findings: &[Finding], project: Base) -> Page {
    let mut page = Page::default();
    let mut excerpts = Excerpts::default();
    for of_stage in findings.chunk_by(|a, b| a.stage == b.stage) {
        page.gap();
        page.line(BOLD.underline(), of_stage[0].stage.name());
        for of_rule in of_stage.chunk_by(|a, b| (a.level, a.rule) == (b.level, b.rule)) {
            for alike in grouped(of_rule, |finding| &finding.help) {
                page.gap();
                add_findings(&mut page, &alike, &mut excerpts, project);
            }
        }
    }
    page
}

/// Findings of one rule that have the same fix. Each text stands once.
fn add_findings(page: &mut Page, alike: &[&Finding], excerpts: &mut Excerpts, project: Base) {
    let first = alike[0];
    let (style, level) = match first.level {
        Level::Error => (RED, "error"),
        Level::Warning => (YELLOW, "warning"),
        Level::Note => (CYAN, "note"),
    };
    let title = paint(style.bold(), &format!("{level}[{}]", first.rule));
    if alike.len() == 1 {
        page.raw(format!("{title}  {}", safe(&place(&first.span, project))));
        if let Some(line) = excerpts.at(&first.span) {
            page.raw(format!("  {} {line}", paint(DIM, "   |")));
        }
        page.paragraph("  why: ", DIM, &first.message);
    } else {
        page.raw(format!("{title}  {}", count(alike.len(), "place")));
        for same in grouped(alike.iter().copied(), |finding| &finding.message) {
            for of_file in same.chunk_by(|a, b| a.span.file == b.span.file) {
                page.paragraph("   at: ", DIM, &places(of_file, project));
            }
            page.paragraph("  why: ", DIM, &same[0].message);
        }
    }
    page.paragraph("  fix: ", CYAN, &first.help);
}

/// As in `settings.json:9, 12, 15`.
fn places(of_file: &[&Finding], project: Base) -> String {
    let mut lines: Vec<_> = of_file.iter().map(|it| it.span.line.to_string()).collect();
    lines.dedup();
    format!(
        "{}:{}",
        project.shown(&of_file[0].span.file),
        lines.join(", ")
    )
}

/// In the order of each group's first finding.
fn grouped<'a>(
    findings: impl IntoIterator<Item = &'a Finding>,
    key: fn(&Finding) -> &String,
) -> Vec<Vec<&'a Finding>> {
    let (mut groups, mut indexes) = (Vec::<Vec<_>>::new(), HashMap::new());
    for finding in findings {
        let index = *indexes.entry(key(finding)).or_insert(groups.len());
        if index == groups.len() {
            groups.push(Vec::new());
        }
        groups[index].push(finding);
    }
    groups
}

fn count_at(findings: &[Finding], level: Level, noun: &str) -> String {
    let at_level = findings.iter().filter(|finding| finding.level == level);
    count(at_level.count(), noun)
}

pub fn summary(findings: &[Finding], silenced: usize) -> String {
    let silenced = if silenced > 0 {
        format!(", {silenced} silenced")
    } else {
        String::new()
    };
    format!(
        "{}, {}, {}{silenced}.",
        count_at(findings, Level::Error, "error"),
        count_at(findings, Level::Warning, "warning"),
        count_at(findings, Level::Note, "note")
    )
}

fn live_cells(hook: &Live, project: Base) -> [String; 5] {
    let how = if hook.is_bridged {
        "through the bridge"
    } else {
        ""
    };
    [
        clipped(&hook.event, 24),
        clipped(&hook.matcher, 24),
        clipped(&hook.label, 32),
        place(&hook.span, project),
        how.into(),
    ]
}

pub fn live(page: &mut Page, hooks: &[Live], project: Base) {
    for of_host in hooks.chunk_by(|a, b| a.host == b.host) {
        page.gap();
        page.line(BOLD, format!("Live in {}", of_host[0].host));
        let rows: Vec<_> = of_host
            .iter()
            .map(|hook| live_cells(hook, project))
            .collect();
        let columns = Columns::fitting(&rows);
        let styles = [Style::new(), Style::new(), Style::new(), DIM, DIM];
        for row in &rows {
            page.raw(format!("  {}", columns.row(row, styles)));
        }
    }
    if hooks.is_empty() {
        page.gap();
        page.raw("No hooks are live here.");
    }
}

pub fn json(findings: &[Finding], project: Base) -> Value {
    let mut entries = Vec::new();
    for finding in findings {
        entries.push(json!({
            "rule": finding.rule,
            "severity": finding.level,
            "file": project.shown(&finding.span.file),
            "line": finding.span.line,
            "message": finding.message,
            "help": finding.help,
        }));
    }
    json!({ "findings": entries })
}

pub fn alerts(findings: &[Finding]) -> Vec<Alert> {
    findings.iter().map(alert).collect()
}

fn alert(finding: &Finding) -> Alert {
    Alert {
        rule: finding.rule,
        level: finding.level,
        message: format!("{} {}", finding.message, finding.help),
        span: finding.span.clone(),
    }
}
