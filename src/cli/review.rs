//! Going through a migration hook by hook, to take or skip each.

use super::apply::Run;
use super::console;
use crate::claude::Action;
use crate::migrate::{Plan, Planned, Request};
use crate::outcome::{Outcome, Skips};
use crate::report::plan::reason;
use crate::report::text::{BOLD, DIM, Page, paint, style_of};

/// Plans and shows the run again with the user's choices. False if they gave up.
pub fn walk(run: &mut Run, request: &Request) -> bool {
    for index in 0..run.projects.len() {
        let Some(plan) = &run.projects[index].plan else {
            continue;
        };
        let Ok(mut skips) = Skips::read(&plan.project, plan.scope) else {
            continue;
        };
        // Planned with no skips, a hook that was skipped shows what taking it would do.
        let Ok(whole) = Plan::of(&plan.project, request, Some(&Skips::default())) else {
            continue;
        };
        let per_host = whole.hooks.len() / request.hosts.len();
        let on_each_host = |first: usize| {
            whole.hooks[first..]
                .iter()
                .step_by(per_host)
                .collect::<Vec<_>>()
        };
        let hooks: Vec<_> = (0..per_host)
            .map(on_each_host)
            .filter(|hook| hook.iter().any(|planned| planned.outcome.runs()))
            .collect();
        for (number, hook) in hooks.iter().enumerate() {
            let position = format!("{} of {}", number + 1, hooks.len());
            console::print(&describe(hook, &run.name_of(&hook[0].span.file), &position));
            let was_skipped = plan.hooks.iter().any(|planned| {
                planned.hook.id == hook[0].hook.id && planned.outcome == Outcome::Skipped
            });
            let choice = console::ask(
                "This hook?",
                &["take", "skip", "quit"],
                if was_skipped { "skip" } else { "take" },
            );
            let Some(choice) = choice.filter(|choice| *choice != "quit") else {
                console::say("Nothing was written.");
                return false;
            };
            for planned in hook.iter().filter(|planned| planned.outcome.runs()) {
                skips.set(&planned.hook, planned.host, choice == "skip");
            }
        }
        run.replan(index, |project| Plan::of(project, request, Some(&skips)));
    }
    console::say("");
    run.show();
    true
}

fn describe(on_each_host: &[&Planned], file: &str, position: &str) -> Page {
    let (hook, mut page) = (&on_each_host[0].hook, Page("\n".into()));
    page.raw(format!(
        "{}  {}",
        paint(BOLD, &format!("Hook {position}")),
        paint(DIM, &format!("{file}:{}", hook.span.line))
    ));
    page.paragraph(
        "  on:   ",
        DIM,
        &[&hook.event_name, &hook.matcher]
            .into_iter()
            .chain(&hook.handler.condition)
            .cloned()
            .collect::<Vec<_>>()
            .join(" "),
    );
    let source = match &hook.handler.action {
        Action::Command(command) => command.written(),
        Action::Http(webhook) => format!("POST {}", webhook.url),
        _ => hook.label.clone(),
    };
    page.paragraph("  runs: ", DIM, &source);
    for planned in on_each_host {
        page.raw(format!(
            "  {} on {}. Change: {}.",
            paint(style_of(planned.outcome), planned.outcome.name()),
            planned.host.title,
            planned.change
        ));
        planned
            .reasons
            .iter()
            .for_each(|why| reason(&mut page, why));
    }
    page
}
