//! Plans one project's migration. It reads files and changes none.

use super::edits::{Edit, Edits, Step};
use super::record::Record;
use super::rules::{self, PlannedRule};
use super::{notes, target};
use crate::claude::{Hook, LoadedHook, Origin, Program, Scope, Settings, UserSettings};
use crate::compat::{KnownEffects, LocalGuards, Outcome, ProjectConfig, Skips};
use crate::env::Env;
use crate::host::entries::Mode;
use crate::host::{Host, Target};
use crate::jsonc::Span;
use crate::sys::{git, paths};
use crate::tables::{HostTable, Reason};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub struct Request {
    pub env: Env,
    /// Read once for a whole batch.
    pub user: UserSettings,
    pub hosts: Vec<&'static dyn Host>,
    pub scope: Scope,
    /// `None` keeps the mode of the entries that are there.
    pub mode: Option<Mode>,
    /// Plan as a fresh clone on a bare machine would.
    pub as_team: bool,
    /// Pass over hosts of which the project has no trace.
    pub only_migrated: bool,
    pub known_effects: KnownEffects,
}

impl Request {
    /// Whether personal files are out of sight.
    pub(super) fn is_team_only(&self) -> bool {
        self.as_team && self.scope == Scope::Project
    }
}

/// One hook on one host.
#[derive(Debug)]
pub struct Planned {
    pub host: &'static HostTable,
    pub hook: Hook,
    /// Where to look: the hook, or the part of it that is wrong.
    pub span: Span,
    pub outcome: Outcome,
    pub reasons: Vec<Reason>,
    /// What the hook adds to the host's file, in words.
    pub change: String,
}

#[derive(Debug, Default)]
pub struct Plan {
    pub env: Env,
    pub project: PathBuf,
    pub scope: Scope,
    pub hooks: Vec<Planned>,
    pub rules: Vec<PlannedRule>,
    pub notes: Vec<Reason>,
    /// What fails a check although no edit would mend it.
    pub failures: Vec<(Span, Reason)>,
    /// In the order of writing.
    pub edits: Vec<Edit>,
    /// Hosts that end up with entries, and of which kind.
    pub modes: Vec<(&'static HostTable, Mode)>,
    /// It has hooks or rules, and none of the hosts was planned for.
    pub is_unmigrated: bool,
    /// Folders that stay even if deleting a file empties them.
    pub kept_folders: Vec<PathBuf>,
}

/// What is known of a project before any host is planned for.
pub struct Source<'a> {
    pub project: &'a Path,
    pub request: &'a Request,
    pub settings: &'a Settings,
    pub hooks: &'a [(&'a LoadedHook, &'a Program)],
}

impl Source<'_> {
    /// Whether there is a hook, or a rule that stops something.
    pub(super) fn has_work(&self) -> bool {
        !self.hooks.is_empty() || rules::to_migrate(self).iter().any(|it| it.parsed.is_ok())
    }

    pub(super) fn target(&self) -> Target<'_> {
        Target {
            env: &self.request.env,
            project: self.project,
            scope: self.request.scope,
        }
    }
}

/// What the plans for a project's hosts build up.
pub(super) struct Draft {
    pub plan: Plan,
    pub edits: Edits,
    pub record: Record,
    pub local_guards: LocalGuards,
    pub skips: Skips,
    stored_skips: Skips,
}

impl Draft {
    pub fn new(target: Target, record: Record) -> Result<Self> {
        let Target {
            env,
            project,
            scope,
        } = target;
        let skips = Skips::read(env, project, scope)?;
        Ok(Self {
            plan: Plan {
                env: env.clone(),
                project: project.to_owned(),
                scope,
                ..Plan::default()
            },
            edits: Edits::default(),
            record,
            local_guards: LocalGuards::read(env, project),
            stored_skips: skips.clone(),
            skips,
        })
    }

    /// Adds the edits of our own records.
    pub fn finish(mut self) -> Result<Plan> {
        let (plan, edits) = (&mut self.plan, &mut self.edits);
        let (env, project, scope) = (&plan.env, &plan.project, plan.scope);
        plan.kept_folders = self.record.folders.iter().map(PathBuf::from).collect();
        plan.kept_folders
            .extend([project.clone(), env.home().into()]);
        if !edits.is_empty() {
            self.record.folders.retain(|it| edits.fills(Path::new(it)));
            edits.store_privately(&Record::path(env, project, scope), self.record.bytes());
            if scope == Scope::Project {
                let path = LocalGuards::path(env, project);
                edits.store_privately(&path, self.local_guards.bytes());
            }
        }
        if self.skips.shared != self.stored_skips.shared {
            let path = ProjectConfig::shared_path(project);
            edits.store(&path, self.skips.shared.bytes(), Step::Entries)?;
        }
        if self.skips.personal != self.stored_skips.personal {
            let path = ProjectConfig::personal_path(env, project, scope);
            edits.store_privately(&path, self.skips.personal.bytes());
        }
        self.plan.edits = self.edits.in_order();
        Ok(self.plan)
    }
}

pub(super) fn refuse_home(target: Target) -> Result<()> {
    ensure!(
        target.scope != Scope::Project || !target.env.is_home(target.project),
        "this is your home folder, not a project; for your own hooks, add `--scope user`"
    );
    Ok(())
}

impl Plan {
    /// `chosen` replaces the stored skips.
    pub fn of(project: &Path, request: &Request, chosen: Option<&Skips>) -> Result<Self> {
        let (env, scope) = (&request.env, request.scope);
        refuse_home(Target {
            env,
            project,
            scope,
        })?;
        let settings = match scope {
            Scope::Project if request.as_team => Settings::of_team(env, project)?,
            Scope::Project => {
                Settings::load(&request.user, Some(project), scope)?.with_ignored_files_personal()
            }
            Scope::User | Scope::Managed => Settings::load(&request.user, None, scope)?,
        };
        let (mut loaded, mut plugin_problems) = settings.hooks_to_migrate(scope);
        if request.is_team_only() {
            loaded.retain(|it| it.hook.origin == Origin::Shared);
            plugin_problems.clear();
        }
        let programs = Program::of_each(env, loaded.iter().map(|it| &it.hook), project);
        let hooks: Vec<_> = loaded.iter().zip(programs.iter().map(Rc::as_ref)).collect();
        let source = Source {
            project,
            request,
            settings: &settings,
            hooks: &hooks,
        };

        let mut plan = Self::of_source(&source, chosen)?;
        plan.is_unmigrated = !plan.has_rows() && plan.edits.is_empty() && source.has_work();
        plan.notes.extend(plugin_problems);
        plan.notes.extend(notes::about(&source));
        plan.notes.extend(rules::notes(&source));
        if request.as_team {
            plan.add_failures(&source);
        }
        Ok(plan)
    }

    /// For a caller that has read the hooks already. It lacks the notes on what does not move.
    pub fn of_source(source: &Source, chosen: Option<&Skips>) -> Result<Self> {
        let target = source.target();
        let mut record = Record::default();
        if !source.request.is_team_only() {
            record = Record::read(target.env, target.project, target.scope)?;
        }
        let mut draft = Draft::new(target, record)?;
        if let Some(chosen) = chosen {
            draft.skips = chosen.clone();
        }
        let rules = rules::to_migrate(source);
        for host in &source.request.hosts {
            target::plan(*host, source, &rules, &mut draft)?;
        }
        draft.finish()
    }

    fn add_failures(&mut self, source: &Source) {
        for host in &source.request.hosts {
            self.failures.extend(host.hooks_turned_off(source.target()));
            if self.modes.iter().any(|(it, _)| it.id == host.table().id) {
                let in_git = host.hooks_turned_off_in_git(source.target());
                self.failures.extend(in_git);
            }
        }
    }

    /// Whether any hook or rule has an outcome.
    pub fn has_rows(&self) -> bool {
        !self.hooks.is_empty() || !self.rules.is_empty()
    }

    pub fn changes(&self) -> impl Iterator<Item = &Edit> {
        self.edits.iter().filter(|edit| !edit.is_private())
    }

    /// Edits that a symlink takes out of the project, or into git's own files.
    pub fn escapes(&self) -> impl Iterator<Item = &Edit> {
        self.changes()
            .filter(|edit| self.scope == Scope::Project && !self.is_inside(edit))
    }

    fn is_inside(&self, edit: &Edit) -> bool {
        // A package's entries may be meant for the root of its repository.
        let base = if edit.path.starts_with(&self.project) {
            &self.project
        } else {
            git::root_of(&self.project).unwrap_or(&self.project)
        };
        let inside = edit.real.strip_prefix(base);
        inside.is_ok_and(|rest| !rest.iter().any(|part| part == ".git"))
    }

    pub fn count(&self, outcome: Outcome) -> usize {
        let hooks = self.hooks.iter();
        hooks.filter(|planned| planned.outcome == outcome).count()
    }

    pub fn shown(&self, path: &Path) -> String {
        self.base().shown(path)
    }

    pub fn base(&self) -> paths::Base<'_> {
        paths::Base {
            env: &self.env,
            folder: &self.project,
        }
    }
}
