//! Finds hosts that are set up but run none of the Claude hooks.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};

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
            if let Some(hook) = context
                .sound()
                .find(|hook| hook.scope == scope && hook.loaded.hook.owner.is_none())
            {
                let message = format!(
                    "{} is set up here, and runs none of the hooks in this file.",
                    host.table.title
                );
                findings.note(
                    &hook.loaded.hook.span,
                    message,
                    format!("Run {}.", host.migrate_command(scope)),
                );
            }
        }
    }
}
