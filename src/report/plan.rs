//! One project's plan, for a terminal.

use super::text::{BOLD, CYAN, Columns, DIM, Page, RED, clipped, count, paint, style_of};
use crate::hosts::entries::Mode;
use crate::migrate::{Plan, Planned};
use crate::outcome::Outcome;
use crate::places::{PROGRAM, Scope};
use crate::tables::{CLAUDE, HostTable, Reason, claude::GUARD_LOST};
use anstyle::Style;
use std::collections::{BTreeMap, BTreeSet};

pub fn hooks(page: &mut Page, plan: &Plan) {
    for of_host in plan.hooks.chunk_by(|a, b| a.host.id == b.host.id) {
        let hooks: Vec<_> = of_host.iter().collect();
        page.gap();
        page.raw(format!(
            "{}  {}",
            paint(
                BOLD,
                &format!("{} → {}", CLAUDE.title, of_host[0].host.title)
            ),
            tally(&hooks)
        ));
        let rows: Vec<_> = of_host.iter().map(|planned| cells(plan, planned)).collect();
        let columns = Columns::fitting(&rows);
        // Hooks with the same reasons stand together, so that each reason is read once.
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (index, planned) in of_host.iter().enumerate() {
            groups
                .entry((planned.outcome, &planned.reasons))
                .or_default()
                .push(index);
        }
        let mut groups: Vec<_> = groups.into_iter().collect();
        groups.sort_by_key(|((outcome, _), members)| (*outcome, members[0]));
        let mut told = BTreeSet::new();
        for ((outcome, reasons), members) in groups {
            page.gap();
            for index in members {
                let plain = Style::new();
                page.raw(format!(
                    "  {}",
                    columns.row(&rows[index], [style_of(outcome), plain, plain, plain, DIM])
                ));
            }
            for why in reasons {
                if told.insert(why) || why.is(&GUARD_LOST) {
                    reason(page, why);
                } else {
                    page.paragraph(
                        "    why: ",
                        DIM,
                        &format!("{} (see above)", clipped(&why.why, 76)),
                    );
                }
            }
            if outcome == Outcome::Skipped {
                page.paragraph(
                    "    fix: ",
                    CYAN,
                    "You chose to leave it out. Choose again with `--review`.",
                );
            }
        }
    }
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
        return page.line(RED.bold(), format!("    {}", reason.why));
    }
    page.paragraph("    why: ", DIM, &reason.why);
    if !reason.fix.is_empty() {
        page.paragraph("    fix: ", CYAN, &reason.fix);
    }
}

pub fn tally(hooks: &[&Planned]) -> String {
    let of = |outcome: Outcome| {
        hooks
            .iter()
            .filter(|planned| planned.outcome == outcome)
            .count()
    };
    let parts = Outcome::ALL
        .into_iter()
        .filter(|outcome| of(*outcome) > 0)
        .map(|outcome| format!("{} {}", of(outcome), outcome.name()));
    format!(
        "{}: {}",
        count(hooks.len(), "hook"),
        parts.collect::<Vec<_>>().join(", ")
    )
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
    let Some(first) = plans.first().filter(|_| !modes.is_empty()) else {
        return;
    };
    let is_project = first.scope == Scope::Project;
    let has_bridge = modes.iter().any(|(_, mode)| *mode == Mode::Bridge);

    let mut steps: Vec<String> = modes
        .iter()
        .map(|(host, _)| {
            if is_project {
                host.trust_step
            } else {
                host.restart_step
            }
            .into()
        })
        .collect();
    steps.dedup();
    let files: Vec<_> = first
        .changes()
        .filter(|edit| !edit.is_personal())
        .map(|edit| first.shown(&edit.real))
        .collect();
    match plans {
        _ if !is_project => {}
        [_] if files.is_empty() => {}
        [_] => steps.push(format!(
            "Commit {}{}.",
            if files.len() > 1 { "together: " } else { "" },
            files.join(", ")
        )),
        _ => steps.push("In each repository, commit the changed files together.".into()),
    }
    let folder = if is_project {
        format!("{}/", CLAUDE.files.folder)
    } else {
        first.shown(&crate::claude::Settings::user_file())
    };
    steps.push(match has_bridge {
        true => format!("Keep editing hooks in {folder}. The bridge reads them there."),
        false => {
            format!("The entries are copies: after editing hooks in {folder}, run {PROGRAM} again.")
        }
    });
    if has_bridge && is_project {
        steps.push(format!(
            "Teammates need {PROGRAM} on their PATH too (on Windows, in WSL). Without it, guarded calls are refused."
        ));
    }
    page.gap();
    page.line(BOLD, "Next steps");
    for (index, step) in steps.iter().enumerate() {
        page.paragraph(&format!("  {}. ", index + 1), Style::new(), step);
    }
}
