//! What `doctor` found, for a terminal and as JSON.

use super::sarif::{Alert, Level};
use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, YELLOW, clipped, count, paint, safe};
use crate::doctor::{Finding, Live};
use crate::json::{Span, read_bytes};
use crate::places;
use anstyle::Style;
use serde_json::{Value, json};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

fn place(span: &Span, project: &Path) -> String {
    format!("{}:{}", places::shown(&span.file, project), span.line)
}

#[derive(Default)]
struct SourceLines(HashMap<PathBuf, Vec<String>>);

impl SourceLines {
    /// The line, from near the column if it is a long one.
    fn at(&mut self, span: &Span) -> Option<String> {
        let read = || {
            let bytes = read_bytes(&span.file).ok().flatten().unwrap_or_default();
            encoding_rs::UTF_8
                .decode(&bytes)
                .0
                .lines()
                .map(str::to_owned)
                .collect()
        };
        let line = self
            .0
            .entry(span.file.clone())
            .or_insert_with(read)
            .get(span.line.checked_sub(1)?)?;
        let skipped = if line.len() > 120 {
            span.column.saturating_sub(1)
        } else {
            0
        };
        let text: String = line
            .chars()
            .skip(skipped)
            .skip_while(|letter| letter.is_whitespace())
            .take(120)
            .collect();
        Some(clipped(text.trim_end(), 92)).filter(|text| !text.is_empty())
    }
}

pub fn text(findings: &[Finding], project: &Path) -> Page {
    let (mut page, mut lines) = (Page::default(), SourceLines::default());
    for of_stage in findings.chunk_by(|a, b| a.stage == b.stage) {
        page.gap();
        page.line(BOLD.underline(), of_stage[0].stage.name());
        for finding in of_stage {
            let (style, level) =
                [(RED, "error"), (YELLOW, "warning"), (CYAN, "note")][finding.level as usize];
            page.gap();
            page.raw(format!(
                "{}  {}",
                paint(style.bold(), &format!("{level}[{}]", finding.rule)),
                safe(&place(&finding.span, project))
            ));
            if let Some(line) = lines.at(&finding.span) {
                page.raw(format!("  {} {line}", paint(DIM, "   |")));
            }
            page.paragraph("  why: ", DIM, &finding.message);
            page.paragraph("  fix: ", CYAN, &finding.help);
        }
    }
    page
}

pub fn summary(findings: &[Finding], silenced: usize) -> String {
    let of = |level, noun| {
        count(
            findings
                .iter()
                .filter(|finding| finding.level == level)
                .count(),
            noun,
        )
    };
    let silenced = if silenced > 0 {
        format!(", {silenced} silenced")
    } else {
        String::new()
    };
    format!(
        "{}, {}, {}{silenced}.",
        of(Level::Error, "error"),
        of(Level::Warning, "warning"),
        of(Level::Note, "note")
    )
}

pub fn live(page: &mut Page, hooks: &[Live], project: &Path) {
    let cells = |hook: &Live| {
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
    };
    for of_host in hooks.chunk_by(|a, b| a.host == b.host) {
        page.gap();
        page.line(BOLD, format!("Live in {}", of_host[0].host));
        let rows: Vec<_> = of_host.iter().map(cells).collect();
        let columns = Columns::fitting(&rows);
        rows.iter().for_each(|row| {
            page.raw(format!(
                "  {}",
                columns.row(row, [Style::new(), Style::new(), Style::new(), DIM, DIM])
            ))
        });
    }
    if hooks.is_empty() {
        page.gap();
        page.raw("No hooks are live here.");
    }
}

pub fn json(findings: &[Finding], project: &Path) -> Value {
    let entry = |finding: &Finding| {
        json!({
            "rule": finding.rule,
            "severity": finding.level,
            "file": places::shown(&finding.span.file, project),
            "line": finding.span.line,
            "message": finding.message,
            "help": finding.help,
        })
    };
    json!({ "findings": Value::from_iter(findings.iter().map(entry)) })
}

pub fn alerts(findings: &[Finding]) -> Vec<Alert> {
    let alert = |finding: &Finding| Alert {
        rule: finding.rule,
        level: finding.level,
        message: format!("{} {}", finding.message, finding.help),
        span: finding.span.clone(),
    };
    findings.iter().map(alert).collect()
}
