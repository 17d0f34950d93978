//! What a host's own rules of `doctor` look at.

use super::entries::{self, Installed, Mode};
use super::{Host, HostFile, Setup, Target, Trust};
use crate::claude::{Command, LoadedHook, Program, Scope};
use crate::compat::{Findings, Stage};
use crate::env::{Env, PROGRAM};
use crate::jsonc::{RawHook, Shape};
use crate::sys::paths::Style;
use crate::sys::shell::Script;
use crate::tables::{CLAUDE, Event, HostTable};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Lint {
    pub id: &'static str,
    pub stage: Stage,
    pub check: fn(&HostContext, &mut Findings),
}

/// A hook of Claude's settings, with its scripts.
pub struct ClaudeHook {
    pub loaded: LoadedHook,
    pub scope: Scope,
    pub program: Program,
}

/// A hook that someone wrote in the host's own files, with its scripts.
pub struct OwnHook {
    pub raw: RawHook,
    pub program: Program,
}

pub struct HostContext {
    pub host: &'static dyn Host,
    pub table: &'static HostTable,
    pub env: Env,
    pub project: PathBuf,
    pub setup: Setup,
    pub trust: Trust,
    pub own: Vec<OwnHook>,
    claude_hooks: Rc<[ClaudeHook]>,
}

impl ClaudeHook {
    pub fn is(&self, event: Event) -> bool {
        self.loaded.hook.event() == Some(event)
    }

    pub fn is_guard(&self) -> bool {
        self.loaded.hook.is_guard()
    }
}

impl HostContext {
    pub fn new(
        host: &'static dyn Host,
        env: &Env,
        project: &Path,
        claude_hooks: Rc<[ClaudeHook]>,
    ) -> Self {
        let setup = host.setup(env, project);
        let mut own = Vec::new();
        for file in setup.files.iter().filter(|file| !file.is_claudes) {
            for raw in &file.document.hooks {
                let is_entry = entries::mode_of(&raw.handler) == Some(Mode::Bridge);
                if !is_entry && !matches!(raw.shape, Shape::Shadowed(_)) {
                    let program = program_of(host, env, raw, project);
                    let raw = raw.clone();
                    own.push(OwnHook { raw, program });
                }
            }
        }
        Self {
            host,
            table: host.table(),
            env: env.clone(),
            project: project.to_owned(),
            setup,
            trust: host.trust(env, project),
            own,
            claude_hooks,
        }
    }

    pub fn target(&self, scope: Scope) -> Target<'_> {
        Target {
            env: &self.env,
            project: &self.project,
            scope,
        }
    }

    pub fn shown(&self, path: &Path) -> String {
        self.target(Scope::Project).shown(path)
    }

    /// Claude's hooks that have nothing wrong in their entry.
    pub fn sound(&self) -> impl Iterator<Item = &ClaudeHook> {
        let hooks = self.claude_hooks.iter();
        hooks.filter(|hook| hook.loaded.dead_reason.is_none())
    }

    pub fn installed(&self, scope: Scope) -> Option<(&HostFile, Installed)> {
        let path = self.host.entries_file(self.target(scope));
        let mut files = self.setup.files.iter();
        let file = files.find(|file| file.scope == scope && file.document.path == path)?;
        let installed = Installed::read(self.table, Some(&file.document));
        installed.mode.map(|_| (file, installed))
    }

    pub fn has_bridge(&self, scope: Scope) -> bool {
        self.installed(scope)
            .is_some_and(|(_, installed)| installed.mode == Some(Mode::Bridge))
    }

    /// Claude's hooks that the host runs by itself, with its own payload.
    pub fn unbridged(&self) -> impl Iterator<Item = &ClaudeHook> {
        self.sound().filter(|it| {
            let hook = &it.loaded.hook;
            self.loads_claude_file(&hook.span.file)
                && !(it.scope == Scope::Project && self.setup.ignores_project)
                && self.table.own_event(&hook.event_name).is_some()
                && hook.command().is_some()
        })
    }

    fn loads_claude_file(&self, path: &Path) -> bool {
        let mut files = self.setup.files.iter();
        files.any(|file| file.is_claudes && file.rejection.is_none() && file.document.path == path)
    }

    pub fn migrate_command(&self, scope: Scope) -> String {
        format!("`{PROGRAM} --to {}{}`", self.table.id, scope.flag())
    }
}

fn program_of(host: &dyn Host, env: &Env, hook: &RawHook, project: &Path) -> Program {
    let mut command = Command {
        line: hook.command().to_owned(),
        args: None,
        in_powershell: Style::HERE == Style::Windows,
        needs_bash: false,
    };
    if let Some(path) = host.program_path(hook) {
        command.line = path.to_string_lossy().into();
        command.args = Some(Vec::new());
    }
    let mut folders = vec![(CLAUDE.variables.project, project)];
    folders.extend(host.table().variables.project.map(|name| (name, project)));
    let mut program = Program::of(env, &command, project, &folders);
    // A host fills in `$NAME` by bash's rules, whichever shell then runs the command.
    if command.in_powershell && command.args.is_none() {
        program.syntax = Script::parse(&command.line);
    }
    program
}
