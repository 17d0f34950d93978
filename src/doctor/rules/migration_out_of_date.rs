use crate::doctor::exam::SCOPES;
use crate::doctor::{DoctorContext, Findings, Rule, Stage};
use crate::json::Span;
use crate::migrate::{Plan, Request, Step};

pub static RULE: Rule = Rule {
    id: "migration-out-of-date",
    stage: Stage::NeverLoaded,
    check,
};

fn check(exam: &DoctorContext, findings: &mut Findings) {
    for (host, scope) in exam
        .hosts
        .iter()
        .flat_map(|host| SCOPES.map(|scope| (host, scope)))
    {
        let Some((file, _)) = host.installed(scope) else {
            continue;
        };
        let project = if scope == crate::places::Scope::User {
            crate::places::home()
        } else {
            exam.project.clone()
        };
        let request = Request {
            hosts: vec![host.host],
            scope,
            mode: None,
            as_team: false,
            only_migrated: true,
        };
        let hooks: Vec<_> = exam
            .of_scope(scope)
            .map(|hook| (&hook.source, &hook.program))
            .collect();
        let plan = Plan::of_hooks(&project, &request, &exam.settings, &hooks, None)
            .ok()
            .filter(|_| exam.unreadable.is_empty());
        for edit in plan
            .iter()
            .flat_map(Plan::changes)
            .filter(|edit| edit.step == Step::Entries)
        {
            let (before, after) = (
                &file.document.bytes,
                edit.after.as_deref().unwrap_or_default(),
            );
            let same = before.iter().zip(after).take_while(|(old, new)| old == new);
            let span = Span::at(
                &edit.path,
                same.filter(|(byte, _)| **byte == b'\n').count() + 1,
            );
            let message = format!(
                "An entry for {} is missing, edited by hand, or out of step with the Claude hooks.",
                host.table.title
            );
            findings.error(
                &span,
                message,
                format!("Run {}.", host.migrate_command(scope)),
            );
        }
    }
}
