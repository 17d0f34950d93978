//! One project's plan, for a terminal.

use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, clipped, count, paint, style_of};
use crate::claude::Scope;
use crate::compat::Outcome;
use crate::env::PROGRAM;
use crate::host::entries::Mode;
use crate::migrate::{Plan, Planned};
use crate::tables::claude::GUARD_LOST;
use crate::tables::{CLAUDE, HostTable, Reason};
use anstyle::Style;
use std::collections::{BTreeMap, BTreeSet};

pub fn hooks(page: &mut Page, plan: &Plan) {
    for of_host in plan.hooks.chunk_by(|a, b| a.host.id == b.host.id) {
        hooks_of_host(page, plan, of_host);
    }
}

fn hooks_of_host(page: &mut Page, plan: &Plan, hooks: &[Planned]) {
    let title = format!("{} → {}", CLAUDE.title, hooks[0].host.title);
    let counts = tally(&hooks.iter().collect::<Vec<_>>());
    page.gap();
    page.raw(format!("{}  {counts}", paint(BOLD, &title)));

    let rows: Vec<_> = hooks.iter().map(|planned| cells(plan, planned)).collect();
    let columns = Columns::fitting(&rows);
    let unstyled = Style::new();
    let mut explained = BTreeSet::new();
    for group in grouped_by_reasons(hooks) {
        let first = &hooks[group[0]];
        let styles = [style_of(first.outcome), unstyled, unstyled, unstyled, DIM];
        page.gap();
        for index in group {
            page.raw(format!("  {}", columns.row(&rows[index], styles)));
        }
        for why in &first.reasons {
            if explained.insert(why) || why.is(&GUARD_LOST) {
                reason(page, why);
            } else {
                let reminder = format!("{} (see above)", clipped(&why.why, 76));
                page.paragraph("    why: ", DIM, &reminder);
            }
        }
        if first.outcome == Outcome::Skipped {
            let fix = "You chose to leave it out. Choose again with `--review`.";
            page.paragraph("    fix: ", CYAN, fix);
        }
    }
}

/// The indexes of hooks with the same outcome and reasons, so that each reason is read once.
fn grouped_by_reasons(hooks: &[Planned]) -> Vec<Vec<usize>> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (index, planned) in hooks.iter().enumerate() {
        groups
            .entry((planned.outcome, &planned.reasons))
            .or_default()
            .push(index);
    }
    let mut groups: Vec<_> = groups.into_values().collect();
    groups.sort_by_key(|group| (hooks[group[0]].outcome, group[0]));
    groups
}

pub fn cells(plan: &Plan, planned: &Planned) -> [String; 5] {
    let hook = &planned.hook;
    let place = format!("{}:{}", plan.shown(&planned.span.file), planned.span.line);
    [
        planned.outcome.name().into(),
        clipped(&hook.event_name, 24),
        clipped(&hook.matcher, 24),
        clipped(&hook.label, 32),
        place,
    ]
}

pub fn reason(page: &mut Page, reason: &Reason) {
    if reason.is(&GUARD_LOST) {
        page.line(RED.bold(), format!("    {}", reason.why));
        return;
    }
    page.paragraph("    why: ", DIM, &reason.why);
    if !reason.fix.is_empty() {
        page.paragraph("    fix: ", CYAN, &reason.fix);
    }
}

pub fn tally(hooks: &[&Planned]) -> String {
    let mut parts = Vec::new();
    for outcome in Outcome::ALL {
        let number = hooks.iter().filter(|hook| hook.outcome == outcome).count();
        if number > 0 {
            parts.push(format!("{number} {}", outcome.name()));
        }
    }
    format!("{}: {}", count(hooks.len(), "hook"), parts.join(", "))
}

pub fn notes(page: &mut Page, notes: &[Reason]) {
    page.gap();
    for note in notes {
        page.raw(format!(
            "{} {}",
            paint(CYAN, "note:"),
            clipped(&format!("{} {}", note.why, note.fix), 2000)
        ));
    }
}

pub fn next_steps(page: &mut Page, plans: &[&Plan]) {
    let mut modes: Vec<(&HostTable, Mode)> = plans
        .iter()
        .flat_map(|plan| plan.modes.iter().copied())
        .collect();
    modes.sort_by_key(|(host, _)| host.id);
    modes.dedup_by_key(|(host, mode)| (host.id, *mode));
    if modes.is_empty() {
        return;
    }
    let first = plans[0];
    let is_project = first.scope == Scope::Project;
    let has_bridge = modes.iter().any(|(_, mode)| *mode == Mode::Bridge);

    let mut steps: Vec<String> = Vec::new();
    for (host, _) in &modes {
        let step = if is_project {
            host.trust_step
        } else {
            host.restart_step
        };
        steps.push(step.into());
    }
    steps.dedup();
    if is_project && let Some(step) = commit_step(plans) {
        steps.push(step);
    }
    let folder = if is_project {
        format!("{}/", CLAUDE.files.folder)
    } else {
        first.shown(&crate::claude::Settings::user_file(&first.env))
    };
    steps.push(if has_bridge {
        format!("Keep editing hooks in {folder}. The bridge reads them there.")
    } else {
        format!("The entries are copies: after editing hooks in {folder}, run {PROGRAM} again.")
    });
    if has_bridge && is_project {
        steps.push(format!(
            "Teammates need {PROGRAM} on their PATH too (on Windows, in WSL). Without it, \
             guarded calls are refused."
        ));
    }
    page.gap();
    page.line(BOLD, "Next steps");
    for (index, step) in steps.iter().enumerate() {
        page.paragraph(&format!("  {}. ", index + 1), Style::new(), step);
    }
}

fn commit_step(plans: &[&Plan]) -> Option<String> {
    let [plan] = plans else {
        return Some("In each repository, commit the changed files together.".into());
    };
    let shared = plan.changes().filter(|edit| !edit.is_personal(&plan.env));
    let files: Vec<_> = shared.map(|edit| plan.shown(&edit.real)).collect();
    match files.as_slice() {
        [] => None,
        [file] => Some(format!("Commit {file}.")),
        _ => Some(format!("Commit together: {}.", files.join(", "))),
    }
}
