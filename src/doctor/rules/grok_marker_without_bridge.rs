use crate::doctor::exam::SCOPES;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::report::sarif::Level;
use crate::tables::grok::TABLE;

pub static RULE: Rule = Rule {
    id: "grok-marker-without-bridge",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let Some(grok) = exam.host(&TABLE) else {
        return;
    };
    let mut lone = Vec::from_iter(grok.host.lone_marker_in_git(&exam.project));
    for scope in SCOPES {
        lone.extend(grok.host.lone_markers(&exam.project, scope));
    }
    for (span, reason) in lone {
        findings.reason(Level::Error, &span, &reason);
    }
}
