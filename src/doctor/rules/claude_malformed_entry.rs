//! Finds Claude hook entries that are malformed, or shadowed by a duplicate key.

use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::tables::claude::{HOOKS_NOT_AN_OBJECT, MALFORMED, SHADOWED};

pub static RULE: Rule = Rule {
    id: "claude-malformed-entry",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for (loaded, problem) in context.dead_hooks(&[&MALFORMED, &HOOKS_NOT_AN_OBJECT, &SHADOWED]) {
        let voids_file = problem.is(&MALFORMED)
            && loaded
                .hook
                .event()
                .is_some_and(|event| event.facts().malformed_voids_file);
        let consequence = if voids_file {
            " On this event that voids the whole file, permissions included."
        } else {
            ""
        };
        findings.error(
            &loaded.place(),
            format!("{}{consequence}", problem.why),
            &problem.fix,
        );
    }
}
