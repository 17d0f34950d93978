use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::tables::claude::{MALFORMED, SHADOWED};

pub static RULE: Rule = Rule {
    id: "claude-malformed-entry",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (source, fault) in exam.faults(&[&MALFORMED, &SHADOWED]) {
        let voids_file = fault.is(&MALFORMED)
            && source
                .hook
                .event()
                .is_some_and(|event| event.facts().malformed_voids_file);
        let consequence = if voids_file {
            " On this event that voids the whole file, permissions included."
        } else {
            ""
        };
        findings.error(
            &source.place(),
            format!("{}{consequence}", fault.why),
            &fault.fix,
        );
    }
}
