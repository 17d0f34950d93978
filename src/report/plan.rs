//! One project's plan, for a terminal.

mod table;

pub use table::hooks;

use super::text::{BOLD, CYAN, DIM, Page, RED, count};
use crate::claude::Scope;
use crate::compat::Outcome;
use crate::env::PROGRAM;
use crate::host::entries::Mode;
use crate::migrate::{Plan, Planned};
use crate::tables::claude::GUARD_LOST;
use crate::tables::{CLAUDE, HostTable, Reason};
use anstyle::Style;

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
        page.paragraph("note: ", CYAN, &note.sentence());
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
    if has_bridge {
        steps.push(format!(
            "Run `{PROGRAM} verify`, which proves the wiring on the installed CLI."
        ));
    }
    if is_project && let Some(step) = commit_step(plans) {
        steps.push(step);
    }
    let folder = if is_project {
        format!("{}/", CLAUDE.files.folder)
    } else {
        first.shown(&crate::claude::Settings::main_file(
            &first.env,
            &first.project,
            first.scope,
        ))
    };
    steps.push(if has_bridge {
        format!("Keep editing hooks in {folder}. The bridge reads them there.")
    } else {
        format!("The entries are copies: after editing hooks in {folder}, run {PROGRAM} again.")
    });
    if has_bridge && is_project {
        steps.push(format!(
            "Teammates need {PROGRAM} on their PATH too. Without it, guarded calls are refused."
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
    let shared = plan
        .changes()
        .filter(|edit| !edit.looks_personal(&plan.env));
    let files: Vec<_> = shared.map(|edit| plan.shown(&edit.real)).collect();
    match files.as_slice() {
        [] => None,
        [file] => Some(format!("Commit {file}.")),
        _ => Some(format!("Commit together: {}.", files.join(", "))),
    }
}
