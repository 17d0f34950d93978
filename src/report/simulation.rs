//! The results of `test`, one row for each host.

use super::log::{hook_name, style_of};
use super::text::{BOLD, Columns, DIM, Page, clipped};
use crate::simulate::Simulation;
use crate::sys::paths::Base;
use anstyle::Style;

pub fn rows(results: &[Simulation], project: Base) -> Page {
    let rows: Vec<_> = results
        .iter()
        .map(|result| cells(result, project))
        .collect();
    let columns = Columns::fitting(&rows);
    let mut page = Page::default();
    for (row, result) in rows.iter().zip(results) {
        let effect = result.effect.map_or(DIM, style_of);
        page.raw(columns.row(row, [BOLD, effect, DIM, Style::new(), Style::new()]));
    }
    page
}

fn cells(result: &Simulation, project: Base) -> [String; 5] {
    let mut deciders = result.deciders();
    let first = deciders
        .next()
        .map(|hook| hook_name(hook, project))
        .unwrap_or_default();
    let decided_by = match deciders.count() {
        0 => first,
        more => format!("{first} and {more} more"),
    };
    let why = result.why.split_whitespace().collect::<Vec<_>>().join(" ");
    let effect = result.effect.map_or("n/a", |effect| effect.name());
    [
        result.host.into(),
        effect.into(),
        format!("{} ms", result.took.as_millis()),
        decided_by,
        clipped(&why, 300),
    ]
}
