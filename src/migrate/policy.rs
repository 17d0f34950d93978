//! What entries must provide for hooks that are not in the scope's own files: those of a managed
//! policy, and those of the team's plugins.

use super::plan::Source;
use crate::claude::{Hook, Origin, Scope};
use crate::compat::{Assessment, Skips, Subscriptions};
use crate::host::{Host, WiderEntries};
use crate::tables::claude::REQUIRED_PLUGIN_MISSING;
use std::time::Duration;

#[derive(Default)]
pub(super) struct Needs {
    pub subscriptions: Subscriptions,
    /// The timeout of the slowest hook.
    pub longest: Duration,
}

impl Needs {
    fn add(&mut self, host: &dyn Host, hook: &Hook, assessment: &Assessment) {
        let always = Subscriptions::always(host.table());
        self.subscriptions.add_all(&always);
        self.subscriptions.add_all(&assessment.subscriptions);
        self.longest = self.longest.max(hook.timeout());
    }
}

/// Whether a managed hook is served by entries that are not the system's.
pub(super) fn is_guest(hook: &Hook, source: &Source) -> bool {
    hook.origin == Origin::Managed && source.request.scope != Scope::Managed
}

/// Whether the host would start no entry that could run a managed hook.
pub(super) fn is_unreached(host: &dyn Host, source: &Source) -> bool {
    if source.request.scope == Scope::Managed || source.settings.managed.layers.is_empty() {
        return false;
    }
    let target = source.target();
    let of_system = host.installed(target.with_scope(Scope::Managed));
    of_system.mode.is_none()
        && host
            .setup_without_siblings(target.env, target.project)
            .all_off
            .is_some()
}

/// Of the managed hooks that no wider entries serve. Teammates may have another policy.
pub(super) fn of_guests(host: &dyn Host, assessments: &[Assessment], source: &Source) -> Needs {
    let mut needs = Needs::default();
    if source.settings.managed.layers.is_empty() {
        return needs;
    }
    let wider = WiderEntries::of(host, source.target(), &source.request.user);
    for ((loaded, _), assessment) in source.hooks.iter().zip(assessments) {
        let hook = &loaded.hook;
        if is_guest(hook, source) && assessment.outcome.runs() && !wider.serve(hook, assessment) {
            needs.add(host, hook, assessment);
        }
    }
    needs
}

/// Of the plugins that every clone has, even if this user turns one off or replaces it.
pub(super) fn of_cloned_plugins(host: &dyn Host, source: &Source, skips: &Skips) -> Needs {
    let mut needs = Needs::default();
    if source.request.scope != Scope::Project {
        return needs;
    }
    let settings = source.settings.in_fresh_clone();
    for loaded in settings.plugin_hooks(Scope::Project).0 {
        let hook = &loaded.hook;
        if hook.origin != Origin::Shared {
            continue;
        }
        let always = Subscriptions::always(host.table());
        needs.subscriptions.add_all(&always);
        let assessment = host.assess(&loaded);
        let is_left_out = settings.is_disabled_for_team() || skips.has(hook, host.table());
        if assessment.outcome.runs() && !is_left_out {
            needs.add(host, hook, &assessment);
            needs.subscriptions.add_all(&assessment.possible.all());
        }
    }
    needs
}

/// Such a plugin needs entries although it has no hooks yet, so that a session can name it.
pub(super) fn lacks_required_plugin(source: &Source) -> bool {
    if source.request.is_team_only() {
        return false;
    }
    let (_, problems) = source.settings.plugin_hooks(source.request.scope);
    problems.iter().any(|it| it.is(&REQUIRED_PLUGIN_MISSING))
}

#[cfg(test)]
mod tests;
