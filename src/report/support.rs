//! The support tables, in Markdown, made from `mappings/`.

use crate::hosts;
use crate::tables::{CLAUDE, Event, Gap, HostTable, fill};
use std::fmt::Write;

pub fn markdown() -> String {
    let tables: Vec<&HostTable> = hosts::ALL.iter().map(|host| host.table()).collect();
    let versions: Vec<_> = tables
        .iter()
        .map(|host| format!("{} {}", host.title, host.version))
        .collect();
    let mut page = format!(
        "# What is supported\n\nFor {} {}, {}. `hookmigrate support` makes this page from `mappings/`.\n",
        CLAUDE.title,
        CLAUDE.version,
        versions.join(" and ")
    );
    let titles = || {
        [CLAUDE.title]
            .into_iter()
            .chain(tables.iter().map(|host| host.title))
            .map(str::to_owned)
    };

    let events = Event::all().map(|event| {
        let cells = tables
            .iter()
            .map(|host| code_list(host.moments_of(event).map(|row| row.host)));
        [format!("`{}`", event.name())]
            .into_iter()
            .chain(cells)
            .chain([event.facts().instead.to_owned()])
            .collect()
    });
    table(
        &mut page,
        "Events",
        titles().chain(["Where it is missing".into()]).collect(),
        events,
    );

    let on = |host: &HostTable, name: &str| {
        code_list(
            host.tools
                .iter()
                .filter(|row| row.claude == name)
                .map(|row| row.host),
        )
    };
    let mapped = CLAUDE.tool_names().filter(|name| {
        tables
            .iter()
            .any(|host| host.tools.iter().any(|row| row.claude == *name))
    });
    let tools = mapped.map(|name| {
        [format!("`{name}`")]
            .into_iter()
            .chain(tables.iter().map(|host| on(host, name)))
            .collect()
    });
    let mcp = tables
        .iter()
        .map(|host| format!("`{}server{}tool`", host.mcp_prefix, host.mcp_separator));
    let mcp = [format!("`{}server__tool`", CLAUDE.mcp_prefix)]
        .into_iter()
        .chain(mcp)
        .collect();
    table(&mut page, "Tools", titles().collect(), tools.chain([mcp]));

    let sections = [("Differences on every host".to_owned(), CLAUDE.gaps)].into_iter();
    for (title, gaps) in sections.chain(
        tables
            .iter()
            .map(|host| (format!("Differences on {}", host.title), host.gaps)),
    ) {
        let rows = gaps.iter().filter(|gap| gap.is_conditional()).map(|gap| {
            vec![
                format!("`{}`", gap.id),
                conditions(gap),
                fill(gap.why, &[("host", "the host")]),
                gap.fix.to_owned(),
            ]
        });
        table(
            &mut page,
            &title,
            ["Gap", "Reported for", "What differs", "What to do"]
                .map(str::to_owned)
                .into(),
            rows,
        );
    }
    page
}

fn conditions(gap: &Gap) -> String {
    let texts = gap
        .when_text
        .iter()
        .map(|choices| choices.split('|').next().unwrap_or_default());
    let parts = [
        (!gap.events.is_empty()).then(|| code_list(gap.events.iter().map(|event| event.name()))),
        (!gap.when_text.is_empty()).then(|| format!("scripts that mention {}", code_list(texts))),
        (!gap.when_key.is_empty()).then(|| format!("hooks with `{}`", gap.when_key)),
        [gap.when_value, gap.when_named]
            .into_iter()
            .find(|value| !value.is_empty())
            .map(|value| format!("matching `{value}`")),
        gap.when_narrowed.then(|| "with a matcher".to_owned()),
        gap.when_native.then(|| "with `--native`".to_owned()),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("; ")
}

fn code_list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    let mut names: Vec<_> = names.map(|name| format!("`{name}`")).collect();
    names.dedup();
    if names.is_empty() {
        "no".into()
    } else {
        names.join(", ")
    }
}

fn table(
    page: &mut String,
    title: &str,
    head: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
) {
    writeln!(page, "\n## {title}\n").ok();
    let rule = vec!["---".to_owned(); head.len()];
    for row in [head, rule].into_iter().chain(rows) {
        writeln!(
            page,
            "| {} |",
            row.iter()
                .map(|cell| cell.replace('|', "\\|"))
                .collect::<Vec<_>>()
                .join(" | ")
        )
        .ok();
    }
}
