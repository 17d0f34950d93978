//! The support tables, in Markdown, made from `mappings/`.

use crate::host;
use crate::tables::{CLAUDE, Event, Gap, HostTable, fill};
use std::fmt::Write;

pub fn markdown() -> String {
    let tables: Vec<&HostTable> = host::tables().collect();
    let versions: Vec<_> = tables
        .iter()
        .map(|host| format!("{} {}", host.title, host.version))
        .collect();
    let mut page = format!(
        "# What is supported\n\nFor {} {}, {}. \
         `hookmigrate support` makes this page from `mappings/`.\n",
        CLAUDE.title,
        CLAUDE.version,
        versions.join(", ")
    );
    events_table(&mut page, &tables);
    tools_table(&mut page, &tables);
    gaps_table(&mut page, "Differences on every host", CLAUDE.gaps);
    for host in &tables {
        gaps_table(
            &mut page,
            &format!("Differences on {}", host.title),
            host.gaps,
        );
    }
    page
}

fn titles(hosts: &[&HostTable]) -> Vec<&'static str> {
    let mut titles = vec![CLAUDE.title];
    titles.extend(hosts.iter().map(|host| host.title));
    titles
}

fn events_table(page: &mut String, hosts: &[&HostTable]) {
    let mut head = titles(hosts);
    head.push("Where it is missing");
    start_table(page, "Events", &head);
    for event in Event::all() {
        let mut cells = vec![format!("`{}`", event.name())];
        for host in hosts {
            cells.push(code_list(host.rows_for(event).map(|row| row.host)));
        }
        cells.push(event.facts().instead.unwrap_or_default().to_owned());
        add_row(page, &cells);
    }
}

fn tools_table(page: &mut String, hosts: &[&HostTable]) {
    start_table(page, "Tools", &titles(hosts));
    for name in CLAUDE.tool_names() {
        let mut all_rows = hosts.iter().flat_map(|host| host.tools);
        if !all_rows.any(|row| row.claude == name) {
            continue;
        }
        let mut cells = vec![format!("`{name}`")];
        for host in hosts {
            let rows = host.tools.iter().filter(|row| row.claude == name);
            cells.push(code_list(rows.map(|row| row.host)));
        }
        add_row(page, &cells);
    }
    let mut mcp = vec![format!("`{}server__tool`", CLAUDE.mcp_prefix)];
    for host in hosts {
        mcp.push(format!(
            "`{}server{}tool`",
            host.mcp_prefix, host.mcp_separator
        ));
    }
    add_row(page, &mcp);
}

fn gaps_table(page: &mut String, title: &str, gaps: &[&Gap]) {
    start_table(
        page,
        title,
        &["Gap", "Reported for", "What differs", "What to do"],
    );
    for gap in gaps.iter().filter(|gap| gap.is_conditional()) {
        let mut why = fill(gap.why, &[("host", "the host")]);
        if gap.why.starts_with("{host}") {
            why.replace_range(..1, "T");
        }
        let cells = [
            format!("`{}`", gap.id),
            conditions(gap),
            why,
            gap.fix.unwrap_or_default().to_owned(),
        ];
        add_row(page, &cells);
    }
}

fn conditions(gap: &Gap) -> String {
    let mut parts = Vec::new();
    if !gap.events.is_empty() {
        parts.push(code_list(gap.events.iter().map(|event| event.name())));
    }
    if !gap.when_text.is_empty() {
        let texts = gap
            .when_text
            .iter()
            .map(|choices| choices.split('|').next().unwrap_or_default());
        parts.push(format!("scripts that mention {}", code_list(texts)));
    }
    if let Some(key) = gap.when_key {
        parts.push(format!("hooks with `{key}`"));
    }
    if let Some(value) = gap.when_value.or(gap.when_named) {
        parts.push(format!("matching `{value}`"));
    }
    if gap.when_prints {
        parts.push("hooks that may print".to_owned());
    }
    if gap.when_narrowed {
        parts.push("with a matcher".to_owned());
    }
    if gap.when_native {
        parts.push("with `--native`".to_owned());
    }
    parts.join("; ")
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

fn start_table(page: &mut String, title: &str, head: &[&str]) {
    writeln!(page, "\n## {title}\n").ok();
    add_row(page, head);
    add_row(page, &vec!["---"; head.len()]);
}

fn add_row(page: &mut String, cells: &[impl AsRef<str>]) {
    for cell in cells {
        write!(page, "| {} ", cell.as_ref().replace('|', "\\|")).ok();
    }
    page.push_str("|\n");
}
