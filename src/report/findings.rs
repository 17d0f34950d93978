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

fn place(span: &Span, project: Base) -> String {
    format!("{}:{}", project.shown(&span.file), span.line)
}

pub fn text(findings: &[Finding], project: Base) -> Page {
    let mut page = Page::default();
    let mut excerpts = Excerpts::default();
    for of_stage in findings.chunk_by(|a, b| a.stage == b.stage) {
        page.gap();
        page.line(BOLD.underline(), of_stage[0].stage.name());
        for finding in of_stage {
            let (style, level) = match finding.level {
                Level::Error => (RED, "error"),
                Level::Warning => (YELLOW, "warning"),
                Level::Note => (CYAN, "note"),
            };
            page.gap();
            page.raw(format!(
                "{}  {}",
                paint(style.bold(), &format!("{level}[{}]", finding.rule)),
                safe(&place(&finding.span, project))
            ));
            if let Some(line) = excerpts.at(&finding.span) {
                page.raw(format!("  {} {line}", paint(DIM, "   |")));
            }
            page.paragraph("  why: ", DIM, &finding.message);
            page.paragraph("  fix: ", CYAN, &finding.help);
        }
    }
    page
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
