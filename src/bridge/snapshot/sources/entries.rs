//! Compares what the session's hooks and rules need with the entries that the host has.

use super::{Reader, Running};
use crate::claude::Program;
use crate::compat::{KnownEffects, ToolList};
use crate::env::PROGRAM;
use crate::host::Target;
use crate::host::entries::{Installed, TIMEOUT_MARGIN};
use crate::sys::paths;
use crate::tables::{Event, HostTable};
use std::path::Path;

pub(super) fn tools_served_after(table: &HostTable, installed: &Installed) -> Option<ToolList> {
    let mut rows = table.rows_for(Event::PreToolUse);
    if rows.all(|row| row.context_subscribes.is_empty()) {
        return None;
    }
    let entries = installed
        .subscriptions
        .on(table.host_event(Event::PostToolUse)?);
    Some(entries.map(|it| it.tool.as_str()).collect())
}

impl Reader<'_> {
    pub(super) fn note_unserved_rule(&mut self, project: &Path) {
        if let Some(rule) = self.rules.unserved.take() {
            self.notify(&format!(
                "the permission rule at {}:{} does not hold for every call with the present \
                 entries. Run `{PROGRAM} --to {}{}`, then restart.",
                paths::shown(self.env, &rule.file, project),
                rule.line,
                self.table.id,
                self.scope.flag(),
            ));
        }
    }

    fn is_served(&self, running: &Running, installed: &Installed, known: &KnownEffects) -> bool {
        let (hook, assessment) = (&running.hook.hook, &running.assessment);
        let mut needed = assessment.subscriptions.to_run();
        // Scripts are read only if that can change the answer.
        let possible = assessment.possible.all();
        if !possible.beyond(&installed.subscriptions).is_empty() {
            let project = &self.header.launchers[running.hook.launcher].project;
            let program = Program::of_hook(self.env, hook, project);
            needed.add_all(&assessment.possible.of_code(hook, &program, project, known));
        }
        let time = hook.timeout() + TIMEOUT_MARGIN;
        needed.beyond(&installed.subscriptions).is_empty()
            && installed.timeout.is_none_or(|given| given >= time)
    }

    pub(super) fn note_missing_entries(&mut self, project: &Path, installed: &Installed) {
        let known = KnownEffects::default();
        let mut unserved = self
            .running
            .iter()
            .filter(|it| !self.is_served(it, installed, &known));
        let Some(Running { hook: first, .. }) = unserved.next() else {
            return;
        };
        let others = match unserved.count() {
            0 => String::new(),
            count => format!(", and {count} more,"),
        };
        let target = Target {
            env: self.env,
            project,
            scope: self.scope,
        };
        let notice = format!(
            "the {} hook at {}:{}{others} cannot run fully with the entries in {}. \
             Run `{PROGRAM} --to {}{}`, then restart.",
            first.hook.event_name,
            target.shown(&first.hook.span.file),
            first.hook.span.line,
            target.shown(&self.host.entries_file(target)),
            self.table.id,
            self.scope.flag(),
        );
        self.notify(&notice);
    }
}
