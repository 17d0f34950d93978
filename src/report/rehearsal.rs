//! What `test` heard, one row for each host.

use super::log::{hook_name, style_of};
use super::text::{BOLD, Columns, DIM, Page, clipped};
use crate::rehearsal::Hearing;
use anstyle::Style;
use std::path::Path;

pub fn rows(hearings: &[Hearing], project: &Path) -> Page {
    let cells = |hearing: &Hearing| {
        let mut deciders = hearing.deciders();
        let first = deciders
            .next()
            .map(|hook| hook_name(hook, project))
            .unwrap_or_default();
        let by = match deciders.count() {
            0 => first,
            more => format!("{first} and {more} more"),
        };
        let why = hearing.why.split_whitespace().collect::<Vec<_>>().join(" ");
        let effect = hearing.effect.map_or("n/a", |effect| effect.name());
        [
            hearing.host.into(),
            effect.into(),
            format!("{} ms", hearing.took.as_millis()),
            by,
            clipped(&why, 300),
        ]
    };
    let rows: Vec<_> = hearings.iter().map(cells).collect();
    let (columns, mut page) = (Columns::fitting(&rows), Page::default());
    for (row, hearing) in rows.iter().zip(hearings) {
        page.raw(columns.row(
            row,
            [
                BOLD,
                hearing.effect.map_or(DIM, style_of),
                DIM,
                Style::new(),
                Style::new(),
            ],
        ));
    }
    page
}
