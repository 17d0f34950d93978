use crate::doctor::exam::SCOPES;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::hosts::entries;
use crate::places::PROGRAM;
use crate::platform::NEEDS_WSL;

pub static RULE: Rule = Rule {
    id: "bridge-not-on-path",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    let installed = exam.hosts.iter().flat_map(|host| {
        SCOPES
            .into_iter()
            .filter(|scope| host.has_bridge(*scope))
            .filter_map(|scope| host.installed(scope))
    });
    for span in installed
        .map(|(file, _)| file.document.span_of(PROGRAM))
        .take(1)
    {
        if cfg!(windows) {
            findings.error(
                &span,
                format!("The bridge cannot run: {NEEDS_WSL}."),
                "Run the host and hookmigrate in WSL.",
            );
        } else if let Some(problem) = entries::missing_program() {
            findings.error(
                &span,
                problem,
                "Install it as the README says, into a folder on the PATH that the host starts with.",
            );
        }
    }
}
