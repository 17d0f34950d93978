//! The settings that are read once for a whole batch of projects.

use super::{Layer, Managed, Origin, Scope, Settings};
use crate::env::Env;
use crate::jsonc::Unreadable;
use std::sync::OnceLock;

/// The layers that hold in every project.
#[derive(Clone)]
pub struct UserSettings {
    pub(super) env: Env,
    pub(super) user: Result<Option<Layer>, Unreadable>,
    pub(super) managed: Managed,
    live_hook_count: OnceLock<usize>,
    live_rule_count: OnceLock<usize>,
}

impl UserSettings {
    pub fn read(env: &Env) -> Self {
        Self {
            env: env.clone(),
            user: Layer::read(&Settings::user_file(env), Origin::User),
            managed: Managed::read(env),
            live_hook_count: OnceLock::new(),
            live_rule_count: OnceLock::new(),
        }
    }

    pub fn is_readable(&self) -> bool {
        self.user.is_ok()
    }

    /// Of the user's file and the plugins that it enables.
    pub fn live_hook_count(&self) -> usize {
        *self.live_hook_count.get_or_init(|| {
            let (settings, _) = Settings::load_what_can_be(self, None);
            let (hooks, _) = settings.hooks(Scope::User);
            hooks.iter().filter(|it| it.dead_reason.is_none()).count()
        })
    }

    /// Of the user's file.
    pub fn live_rule_count(&self) -> usize {
        *self.live_rule_count.get_or_init(|| {
            let (settings, _) = Settings::load_what_can_be(self, None);
            let rules = settings.rules_for(Scope::User).into_iter();
            rules
                .filter(|it| it.scope.is_some() && it.parsed.is_ok())
                .count()
        })
    }
}
