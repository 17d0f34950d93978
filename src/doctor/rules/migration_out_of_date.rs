//! Finds entries that a new migration would change.

use crate::claude::Scope;
use crate::compat::{Findings, KnownEffects, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::HostContext;
use crate::jsonc::Span;
use crate::migrate::{Plan, Request, Source, Step};

pub static RULE: Rule = Rule {
    id: "migration-out-of-date",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    // The entries for the hooks of an unreadable file would look stale.
    if !context.unreadable.is_empty() {
        return;
    }
    for host in &context.hosts {
        for scope in Scope::ALL {
            check_scope(context, host, scope, findings);
        }
    }
}

fn check_scope(context: &DoctorContext, host: &HostContext, scope: Scope, findings: &mut Findings) {
    let Some((file, _)) = host.installed(scope) else {
        return;
    };
    let project = match scope {
        Scope::User | Scope::Managed => context.env.home(),
        Scope::Project => &context.project,
    };
    let request = Request {
        env: context.env.clone(),
        user: context.user.clone(),
        hosts: vec![host.host],
        scope,
        mode: None,
        as_team: false,
        only_migrated: true,
        known_effects: KnownEffects::default(),
    };
    let hooks: Vec<_> = context
        .of_scope(scope)
        .map(|hook| (&hook.loaded, &hook.program))
        .collect();
    let source = Source {
        project,
        request: &request,
        settings: &context.settings,
        hooks: &hooks,
    };
    let Ok(plan) = Plan::of_source(&source, None) else {
        return;
    };
    for edit in plan.changes().filter(|edit| edit.step == Step::Entries) {
        let after = edit.after.as_deref().unwrap_or_default();
        let span = Span::at(&edit.path, first_changed_line(&file.document.bytes, after));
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

fn first_changed_line(before: &[u8], after: &[u8]) -> usize {
    let same = before.iter().zip(after).take_while(|(old, new)| old == new);
    same.filter(|(byte, _)| **byte == b'\n').count() + 1
}
