//! The results of `verify`, for a terminal and as JSON.

use super::text::{BOLD, Columns, DIM, GREEN, Page, RED, YELLOW, paint};
use crate::claude::Scope;
use crate::verify::{Check, Outcome, Status, Verification};
use anstyle::Style;
use serde_json::{Value, json};

pub fn text(result: &Verification) -> Page {
    let mut page = Page::default();
    page.raw("");
    page.raw(heading(result));
    let rows: Vec<_> = result.checks.iter().map(cells).collect();
    let columns = Columns::fitting(&rows);
    for (row, check) in rows.iter().zip(&result.checks) {
        let (_, style) = label_of(check.status);
        let line = columns.row(row, [style, Style::new(), Style::new()]);
        page.raw(format!("  {line}"));
    }
    let label = match result.outcome {
        Outcome::CouldNotRun => "  cause: ",
        _ => "  likely cause: ",
    };
    for cause in &result.causes {
        page.paragraph(label, YELLOW.bold(), cause);
    }
    page
}

fn heading(result: &Verification) -> String {
    let is_partial = result
        .checks
        .iter()
        .any(|it| it.status == Status::NotChecked);
    let (outcome, style) = match result.outcome {
        Outcome::Proved if is_partial => ("proved, apart from what was not checked", YELLOW),
        Outcome::Proved => ("proved", GREEN),
        Outcome::NotProved => ("not proved", RED),
        Outcome::CouldNotRun => ("could not run", RED),
    };
    let mut name = result.host.title.to_owned();
    let mut aside = format!("{:.1} s", result.took.as_secs_f64());
    if let Some(version) = &result.version {
        name = format!("{name} {version}");
        if version != result.host.version {
            aside = format!("{aside}; the tables are of {}", result.host.version);
        }
    }
    format!(
        "{}: {} {}",
        paint(BOLD, &name),
        paint(style.bold(), outcome),
        paint(DIM, &format!("({aside})"))
    )
}

fn label_of(status: Status) -> (&'static str, Style) {
    match status {
        Status::Passed => ("ok", GREEN),
        Status::Failed => ("failed", RED),
        Status::NotChecked => ("not checked", YELLOW),
    }
}

fn cells(check: &Check) -> [String; 3] {
    let name = match check.scope {
        Some(Scope::User) => format!("{} (user)", check.name),
        _ => check.name.to_owned(),
    };
    [label_of(check.status).0.into(), name, check.detail.clone()]
}

pub fn json(results: &[Verification]) -> Value {
    let mut hosts = Vec::new();
    for result in results {
        hosts.push(json!({
            "host": result.host.id,
            "version": result.version,
            "tables_version": result.host.version,
            "outcome": result.outcome,
            "seconds": result.took.as_secs_f64(),
            "checks": result.checks,
            "causes": result.causes,
        }));
    }
    json!({ "hosts": hosts })
}
