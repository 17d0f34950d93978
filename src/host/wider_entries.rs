//! The entries that serve more sessions than a target's own: the user's, and the system's.

use super::entries::{Installed, TIMEOUT_MARGIN};
use super::{Host, Target};
use crate::claude::{Hook, Scope, UserSettings};
use crate::compat::Assessment;

pub struct WiderEntries(Vec<(Scope, Installed)>);

impl WiderEntries {
    /// Only those that the host loads, and whose bridge can read its settings.
    pub fn of(host: &dyn Host, target: Target, user: &UserSettings) -> Self {
        let scopes: &[_] = match target.scope {
            Scope::Project if user.is_readable() => &[Scope::User, Scope::Managed],
            Scope::Project | Scope::User => &[Scope::Managed],
            Scope::Managed => &[],
        };
        let mut all = Vec::new();
        for file in host
            .setup_without_siblings(target.env, target.project)
            .files
        {
            let is_ours = file.document.path == host.entries_file(target.with_scope(file.scope));
            if is_ours && scopes.contains(&file.scope) && file.rejection.is_none() {
                all.push((
                    file.scope,
                    Installed::read(host.table(), Some(&file.document)),
                ));
            }
        }
        all.retain(|(_, installed)| !installed.subscriptions.is_empty());
        Self(all)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn scopes(&self) -> impl Iterator<Item = Scope> {
        self.0.iter().map(|(scope, _)| *scope)
    }

    /// Whether one of them meets every call of the hook, and waits for it.
    pub fn serve(&self, hook: &Hook, assessment: &Assessment) -> bool {
        let needed = assessment.subscriptions.to_run();
        let time = hook.timeout() + TIMEOUT_MARGIN;
        self.0.iter().any(|(_, installed)| {
            needed.beyond(&installed.subscriptions).is_empty()
                && installed.timeout.is_none_or(|given| given >= time)
        })
    }
}
