//! Finds hooks under an event that Claude Code does not have.

use crate::compat::{Findings, Level, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::claude::UNKNOWN_EVENT;

pub static RULE: Rule = Rule {
    id: "claude-unknown-event",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (loaded, problem) in context.dead_hooks(&[&UNKNOWN_EVENT]) {
        if !is_run_by_a_host(context, &loaded.hook.event_name) {
            findings.reason(Level::Error, &loaded.place(), problem);
        }
    }
}

/// A host that loads Claude Code's files also runs its own events from them.
fn is_run_by_a_host(context: &DoctorContext, event: &str) -> bool {
    context
        .hosts
        .iter()
        .any(|host| host.table.loads_claude_files && host.table.own_events.contains(&event))
}
