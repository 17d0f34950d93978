//! Everything that the rules look at, read once.

use crate::bridge::find_git_bash;
use crate::claude::{self, Action, Hook, LoadedHook, Program, Scope, Settings, UserSettings};
use crate::compat::Skips;
use crate::env::Env;
use crate::host::entries::{self, Mode};
use crate::host::{self, ClaudeHook, HostContext};
use crate::jsonc::{RawHook, Span, Unreadable};
use crate::sys::paths::{self, Style};
use crate::tables::{CLAUDE, Gap, HostTable, Reason};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct DoctorContext {
    pub env: Env,
    pub project: PathBuf,
    /// Where a session starts: the project, or a folder in it.
    pub start: PathBuf,
    pub(super) user: UserSettings,
    pub(super) settings: Settings,
    pub(super) unreadable: Vec<Unreadable>,
    pub(super) plugin_problems: Vec<Reason>,
    /// Only on Windows.
    pub(super) git_bash: Option<PathBuf>,
    pub(super) hooks: Rc<[ClaudeHook]>,
    /// Only those that the project or the user has set up.
    pub(super) hosts: Vec<HostContext>,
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

impl Live {
    fn new(host: &'static str, hook: &RawHook, is_bridged: bool) -> Self {
        Self {
            host,
            event: hook.event.clone(),
            matcher: hook.matcher().to_owned(),
            label: claude::label(&hook.handler),
            span: hook.span.clone(),
            is_bridged,
        }
    }
}

impl DoctorContext {
    pub fn of(env: &Env, project: &Path) -> Self {
        let user = UserSettings::read(env);
        let (settings, mut unreadable) = Settings::load_what_can_be(&user, Some(project));
        unreadable.extend(settings.managed.broken.clone());
        let settings = settings.with_ignored_files_personal();
        let (mut loaded, mut plugin_problems) = (Vec::new(), Vec::new());
        for scope in Scope::ALL {
            let (hooks, problems) = settings.hooks_with_front_matter(scope);
            loaded.extend(hooks.into_iter().map(|hook| (scope, hook)));
            plugin_problems.extend(problems);
        }
        let mut git_bash = None;
        if Style::HERE == Style::Windows {
            git_bash = find_git_bash(&env.with(&settings.variables()));
        }
        let hooks: Rc<[_]> = loaded
            .into_iter()
            .map(|(scope, loaded)| ClaudeHook {
                program: program_of(env, &loaded.hook, project, git_bash.as_deref()),
                loaded,
                scope,
            })
            .collect();

        let mut hosts = Vec::new();
        for host in host::ALL {
            if host.is_set_up(env, project) || host.has_marked(&settings) {
                hosts.push(HostContext::new(*host, env, project, hooks.clone()));
            }
        }
        Self {
            env: env.clone(),
            project: project.to_owned(),
            start: project.to_owned(),
            user,
            settings,
            unreadable,
            plugin_problems,
            git_bash,
            hooks,
            hosts,
        }
    }

    /// PowerShell then runs the hooks.
    pub(super) fn lacks_bash(&self) -> bool {
        Style::HERE == Style::Windows && self.git_bash.is_none()
    }

    pub fn shown(&self, path: &Path) -> String {
        paths::shown(&self.env, path, &self.project)
    }

    /// The hooks that a migration of this scope would take.
    pub(super) fn of_scope(&self, scope: Scope) -> impl Iterator<Item = &ClaudeHook> {
        let hooks = self.hooks.iter();
        hooks.filter(move |it| it.scope == scope || it.scope == Scope::Managed)
    }

    /// Claude's hooks that have nothing wrong in their entry.
    pub(super) fn sound(&self) -> impl Iterator<Item = &ClaudeHook> {
        let hooks = self.hooks.iter();
        hooks.filter(|hook| hook.loaded.dead_reason.is_none())
    }

    /// Claude's hooks that never fire for one of these reasons.
    pub(super) fn dead_hooks(&self, gaps: &[&Gap]) -> Vec<(&LoadedHook, &Reason)> {
        let mut dead = Vec::new();
        for ClaudeHook { loaded, .. } in self.hooks.iter() {
            if let Some(reason) = &loaded.dead_reason
                && gaps.iter().any(|gap| reason.is(gap))
            {
                dead.push((loaded, reason));
            }
        }
        dead
    }

    /// The commands of every host, each with the place of its hook.
    pub(super) fn programs(&self) -> impl Iterator<Item = (&Span, &Program)> {
        let of_claude = self.sound().map(|it| (&it.loaded.hook.span, &it.program));
        let own = self.hosts.iter().flat_map(|host| &host.own);
        of_claude.chain(own.map(|hook| (&hook.raw.span, &hook.program)))
    }

    /// What a session that begins in `start` would run.
    pub fn live(&self) -> Vec<Live> {
        if self.start == self.project {
            return self.live_in_project();
        }
        let below = Self::of(&self.env, &self.start);
        let mut live = below.live_in_claude();
        for host in &self.hosts {
            if host.table.files.only_in_start_folder {
                let host = HostContext::new(host.host, &self.env, &self.start, below.hooks.clone());
                live.extend(below.live_in(&host));
            } else {
                live.extend(self.live_in(host));
            }
        }
        live
    }

    fn live_in_project(&self) -> Vec<Live> {
        let mut live = self.live_in_claude();
        for host in &self.hosts {
            live.extend(self.live_in(host));
        }
        live
    }

    fn live_in_claude(&self) -> Vec<Live> {
        let mut live = Vec::new();
        for hook in self.sound().filter(|hook| hook.loaded.rejection.is_none()) {
            if self.settings.disabled_in(hook.scope).is_none() {
                live.push(Live::new(CLAUDE.title, &hook.loaded.raw, false));
            }
        }
        live
    }

    fn live_in(&self, host: &HostContext) -> Vec<Live> {
        let mut live = Vec::new();
        if host.setup.all_off.is_none() {
            for loaded in self.bridged(host) {
                live.push(Live::new(host.table.title, &loaded.raw, true));
            }
        }
        for hook in host.setup.running(host.table, host.trust) {
            if entries::mode_of(&hook.handler) != Some(Mode::Bridge) {
                live.push(Live::new(host.table.title, hook, false));
            }
        }
        live
    }

    /// The Claude hooks that the bridge is installed to run, with each one's host.
    pub fn migrated(&self) -> Vec<(&'static HostTable, &LoadedHook)> {
        let mut migrated = Vec::new();
        for host in &self.hosts {
            migrated.extend(self.bridged(host).into_iter().map(|it| (host.table, it)));
        }
        migrated
    }

    fn bridged(&self, host: &HostContext) -> Vec<&LoadedHook> {
        let mut bridged = Vec::new();
        for scope in Scope::ALL {
            // Any entry runs the managed hooks.
            let has_bridge = match scope {
                Scope::Managed => Scope::ALL.iter().any(|it| host.has_bridge(*it)),
                _ => host.has_bridge(scope),
            };
            if self.settings.disabled_in(scope).is_some() || !has_bridge {
                continue;
            }
            let skips = Skips::read(&self.env, &self.project, scope).unwrap_or_default();
            for ClaudeHook { loaded, .. } in self.hooks.iter().filter(|it| it.scope == scope) {
                if !skips.has(&loaded.hook, host.table) && host.host.assess(loaded).outcome.runs() {
                    bridged.push(loaded);
                }
            }
        }
        bridged
    }
}

/// On a Windows without Git Bash, a command that PowerShell can run is read as PowerShell.
fn program_of(env: &Env, hook: &Hook, project: &Path, git_bash: Option<&Path>) -> Program {
    let program = Program::of_hook(env, hook, project);
    if Style::HERE != Style::Windows || git_bash.is_some() {
        return program;
    }
    let mut hook = hook.clone();
    if let Action::Command(command) = &mut hook.handler.action
        && !super::rules::is_for_bash(command, &program)
    {
        command.in_powershell = true;
        return Program::of_hook(env, &hook, project);
    }
    program
}
