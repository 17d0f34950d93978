//! Plans one project's migration. It reads files and changes none.

use super::edits::{Edit, Edits, Step};
use super::record::Record;
use super::{notes, target};
use crate::claude::{Hook, LoadedHook, Origin, Program, Settings};
use crate::compat::{LocalGuards, Outcome, ProjectConfig, Skips};
use crate::host::Host;
use crate::host::entries::Mode;
use crate::jsonc::Span;
use crate::places::{self, Scope};
use crate::sys::git;
use crate::tables::{HostTable, Reason};
use anyhow::{Result, ensure};
use std::path::{Path, PathBuf};

pub struct Request {
    pub hosts: Vec<&'static dyn Host>,
    pub scope: Scope,
    /// `None` keeps the mode of the entries that are there.
    pub mode: Option<Mode>,
    /// Plan as a fresh clone on a bare machine would.
    pub as_team: bool,
    /// Pass over hosts of which the project has no trace.
    pub only_migrated: bool,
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
    pub project: PathBuf,
    pub scope: Scope,
    pub hooks: Vec<Planned>,
    pub notes: Vec<Reason>,
    /// What fails a check although no edit would mend it.
    pub failures: Vec<(Span, Reason)>,
    /// In the order of writing.
    pub edits: Vec<Edit>,
    /// Hosts that end up with entries, and of which kind.
    pub modes: Vec<(&'static HostTable, Mode)>,
    /// It has hooks, and none of the hosts was planned for.
    pub is_unmigrated: bool,
    /// Folders that stay even if deleting a file empties them.
    pub kept_folders: Vec<PathBuf>,
}

/// What the plans of a project's hosts share and build up.
pub(super) struct Draft<'a> {
    pub request: &'a Request,
    pub settings: &'a Settings,
    pub hooks: &'a [(&'a LoadedHook, &'a Program)],
    pub skips: &'a Skips,
    pub record: Record,
    pub local_guards: LocalGuards,
    pub edits: Edits,
    pub plan: Plan,
}

impl Plan {
    /// `chosen` replaces the stored skips.
    pub fn of(project: &Path, request: &Request, chosen: Option<&Skips>) -> Result<Self> {
        let scope = request.scope;
        let settings = match scope {
            Scope::User => Settings::load(None, scope)?,
            Scope::Project => {
                ensure!(
                    !places::is_home(project),
                    "this is your home folder, not a project; for your own hooks, add `--scope user`"
                );
                if request.as_team {
                    Settings::of_team(project)?
                } else {
                    Settings::load(Some(project), scope)?.with_ignored_files_personal()
                }
            }
        };
        let (mut sources, mut plugin_problems) = settings.sources(scope);
        if request.as_team && scope == Scope::Project {
            sources.retain(|source| source.hook.origin == Origin::Shared);
            plugin_problems.clear();
        }
        let with_program = |source: LoadedHook| {
            let program = Program::of_hook(&source.hook, project);
            (source, program)
        };
        let hooks: Vec<_> = sources.into_iter().map(with_program).collect();
        let mut plan = Self::of_hooks(
            project,
            request,
            &settings,
            &hooks
                .iter()
                .map(|(source, program)| (source, program))
                .collect::<Vec<_>>(),
            chosen,
        )?;
        plan.is_unmigrated = !hooks.is_empty() && plan.hooks.is_empty() && plan.edits.is_empty();
        plan.notes.extend(
            plugin_problems
                .into_iter()
                .chain(notes::about(&settings, &hooks, request)),
        );
        Ok(plan)
    }

    /// For a caller that has read the hooks already. It leaves out the notes on what does not move.
    pub fn of_hooks(
        project: &Path,
        request: &Request,
        settings: &Settings,
        hooks: &[(&LoadedHook, &Program)],
        chosen: Option<&Skips>,
    ) -> Result<Self> {
        let scope = request.scope;
        let record = if request.as_team && scope == Scope::Project {
            Record::default()
        } else {
            Record::read(project, scope)?
        };
        let stored = Skips::read(project, scope)?;
        let skips = chosen.unwrap_or(&stored);
        let plan = Self {
            project: project.to_owned(),
            scope,
            ..Self::default()
        };
        let mut draft = Draft {
            request,
            settings,
            hooks,
            skips,
            record,
            local_guards: LocalGuards::read(project),
            edits: Edits::default(),
            plan,
        };
        for host in &request.hosts {
            target::plan(*host, &mut draft)?;
        }
        let Draft {
            mut plan,
            record,
            local_guards,
            edits,
            ..
        } = draft;
        if request.as_team {
            for host in &request.hosts {
                plan.failures.extend(host.lone_markers(project, scope));
                if scope == Scope::Project && plan.modes.iter().any(|it| it.0.id == host.table().id)
                {
                    plan.failures.extend(host.lone_marker_in_git(project));
                }
            }
        }
        plan.finished(edits, record, &local_guards, &stored, skips)
    }

    pub(super) fn finished(
        mut self,
        mut edits: Edits,
        mut record: Record,
        local_guards: &LocalGuards,
        stored: &Skips,
        skips: &Skips,
    ) -> Result<Self> {
        let project = &self.project;
        self.kept_folders = record
            .folders
            .iter()
            .map(PathBuf::from)
            .chain([project.clone(), places::home()])
            .collect();
        if !edits.is_empty() {
            record
                .folders
                .retain(|folder| edits.fills(Path::new(folder)));
            edits.store_privately(&Record::path(project, self.scope), record.bytes());
            if self.scope == Scope::Project {
                edits.store_privately(&LocalGuards::path(project), local_guards.bytes());
            }
        }
        if skips.shared != stored.shared {
            edits.store(
                &ProjectConfig::shared_path(project),
                skips.shared.bytes(),
                Step::Entries,
            )?;
        }
        if skips.personal != stored.personal {
            edits.store_privately(
                &ProjectConfig::personal_path(project, self.scope),
                skips.personal.bytes(),
            );
        }
        self.edits = edits.in_order();
        Ok(self)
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
        self.hooks
            .iter()
            .filter(|planned| planned.outcome == outcome)
            .count()
    }

    pub fn shown(&self, path: &Path) -> String {
        places::shown(path, &self.project)
    }
}
