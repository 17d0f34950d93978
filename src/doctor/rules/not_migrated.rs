//! Finds hosts that are set up but run none of the Claude hooks or rules.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::HostContext;
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "not-migrated",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for host in &context.hosts {
        if host.table.loads_claude_files {
            continue;
        }
        for scope in Scope::ALL {
            let has_any_bridge = Scope::ALL.iter().any(|it| host.has_bridge(*it));
            if host.installed(scope).is_some() || (scope == Scope::Managed && has_any_bridge) {
                continue;
            }
            if let Some((span, lack)) = first_left_behind(context, host, scope) {
                findings.note(
                    &span,
                    format!(
                        "{} is set up here, and {lack} in this file.",
                        host.table.title
                    ),
                    format!("Run {}.", host.migrate_command(scope)),
                );
            }
        }
    }
}

/// The scope's first hook, or else its first rule that the host could enforce.
fn first_left_behind(
    context: &DoctorContext,
    host: &HostContext,
    scope: Scope,
) -> Option<(Span, &'static str)> {
    let mut hooks = context.sound();
    if let Some(hook) = hooks.find(|it| it.scope == scope && it.loaded.hook.owner.is_none()) {
        return Some((hook.loaded.hook.span.clone(), "runs none of the hooks"));
    }
    let mut rules = context.settings.rules().into_iter();
    let rule = rules.find(|rule| {
        rule.scope.unwrap_or(Scope::Managed) == scope && host.host.assess_rule(rule).outcome.runs()
    })?;
    Some((rule.span, "enforces none of the rules"))
}
