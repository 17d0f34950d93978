//! One project's permission rules, for a terminal. Rules that fare alike share a line.

use super::plan::reason;
use super::text::{BOLD, DIM, Page, clipped, count, paint, style_of};
use crate::compat::Outcome;
use crate::migrate::{Plan, PlannedRule};
use crate::tables::CLAUDE;
use std::collections::BTreeMap;

/// How many rules of a group are named.
const NAMED: usize = 3;

pub fn section(page: &mut Page, plan: &Plan) {
    for of_host in plan.rules.chunk_by(|a, b| a.host.id == b.host.id) {
        let title = format!("{} → {}", CLAUDE.title, of_host[0].host.title);
        page.gap();
        page.raw(format!("{}  {}", paint(BOLD, &title), tally(of_host)));
        page.gap();
        for group in groups(of_host) {
            add_group(page, plan, &group);
        }
    }
}

pub fn tally(rules: &[PlannedRule]) -> String {
    let mut parts = Vec::new();
    for outcome in Outcome::ALL {
        let number = rules.iter().filter(|it| it.outcome == outcome).count();
        if number > 0 {
            parts.push(format!("{number} {}", outcome.name()));
        }
    }
    format!("{}: {}", count(rules.len(), "rule"), parts.join(", "))
}

fn groups(rules: &[PlannedRule]) -> Vec<Vec<&PlannedRule>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for planned in rules {
        let gaps: Vec<_> = planned.reasons.iter().map(|reason| reason.id).collect();
        let group = groups.entry((planned.outcome, gaps)).or_default();
        group.push(planned);
    }
    groups.into_values().collect()
}

fn add_group(page: &mut Page, plan: &Plan, group: &[&PlannedRule]) {
    let first = group[0];
    let shown = group.iter().take(NAMED);
    let names: Vec<_> = shown.map(|it| clipped(&it.rule.label, 32)).collect();
    let mut names = names.join(", ");
    if group.len() > NAMED {
        names = format!("{names} and {} more", group.len() - NAMED);
    }
    let span = &first.rule.span;
    let place = format!("{}:{}", plan.shown(&span.file), span.line);
    page.raw(format!(
        "  {}  {names}  {}",
        paint(style_of(first.outcome), first.outcome.name()),
        paint(DIM, &place)
    ));
    for why in &first.reasons {
        reason(page, why);
    }
    let others = group.iter().take(NAMED).skip(1);
    let others: Vec<_> = others.filter_map(|it| it.rule.instead()).collect();
    if !others.is_empty() {
        let text = format!("Likewise `{}`.", others.join("`, `"));
        page.paragraph("         ", DIM, &text);
    }
}
