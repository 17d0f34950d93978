use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::hosts::Trust;
use crate::json::Span;
use crate::places::Scope;
use crate::report::sarif::Level;

pub static RULE: Rule = Rule {
    id: "untrusted-folder",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for host in exam
        .hosts
        .iter()
        .filter(|host| host.trust != Trust::Trusted)
    {
        let mut gated =
            host.setup.files.iter().filter(|file| {
                file.scope == Scope::Project || host.setup.needs_trust_for_user_hooks
            });
        let Some(file) = gated
            .rfind(|file| !file.document.hooks.is_empty() && !file.is_claudes)
            .or_else(|| {
                host.unbridged(exam).next().and_then(|hook| {
                    host.setup.files.iter().find(|file| {
                        file.scope == Scope::Project
                            && file.document.path == hook.source.hook.span.file
                    })
                })
            })
        else {
            continue;
        };
        let (level, state) = match host.trust {
            Trust::NotAsked => (
                Level::Note,
                "has not been asked to trust this folder on this machine",
            ),
            _ => (Level::Error, "does not trust this folder"),
        };
        let span = Span::at(&file.document.path, file.document.hooks[0].event_line);
        findings.add(
            level,
            &span,
            format!(
                "{} {state}, and runs these hooks only where it does.",
                host.table.title
            ),
            host.table.trust_step,
        );
    }
}
