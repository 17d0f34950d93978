//! Entries that a hook needs only if its code does certain things. Each costs a start of the bridge
//! on a tool call, so a hook whose code shows that it cannot do them goes without.

use super::{Assessment, KnownEffects, MatchedTools, Subscriptions};
use crate::claude::{Hook, Origin, Program};
use crate::tables::HostEvent;
use std::path::Path;

#[derive(Debug, Default)]
pub struct PossibleNeeds {
    for_context: Subscriptions,
    for_env_file: Subscriptions,
}

impl PossibleNeeds {
    pub(super) fn of(rows: &[&HostEvent], tools: &MatchedTools) -> Self {
        let tools: Vec<_> = tools.all().collect();
        let mut needs = Self::default();
        for row in rows {
            let for_context = Subscriptions::from_table(row.context_subscribes, &tools);
            needs.for_context.add_all(&for_context);
            let for_env_file = Subscriptions::from_table(row.env_file_subscribes, &tools);
            needs.for_env_file.add_all(&for_env_file);
        }
        needs
    }

    pub fn all(&self) -> Subscriptions {
        self.for_context.and(&self.for_env_file)
    }

    /// Those that the hook's code does not rule out.
    pub fn of_code(
        &self,
        hook: &Hook,
        program: &Program,
        project: &Path,
        known: &KnownEffects,
    ) -> Subscriptions {
        // The team's entries must not depend on a script that differs from one machine to the next.
        let mut files = program.files.iter();
        if hook.origin == Origin::Shared && !files.all(|file| file.path.starts_with(project)) {
            return self.all();
        }
        let mut needed = Subscriptions::default();
        if !self.for_context.is_empty() && known.may_give_context(program) {
            needed.add_all(&self.for_context);
        }
        if !self.for_env_file.is_empty() && known.may_write_env_file(program) {
            needed.add_all(&self.for_env_file);
        }
        needed
    }
}

impl Assessment {
    pub fn add_needs_of(
        &mut self,
        hook: &Hook,
        program: &Program,
        project: &Path,
        known: &KnownEffects,
    ) {
        let needed = self.possible.of_code(hook, program, project, known);
        self.subscriptions.add_all(&needed);
    }
}
