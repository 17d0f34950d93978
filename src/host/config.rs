//! How a host loads hooks from its settings, and what a migration writes there.

use super::entries::{EntryPlan, Installed, Mode};
use super::{Headless, Lint, Setup, Trust};
use crate::claude::permissions::LoadedRule;
use crate::claude::{Hook, LoadedHook, Program, Scope, Settings};
use crate::compat::{Assessment, RuleAssessment, Subscriptions, ToolList};
use crate::env::Env;
use crate::jsonc::{Document, Group, RawHook, Rejection, Span, Unreadable};
use crate::sys::{OrLog, paths};
use crate::tables::{HostTable, Reason};
use std::path::{Path, PathBuf};

/// Whose hooks, and where.
#[derive(Clone, Copy)]
pub struct Target<'a> {
    pub env: &'a Env,
    pub project: &'a Path,
    pub scope: Scope,
}

impl Target<'_> {
    pub fn shown(&self, path: &Path) -> String {
        paths::shown(self.env, path, self.project)
    }

    pub fn with_scope(self, scope: Scope) -> Self {
        Self { scope, ..self }
    }
}

/// Only the first group of methods is needed. The others serve hosts with a peculiarity.
pub trait Config {
    fn table(&self) -> &'static HostTable;
    fn trust(&self, env: &Env, project: &Path) -> Trust;
    /// The settings files that the host reads in this project.
    fn setup(&self, env: &Env, project: &Path) -> Setup;
    /// For a package, without our files for other packages, which a batch would read for each.
    fn setup_without_siblings(&self, env: &Env, project: &Path) -> Setup {
        self.setup(env, project)
    }
    /// Why the host would ignore all of a file's hooks.
    fn rejection(&self, document: &Document) -> Option<Rejection>;
    /// Whether a matcher in the host's own settings takes this event.
    fn matches(&self, matcher: &str, event: &str, subject: &str) -> bool;
    /// The entries that start the bridge.
    fn entries(&self, plan: &EntryPlan) -> Vec<Group>;
    /// The rules of `doctor` that concern this host alone.
    fn lints(&self) -> &'static [&'static Lint];

    fn entries_file(&self, target: Target) -> PathBuf {
        self.table().default_entries_file(target)
    }

    /// For a host whose entries depend on where they are.
    fn entries_in(&self, _target: Target, plan: &EntryPlan) -> Vec<Group> {
        self.entries(plan)
    }

    /// For a file of entries that is not JSON.
    fn entries_format(&self, _scope: Scope) -> Option<&dyn EntriesFormat> {
        None
    }

    fn installed(&self, target: Target) -> Installed {
        if let Some(format) = self.entries_format(target.scope) {
            let document = format.read(&self.entries_file(target));
            let document = document.or_log("read the entries").flatten();
            return Installed::read(self.table(), document.as_ref());
        }
        Installed::in_file(self.table(), &self.entries_file(target))
    }

    /// For a host that may start a project's entries from a file elsewhere.
    fn installed_for_session(&self, target: Target) -> Installed {
        self.installed(target)
    }

    fn is_set_up(&self, env: &Env, project: &Path) -> bool {
        let scope = Scope::Project;
        project.join(self.table().files.home).is_dir()
            || self.table().home(env).is_dir()
            || self
                .entries_file(Target {
                    env,
                    project,
                    scope,
                })
                .exists()
    }

    /// What becomes of a hook, from its entry in the settings alone.
    fn assess(&self, hook: &LoadedHook) -> Assessment {
        Assessment::of(hook, self.table())
    }

    /// What becomes of a `deny` or `ask` rule.
    fn assess_rule(&self, rule: &LoadedRule) -> RuleAssessment {
        RuleAssessment::of(rule, self.table())
    }

    /// Why the host would load no entries here.
    fn why_unloadable(&self, _target: Target) -> Option<Reason> {
        None
    }

    /// Why the host runs no such entries on this machine. They are still written, for other ones.
    fn why_entries_never_run(&self, target: Target, setup: &Setup) -> Option<Reason> {
        setup.why_entries_are_off(self.table(), target)
    }

    /// What the user must do because an edit moves the host's own hooks within this file.
    fn note_on_moved_hooks(
        &self,
        _target: Target,
        _before: &Document,
        _after: &Document,
    ) -> Option<Reason> {
        None
    }

    /// `Err` says why `--native` makes no sense for this host.
    fn native(&self) -> Result<&dyn NativeEntries, &'static str>;

    /// How `verify` starts the host. `None` if it cannot be verified.
    fn headless(&self) -> Option<&dyn Headless> {
        None
    }

    /// Values in what a migration writes that hold no secret, and that a diff may show.
    fn fixed_texts(&self) -> Vec<&'static str> {
        Vec::new()
    }

    /// Whether the host's own migration command made `own` from this hook.
    fn is_imported_copy(&self, _hook: &Hook, _own: &RawHook) -> bool {
        false
    }

    /// Whether the host has the user review its hooks. A change to a project's Claude settings then
    /// counts only once the user has agreed to it.
    fn needs_agreement(&self) -> bool {
        false
    }

    /// The file that a command is, if the host starts it without a shell.
    fn program_path(&self, _hook: &RawHook) -> Option<PathBuf> {
        None
    }

    /// What a migration writes beside the entries.
    fn companions(&self, _migration: &Migration) -> Companions {
        Companions::default()
    }

    /// What `undo` must take away beside the entries.
    fn without_companions(&self, _target: Target) -> Companions {
        Companions::default()
    }

    /// Whether Claude's files show that they were migrated to this host.
    fn has_marked(&self, _settings: &Settings) -> bool {
        false
    }

    /// Places where what a migration wrote now turns hooks off.
    fn hooks_turned_off(&self, _target: Target) -> Vec<(Span, Reason)> {
        Vec::new()
    }

    /// The same, in what git would commit.
    fn hooks_turned_off_in_git(&self, _target: Target) -> Option<(Span, Reason)> {
        None
    }

    /// Lines of the report that concern the whole project.
    fn notes(&self, _migration: &Migration) -> Vec<Reason> {
        Vec::new()
    }

    /// Which hooks the bridge serves in a session that started in `cwd`.
    fn served(&self, _target: Target, _cwd: &Path, _settings: &Settings) -> Served {
        Served::default()
    }
}

pub trait EntriesFormat {
    /// Our entries in the file, as if it were JSON. `None` if there is no file.
    fn read(&self, path: &Path) -> Result<Option<Document>, Unreadable>;
    /// The file with these entries in place of ours. `None` if it must go.
    fn with_entries(&self, path: &Path, wanted: &[Group]) -> Result<Option<Vec<u8>>, Unreadable>;
}

pub trait NativeEntries {
    /// The ordinary entries for a hook. What changes for the hook is added to the assessment.
    fn entries_for(
        &self,
        hook: &Hook,
        program: &Program,
        settings: &Settings,
        assessment: &mut Assessment,
    ) -> Vec<Group>;
}

/// A migration to one host, once each hook is assessed.
pub struct Migration<'a> {
    pub target: Target<'a>,
    pub settings: &'a Settings,
    /// The host's files, as they were before the migration.
    pub setup: &'a Setup,
    pub hooks: &'a [(&'a LoadedHook, &'a Program)],
    /// In the order of `hooks`.
    pub assessments: &'a [Assessment],
    /// The tools that a permission rule concerns.
    pub rule_guards: ToolList,
    /// `None` if the host gets no entries.
    pub mode: Option<Mode>,
    /// Personal files are out of sight, and what serves them must stay.
    pub is_team_only: bool,
}

impl Migration<'_> {
    pub fn guarded_tools(&self) -> ToolList {
        let mut tools = self.rule_guards.clone();
        for assessment in self.assessments {
            tools = tools.union(&assessment.subscriptions.guarded_tools());
        }
        tools
    }
}

#[derive(Default)]
pub struct Companions {
    pub marks: Vec<Mark>,
    /// Whole files of ours, each with its content, or `None` if it must go.
    pub files: Vec<(PathBuf, Option<Vec<u8>>)>,
    /// What differs for every hook of a Claude file.
    pub differences: Vec<(PathBuf, Reason)>,
    pub notes: Vec<Reason>,
}

/// A group that the host needs in one of Claude's files.
pub struct Mark {
    pub file: PathBuf,
    pub group: Group,
    /// If false, the group must go.
    pub is_wanted: bool,
}

#[derive(Default)]
pub struct Served {
    /// A folder below the project whose hooks run too.
    pub package: Option<PathBuf>,
    /// Other projects whose own entries run in this session.
    pub neighbours: Vec<PathBuf>,
    /// Claude files that the host still runs itself.
    pub left_to_host: Vec<PathBuf>,
    /// Several files of entries may each start the bridge for one event.
    pub has_several_entries: bool,
    /// The host starts some of the scope's entries, and passes over others.
    pub has_skipped_entry: bool,
    /// What the files beside the main one provide.
    pub of_other_files: Subscriptions,
    pub notices: Vec<Reason>,
}

impl HostTable {
    pub fn home(&self, env: &Env) -> PathBuf {
        if let Some(home) = self.files.home_variable.and_then(|name| env.path(name)) {
            return home;
        }
        let parent = self.files.home_parent_variable.and_then(|it| env.path(it));
        parent
            .as_deref()
            .unwrap_or(env.home())
            .join(self.files.home)
    }

    pub(super) fn default_entries_file(&self, target: Target) -> PathBuf {
        match target.scope {
            Scope::Project => target.project.join(self.files.entries),
            Scope::User => self.home(target.env).join(self.files.user_entries),
            // A host without such a file gets no entries, and the empty path names no file.
            Scope::Managed => {
                (target.env.system_file_for_os(self.files.system_entries)).unwrap_or_default()
            }
        }
    }

    /// Whether the target is all users, and the host has no file for them on this system.
    pub fn lacks_entries_file(&self, target: Target) -> bool {
        let files = self.files.system_entries;
        target.scope == Scope::Managed && target.env.system_file_for_os(files).is_none()
    }
}
