//! Everything that the rules look at, read once.

use crate::claude::{self, Command, LoadedHook, Program, Settings};
use crate::compat::{Assessment, Skips};
use crate::host::entries::{self, Installed, Mode};
use crate::host::{self, Host, HostFile, Setup, Trust};
use crate::jsonc::{RawHook, Shape, Span, Unreadable};
use crate::places::{self, Scope};
use crate::tables::{CLAUDE, Event, Gap, HostTable, Reason};
use std::path::{Path, PathBuf};

pub const SCOPES: [Scope; 2] = [Scope::Project, Scope::User];

pub struct DoctorContext {
    pub project: PathBuf,
    pub(super) settings: Settings,
    pub(super) unreadable: Vec<Unreadable>,
    pub(super) plugin_problems: Vec<Reason>,
    pub(super) hooks: Vec<ClaudeHook>,
    /// Only those that the project or the user has set up.
    pub(super) hosts: Vec<HostContext>,
}

pub(super) struct ClaudeHook {
    pub source: LoadedHook,
    pub scope: Scope,
    pub program: Program,
}

pub(super) struct HostContext {
    pub host: &'static dyn Host,
    pub table: &'static HostTable,
    pub setup: Setup,
    pub trust: Trust,
    project: PathBuf,
    /// The hooks that people wrote in the host's own files.
    pub own: Vec<OwnHook>,
}

pub(super) struct OwnHook {
    pub listed: RawHook,
    pub program: Program,
}

/// A hook that a host would run.
pub struct Live {
    pub host: &'static str,
    pub event: String,
    pub matcher: String,
    pub label: String,
    pub span: Span,
    pub is_bridged: bool,
}

impl DoctorContext {
    pub fn of(project: &Path) -> Self {
        let (settings, unreadable) = Settings::load_what_can_be(Some(project));
        let settings = settings.with_ignored_files_personal();
        let (mut hooks, mut plugin_problems) = (Vec::new(), Vec::new());
        let managed = (
            settings
                .managed
                .iter()
                .flat_map(|layer| layer.sources())
                .collect(),
            Vec::new(),
        );
        for (scope, (sources, problems)) in SCOPES
            .map(|scope| (scope, settings.sources(scope)))
            .into_iter()
            .chain([(Scope::User, managed)])
        {
            plugin_problems.extend(problems);
            hooks.extend(sources.into_iter().map(|source| ClaudeHook {
                program: Program::of_hook(&source.hook, project),
                source,
                scope,
            }));
        }

        let set_up = host::ALL.iter().filter(|host| {
            host.table().is_set_up(project) || entries::has_marker(host.table(), &settings)
        });
        let hosts = set_up.map(|host| HostContext::of(*host, project)).collect();
        Self {
            project: project.to_owned(),
            settings,
            unreadable,
            plugin_problems,
            hooks,
            hosts,
        }
    }

    pub(super) fn shown(&self, path: &Path) -> String {
        places::shown(path, &self.project)
    }

    pub(super) fn host(&self, table: &HostTable) -> Option<&HostContext> {
        self.hosts.iter().find(|host| host.table.id == table.id)
    }

    /// The hooks that a migration of this scope would take.
    pub(super) fn of_scope(&self, scope: Scope) -> impl Iterator<Item = &ClaudeHook> {
        let managed = self
            .settings
            .managed
            .as_ref()
            .map(|layer| &layer.document.path);
        self.hooks
            .iter()
            .filter(move |hook| hook.scope == scope && Some(&hook.source.hook.span.file) != managed)
    }

    /// Claude hooks with nothing wrong in their entry.
    pub(super) fn sound(&self) -> impl Iterator<Item = &ClaudeHook> {
        self.hooks.iter().filter(|hook| hook.source.fault.is_none())
    }

    /// Claude hooks that never fire for one of these reasons.
    pub(super) fn faults(&self, gaps: &[&Gap]) -> impl Iterator<Item = (&LoadedHook, &Reason)> {
        let faulty = self
            .hooks
            .iter()
            .filter_map(|hook| Some((&hook.source, hook.source.fault.as_ref()?)));
        faulty.filter(|(_, fault)| gaps.iter().any(|gap| fault.is(gap)))
    }

    /// The commands of every host, each with the place of its hook.
    pub(super) fn programs(&self) -> impl Iterator<Item = (&Span, &Program)> {
        let own = self
            .hosts
            .iter()
            .flat_map(|host| &host.own)
            .map(|hook| (&hook.listed.span, &hook.program));
        self.sound()
            .map(|hook| (&hook.source.hook.span, &hook.program))
            .chain(own)
    }

    pub fn live(&self) -> Vec<Live> {
        let on = self.settings.disabled().is_none();
        let entry = |host, listed: &RawHook, is_bridged| Live {
            host,
            event: listed.event.clone(),
            matcher: listed.matcher().to_owned(),
            label: claude::label(&listed.handler),
            span: listed.span.clone(),
            is_bridged,
        };
        let in_claude = self
            .sound()
            .filter(|hook| on && hook.source.rejection.is_none());
        let mut live: Vec<_> = in_claude
            .map(|hook| entry(CLAUDE.title, &hook.source.listed, false))
            .collect();
        for host in &self.hosts {
            let bridged = self
                .bridged(host)
                .into_iter()
                .map(|source| entry(host.table.title, &source.listed, true));
            let direct = host
                .setup
                .running(host.table, host.trust)
                .filter(|hook| entries::mode_of(&hook.handler) != Some(Mode::Bridge));
            live.extend(bridged.chain(direct.map(|hook| entry(host.table.title, hook, false))));
        }
        live
    }

    /// The Claude hooks that the bridge is installed to run, with each one's host.
    pub fn migrated(&self) -> impl Iterator<Item = (&'static HostTable, &LoadedHook)> {
        self.hosts.iter().flat_map(|host| {
            self.bridged(host)
                .into_iter()
                .map(|source| (host.table, source))
        })
    }

    fn bridged(&self, host: &HostContext) -> Vec<&LoadedHook> {
        let scopes = SCOPES
            .into_iter()
            .filter(|scope| self.settings.disabled().is_none() && host.has_bridge(*scope));
        let of_scope = |scope| {
            let skips = Skips::read(&self.project, scope).unwrap_or_default();
            let sources = self.of_scope(scope).map(|hook| &hook.source);
            sources.filter(move |source| {
                !skips.has(&source.hook, host.table)
                    && Assessment::of(source, host.table).outcome.runs()
            })
        };
        scopes.flat_map(of_scope).collect()
    }
}

impl ClaudeHook {
    pub fn is(&self, event: Event) -> bool {
        self.source.hook.event() == Some(event)
    }

    pub fn is_guard(&self) -> bool {
        self.source.hook.is_guard()
    }
}

impl HostContext {
    fn of(host: &'static dyn Host, project: &Path) -> Self {
        let (table, setup) = (host.table(), host.setup(project));
        let folders = [
            (table.variables.project, project),
            (CLAUDE.variables.project, project),
        ];
        let with_program = |listed: &RawHook| {
            let command = Command {
                line: listed.command().to_owned(),
                args: None,
                in_powershell: false,
            };
            let beside = host.program_path(listed).map(|path| Command {
                line: path.to_string_lossy().into(),
                args: Some(Vec::new()),
                ..command.clone()
            });
            OwnHook {
                listed: listed.clone(),
                program: Program::of(&beside.unwrap_or(command), project, &folders),
            }
        };
        let listed = setup
            .files
            .iter()
            .filter(|file| !file.is_claudes)
            .flat_map(|file| &file.document.hooks);
        let is_own = |listed: &&RawHook| {
            entries::mode_of(&listed.handler) != Some(Mode::Bridge)
                && !matches!(listed.shape, Shape::Shadowed(_))
        };
        Self {
            own: listed.filter(is_own).map(with_program).collect(),
            host,
            table,
            trust: host.trust(project),
            project: project.to_owned(),
            setup,
        }
    }

    pub fn installed(&self, scope: Scope) -> Option<(&HostFile, Installed)> {
        let path = self.table.entries_file(&self.project, scope);
        let mut files = self.setup.files.iter();
        let file = files.find(|file| file.scope == scope && file.document.path == path)?;
        let installed = Installed::read(self.table, Some(&file.document));
        installed.mode.map(|_| (file, installed))
    }

    pub fn has_bridge(&self, scope: Scope) -> bool {
        self.installed(scope)
            .is_some_and(|(_, installed)| installed.mode == Some(Mode::Bridge))
    }

    /// The Claude hooks that the host runs by itself, with its own payload.
    pub fn unbridged<'a>(
        &'a self,
        exam: &'a DoctorContext,
    ) -> impl Iterator<Item = &'a ClaudeHook> {
        let loaded: Vec<_> = self
            .setup
            .files
            .iter()
            .filter(|file| file.is_claudes && file.rejection.is_none())
            .map(|file| &file.document.path)
            .collect();
        let is_loaded = move |hook: &&ClaudeHook| {
            loaded.contains(&&hook.source.hook.span.file)
                && !(hook.scope == Scope::Project && self.setup.ignores_project)
        };
        exam.sound().filter(is_loaded).filter(|hook| {
            self.table.own_event(&hook.source.hook.event_name).is_some()
                && hook.source.hook.command().is_some()
        })
    }

    pub fn migrate_command(&self, scope: Scope) -> String {
        format!(
            "`{} --to {}{}`",
            places::PROGRAM,
            self.table.id,
            scope.flag()
        )
    }
}
