use crate::doctor::exam::SCOPES;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};

pub static RULE: Rule = Rule {
    id: "not-migrated",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for host in exam
        .hosts
        .iter()
        .filter(|host| !host.table.loads_claude_files())
    {
        for scope in SCOPES
            .into_iter()
            .filter(|scope| host.installed(*scope).is_none())
        {
            if let Some(hook) = exam.sound().find(|hook| hook.scope == scope) {
                let message = format!(
                    "{} is set up here, and runs none of the hooks in this file.",
                    host.table.title
                );
                findings.note(
                    &hook.source.hook.span,
                    message,
                    format!("Run {}.", host.migrate_command(scope)),
                );
            }
        }
    }
}
