//! Adds the managed hooks. Every entry can run them, and the one of the widest scope does.

use super::{Reader, Running, running_hooks, shell_subscription};
use crate::bridge::snapshot::{Section, write_line};
use crate::claude::{Managed, Scope, Settings};
use crate::compat::{ANY_TOOL, ToolList};
use crate::host::entries::Installed;
use crate::host::{Target, WiderEntries};
use crate::tables::claude as gaps;
use anyhow::Result;

impl Reader<'_> {
    /// Returns the hooks that it leaves to a wider entry.
    pub(super) fn add_policy(
        &mut self,
        settings: &Settings,
        installed: &Installed,
    ) -> Result<Vec<Running>> {
        self.refuse_without_policy(settings, installed);
        if settings.managed.layers.is_empty() || settings.disabled_in(Scope::Managed).is_some() {
            return Ok(Vec::new());
        }
        if self.header.plugin_servers.is_empty() {
            self.header.plugin_servers = crate::claude::plugin_servers(settings);
        }
        let wider = WiderEntries::of(self.host, self.target(settings), &self.user);
        let (hooks, problems) = running_hooks(settings, self.host, Scope::Managed, 0)?;
        if wider.is_empty() {
            for problem in problems {
                self.notify(&problem);
            }
        }
        let (left, own): (Vec<_>, Vec<_>) = hooks
            .into_iter()
            .partition(|it| wider.serve(&it.hook.hook, &it.assessment));
        self.running.extend(own);
        if !left.is_empty() {
            self.header.leaves_to.extend(wider.scopes());
        }
        Ok(left)
    }

    /// An identical hook of this scope must not run beside the one that a wider entry runs.
    pub(super) fn write_policy_copies(
        &mut self,
        left: &[Running],
        settings: &Settings,
        lines: &mut String,
    ) -> Result<()> {
        for Running { hook, assessment } in left {
            if let Some(row) = assessment.rows.first() {
                write_line(lines, Section::OfUser(row.claude), &hook.hook.matcher, hook)?;
                // It runs here if the wider entry turns out not to.
                if hook.hook.is_guard() {
                    write_line(lines, Section::Hooks(row.claude), &hook.hook.matcher, hook)?;
                }
            }
        }
        if self.scope != Scope::Managed && !left.is_empty() {
            let of_system = self.installed(&settings.project, Scope::Managed);
            self.header.user_entry_sees_shell |= shell_subscription(self.table)
                .is_some_and(|shell| of_system.subscriptions.covers(&shell));
        }
        Ok(())
    }

    fn refuse_without_policy(&mut self, settings: &Settings, installed: &Installed) {
        let host = ("host", self.table.title);
        // Nobody can tell what a broken file forbids, and Claude Code does not start with one.
        for error in &settings.managed.broken {
            let reason = gaps::MANAGED_BROKEN.reason(&[("cause", &error.to_string()), host]);
            self.lose(ToolList::parse(ANY_TOOL), reason.sentence());
        }
        let mut layers = settings.managed.layers.iter();
        let is_gone = layers.all(|layer| layer.document.root.is_null());
        if self.scope == Scope::Managed && is_gone && !installed.guards.is_empty() {
            let reason = gaps::FILE_GONE.reason(&[
                ("file", &Managed::main_file(self.env).to_string_lossy()),
                ("id", self.table.id),
                ("scope", self.scope.flag()),
                host,
            ]);
            self.lose(installed.guards.clone(), reason.sentence());
        }
    }

    fn target<'a>(&self, settings: &'a Settings) -> Target<'a> {
        Target {
            env: &settings.env,
            project: &settings.project,
            scope: self.scope,
        }
    }
}
