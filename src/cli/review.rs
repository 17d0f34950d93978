//! Going through a migration hook by hook and rule by rule, to take or skip each.

use super::apply::Run;
use super::console;
use crate::claude::{Hook, Origin};
use crate::compat::{Outcome, Skips};
use crate::migrate::{Plan, Planned, PlannedRule, Request};
use crate::report::plan::reason;
use crate::report::text::{BOLD, DIM, Page, paint, style_of};

const KEEP_REST: &str = "keep the rest as they are";

/// Plans and shows the run again with the user's choices. False if they gave up.
pub fn walk(run: &mut Run, request: &Request) -> bool {
    for index in 0..run.projects.len() {
        let Some(plan) = &run.projects[index].plan else {
            continue;
        };
        let Ok(mut skips) = Skips::read(&plan.env, &plan.project, plan.scope) else {
            continue;
        };
        // Planned with no skips, a hook that was skipped shows what taking it would do.
        let Ok(whole) = Plan::of(&plan.project, request, Some(&Skips::default())) else {
            continue;
        };
        let hooks = running_hooks(&whole, request.hosts.len());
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
        if !walk_rules(run, &whole, request.hosts.len(), &mut skips) {
            console::say("Nothing was written.");
            return false;
        }
        run.replan(index, |project| Plan::of(project, request, Some(&skips)));
    }
    console::say("");
    run.show();
    true
}

/// False if the user gave up.
fn walk_rules(run: &Run, whole: &Plan, hosts: usize, skips: &mut Skips) -> bool {
    let rules = enforced_rules(whole, hosts);
    for (number, on_each_host) in rules.iter().enumerate() {
        let rule = &on_each_host[0].rule;
        let position = format!("{} of {}", number + 1, rules.len());
        let file = run.name_of(&rule.span.file);
        console::print(&describe_rule(on_each_host, &file, &position));
        let was_skipped = on_each_host.iter().any(|it| skips.has_rule(rule, it.host));
        let default = if was_skipped { "skip" } else { "take" };
        match console::ask("This rule?", &["take", "skip", KEEP_REST, "quit"], default) {
            None | Some("quit") => return false,
            Some(KEEP_REST) => break,
            Some(choice) => {
                for planned in on_each_host.iter().filter(|it| it.outcome.runs()) {
                    skips.set_rule(rule, planned.host, choice == "skip");
                }
            }
        }
    }
    true
}

/// Each rule that would hold somewhere and is not managed, with its outcome on each host.
fn enforced_rules(plan: &Plan, hosts: usize) -> Vec<Vec<&PlannedRule>> {
    let per_host = plan.rules.len() / hosts;
    let mut rules = Vec::new();
    for first in 0..per_host {
        let on_each_host: Vec<_> = plan.rules[first..].iter().step_by(per_host).collect();
        let is_managed = on_each_host[0].rule.scope.is_none();
        if !is_managed && on_each_host.iter().any(|planned| planned.outcome.runs()) {
            rules.push(on_each_host);
        }
    }
    rules
}

fn describe_rule(on_each_host: &[&PlannedRule], file: &str, position: &str) -> Page {
    let rule = &on_each_host[0].rule;
    let mut page = Page("\n".into());
    page.raw(format!(
        "{}  {}",
        paint(BOLD, &format!("Rule {position}")),
        paint(DIM, &format!("{file}:{}", rule.span.line))
    ));
    page.paragraph(&format!("  {}: ", rule.list.name()), DIM, &rule.label);
    for planned in on_each_host {
        let outcome = paint(style_of(planned.outcome), planned.outcome.name());
        page.raw(format!("  {outcome} on {}.", planned.host.title));
        for why in &planned.reasons {
            reason(&mut page, why);
        }
    }
    page
}

/// Each hook that would run somewhere and is not managed, with its outcome on each host.
fn running_hooks(plan: &Plan, hosts: usize) -> Vec<Vec<&Planned>> {
    let per_host = plan.hooks.len() / hosts;
    let mut hooks = Vec::new();
    for first in 0..per_host {
        let on_each_host: Vec<_> = plan.hooks[first..].iter().step_by(per_host).collect();
        let is_managed = on_each_host[0].hook.origin == Origin::Managed;
        if !is_managed && on_each_host.iter().any(|planned| planned.outcome.runs()) {
            hooks.push(on_each_host);
        }
    }
    hooks
}

/// The hook's label, with the folders that the command puts before it.
fn program_of(hook: &Hook) -> String {
    let line = hook.command().map(|command| command.line.as_str());
    let words = line.and_then(shlex::split).unwrap_or_default();
    let ending = format!("/{}", hook.label);
    words
        .into_iter()
        .find(|word| word.ends_with(&ending) && !word.contains(['=', ':', '@', ' ']))
        .unwrap_or_else(|| hook.label.clone())
}

/// A command, a URL or an `if` rule may hold a secret, so the hook goes by its place and its label.
fn describe(on_each_host: &[&Planned], file: &str, position: &str) -> Page {
    let hook = &on_each_host[0].hook;
    let mut page = Page("\n".into());
    page.raw(format!(
        "{}  {}",
        paint(BOLD, &format!("Hook {position}")),
        paint(DIM, &format!("{file}:{}", hook.span.line))
    ));
    let mut occasion = format!("{} {}", hook.event_name, hook.matcher);
    if hook.handler.condition.is_some() {
        occasion += " (with an `if` rule)";
    }
    page.paragraph("  on:   ", DIM, &occasion);
    page.paragraph("  runs: ", DIM, &program_of(hook));
    for planned in on_each_host {
        page.raw(format!(
            "  {} on {}. Change: {}.",
            paint(style_of(planned.outcome), planned.outcome.name()),
            planned.host.title,
            planned.change
        ));
        for why in &planned.reasons {
            reason(&mut page, why);
        }
    }
    page
}
