//! The CLIs that hooks move to. A host is one table in `mappings/` and one module here.

pub mod entries;
pub mod gemini;
pub mod grok;
mod tail;
mod tools;

use crate::bridge::SessionState;
use crate::claude::{
    Decision, HookEvent, LoadedHook, Message, ProcessOutput, Program, Settings, ToolCall, Verdict,
};
use crate::compat::Assessment;
use crate::json::{LazyObject, Object};
use crate::jsonc::{Document, FlawKind, Group, RawHook, Shape, Span, Unreadable};
use crate::places::{self, Scope};
use crate::tables::{HostTable, Reason};
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

pub static ALL: &[&dyn Host] = &[&gemini::Gemini, &grok::Grok];

pub fn named(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.table().id == id)
}

pub trait Host: Protocol + Loader + Sync {
    fn table(&self) -> &'static HostTable;

    /// The ordinary entries that `--native` writes for a hook. It adds what changes to the assessment.
    fn native_entries(
        &self,
        _source: &LoadedHook,
        _program: &Program,
        _assessment: &mut Assessment,
    ) -> Vec<Group> {
        Vec::new()
    }

    /// Which hooks the bridge serves in a session that started in `cwd`.
    fn served(&self, _project: &Path, _cwd: &Path, _settings: &Settings, _scope: Scope) -> Served {
        Served::default()
    }

    /// Names one firing of an event, on a host that may start several of our entries for it.
    fn event_id(&self, _payload: &Payload) -> Option<String> {
        None
    }

    /// Where entries that git ignores go. `None` if the host loads no Claude file of this project.
    fn spare_entries(&self, _project: &Path, _scope: Scope) -> Option<PathBuf> {
        None
    }

    /// Markers that stand without entries, which turns their hooks off.
    fn lone_markers(&self, _project: &Path, _scope: Scope) -> Vec<(Span, Reason)> {
        Vec::new()
    }

    /// The same, in what git would commit.
    fn lone_marker_in_git(&self, _project: &Path) -> Option<(Span, Reason)> {
        None
    }

    /// Settings of the host's that would keep our entries from running.
    fn obstacles(&self, _project: &Path) -> Vec<Reason> {
        Vec::new()
    }
}

#[derive(Default)]
pub struct Served {
    /// A folder below the project whose hooks run too.
    pub package: Option<PathBuf>,
    /// Claude files that the host still runs itself.
    pub left_to_host: Vec<PathBuf>,
    pub has_several_entries: bool,
    pub notices: Vec<Reason>,
}

/// A host's payload, which only that host's module looks into.
pub struct Payload(pub LazyObject);

/// How the bridge talks to a host.
pub trait Protocol {
    fn envelope(&self, payload: &Payload) -> Result<EventEnvelope>;
    fn decode(
        &self,
        payload: &Payload,
        envelope: &EventEnvelope,
        memory: &mut SessionState,
    ) -> Result<Vec<HookEvent>>;
    /// Carries a hook's change of `shown` over to the host's arguments, on top of `earlier` changes.
    fn rewrite(
        &self,
        payload: &Payload,
        earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object>;
    /// Also delivers whatever in `memory` this event can carry.
    fn encode(
        &self,
        payload: &Payload,
        envelope: &EventEnvelope,
        reply: Reply,
        memory: &mut SessionState,
    ) -> Value;
    /// One line of the host's transcript in Claude's terms.
    fn messages(&self, line: &[u8], cwd: &Path) -> Vec<Message>;
}

/// What the bridge must know of a payload before it has any state.
#[derive(Debug)]
pub struct EventEnvelope {
    pub session_id: String,
    pub project: PathBuf,
    pub cwd: PathBuf,
    pub transcript: PathBuf,
    pub permission_mode: String,
    pub event: String,
    /// What the host's own matchers test.
    pub subject: String,
    pub role: Role,
    /// The payload holds only the start of the tool's input.
    pub is_cut_off: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// The host has started or resumed a session, so hooks are read afresh.
    Starts,
    /// A new session within a run, which keeps that run's hooks.
    Restarts,
    /// A subagent with a session of its own is about to start.
    Spawns,
    /// From such a subagent.
    Subagent,
    Ordinary,
}

/// The combined answer, for the host to put in its own words.
#[derive(Debug, Default)]
pub struct Reply {
    pub decision: Decision,
    /// The host's arguments after a rewrite.
    pub input: Option<Object>,
    /// What the model should read in place of a tool's result.
    pub output: Option<String>,
    pub messages: Vec<String>,
    /// The subagent that this event belongs to.
    pub agent_id: Option<String>,
    /// The other scope's entry may have the one rewrite that the host keeps on this event.
    pub is_contested: bool,
}

impl Reply {
    /// A question must neither hang nor pass when nobody is there to answer it.
    fn refuse_unless_asked(&mut self, can_ask: impl FnOnce() -> bool) {
        if let Decision::Ask(reason) = &self.decision
            && !places::is_rehearsal()
            && !can_ask()
        {
            self.decision = Decision::Block(format!(
                "A hook wants the user's approval, and nobody can give it here: {reason}"
            ));
        }
    }
}

/// How a host finds, starts and hears the hooks in its own settings. `doctor` and `test` go by this.
pub trait Loader {
    fn trust(&self, project: &Path) -> Trust;
    fn setup(&self, project: &Path) -> Setup;
    /// The line and the cause for which the host would ignore all of a file's hooks.
    fn rejection(&self, document: &Document) -> Option<(usize, String)>;
    fn matches(&self, matcher: &str, event: &str, subject: &str) -> bool;
    /// The file that a command is, if the host starts it without a shell.
    fn program_path(&self, _hook: &RawHook) -> Option<PathBuf> {
        None
    }
    /// `Err` says why the host would not start the hook.
    fn launch(&self, hook: &RawHook, project: &Path) -> Result<(Command, Duration), String>;
    fn hear(&self, event: &str, finished: &ProcessOutput) -> Verdict;
    /// The payloads that the host would send, ending in this moment. None if it has no such moment or tool.
    fn stage(&self, moment: &HookEvent, project: &Path, scratch: &Path) -> Vec<Payload>;
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Trust {
    Trusted,
    Untrusted,
    /// The host has not been started on this machine, as in CI, so it has yet to ask.
    NotAsked,
}

/// A settings file that a host looks at.
#[derive(Debug)]
pub struct HostFile {
    pub document: Document,
    pub scope: Scope,
    /// Written for Claude Code, and loaded by the host as well.
    pub is_claudes: bool,
    pub rejection: Option<(usize, String)>,
}

#[derive(Debug, Default)]
pub struct Setup {
    pub files: Vec<HostFile>,
    pub unreadable: Vec<Unreadable>,
    /// Why no hook at all runs.
    pub all_off: Option<Span>,
    /// Names of hooks that are turned off, and where.
    pub disabled: Vec<(String, Span)>,
    /// The host ignores every file of the project, for want of a repository.
    pub ignores_project: bool,
    pub stops_on_bad_file: bool,
    pub needs_trust_for_user_hooks: bool,
    pub runs_in_turn: bool,
}

/// What a host's list of disabled hooks calls a hook.
pub fn name_of(hook: &RawHook) -> &str {
    hook.handler["name"].as_str().unwrap_or(hook.command())
}

impl Setup {
    /// A file of the host's own that it cannot load.
    pub fn bad_file(&self) -> Option<Span> {
        let mut rejected = self
            .files
            .iter()
            .filter(|file| !file.is_claudes)
            .filter_map(|file| Some(Span::at(&file.document.path, file.rejection.as_ref()?.0)));
        self.unreadable
            .first()
            .map(|error| error.span.clone())
            .or_else(|| rejected.next())
    }

    /// The hooks that people wrote in the host's own files, and have not turned off.
    pub fn own_hooks(&self, host: &HostTable) -> Vec<&RawHook> {
        let mut hooks = Vec::new();
        for file in &self.files {
            if file.is_claudes || (file.rejection.is_some() && !self.stops_on_bad_file) {
                continue;
            }
            hooks.extend(file.document.hooks.iter().filter(|hook| {
                hook.shape == Shape::Sound
                    && entries::mode_of(&hook.handler).is_none()
                    && !self.disabled.iter().any(|(name, _)| name == name_of(hook))
                    && (host.own_event(&hook.event).is_some() || !host.importer.command.is_empty())
            }));
        }
        hooks
    }

    /// The hooks that the host would start. One that has yet to ask for trust is taken to get it.
    pub fn running(&self, host: &HostTable, trust: Trust) -> impl Iterator<Item = &RawHook> {
        let is_off = self.all_off.is_some() || self.stops_on_bad_file && self.bad_file().is_some();
        let is_loaded = move |file: &&HostFile| {
            let is_barred = match file.scope {
                Scope::Project => trust == Trust::Untrusted || self.ignores_project,
                Scope::User => trust == Trust::Untrusted && self.needs_trust_for_user_hooks,
            };
            !is_off && !is_barred && file.rejection.is_none()
        };
        let is_on = |hook: &&RawHook| {
            hook.shape == Shape::Sound
                && host.own_event(&hook.event).is_some()
                && !self.disabled.iter().any(|(name, _)| name == name_of(hook))
        };
        self.files
            .iter()
            .filter(is_loaded)
            .flat_map(|file| &file.document.hooks)
            .filter(is_on)
    }
}

impl HostTable {
    pub fn home(&self) -> PathBuf {
        let parent =
            || places::from_variable(self.files.home_parent_variable).unwrap_or_else(places::home);
        places::from_variable(self.files.home_variable)
            .unwrap_or_else(|| parent().join(self.files.home))
    }

    pub fn entries_file(&self, project: &Path, scope: Scope) -> PathBuf {
        match scope {
            Scope::Project if self.files.git_root_only => grok::project_entries(project),
            Scope::Project => project.join(self.files.entries),
            Scope::User => self.home().join(self.files.user_entries),
        }
    }

    /// Where the bridge keeps its state when the host's sandbox forbids the usual place.
    pub fn state_folder(&self) -> PathBuf {
        self.home().join(places::PROGRAM)
    }

    pub fn editor_refusal(&self) -> Reason {
        let file = places::shown(&places::personal_config(), &places::home());
        self.gap("editor").reason(&[("file", &file)])
    }

    pub fn is_set_up(&self, project: &Path) -> bool {
        project.join(self.files.home).is_dir()
            || self.entries_file(project, Scope::Project).exists()
            || self.home().is_dir()
    }

    pub fn accepted_flaws(&self) -> &'static [FlawKind] {
        if self.files.allows_comments {
            &[FlawKind::Comment]
        } else {
            &[]
        }
    }

    /// The time that the host gives a hook of its own settings.
    pub fn timeout_of(&self, hook: &RawHook) -> Duration {
        let of_event = self
            .event_timeouts_s
            .iter()
            .find(|pair| Some(pair.0) == self.own_event(&hook.event));
        let given = hook.handler["timeout"]
            .as_f64()
            .map(|units| units / self.timeout_units_per_s as f64);
        let seconds = given
            .or(of_event.map(|pair| pair.1))
            .unwrap_or(self.default_timeout_s as f64);
        Duration::from_secs_f64(seconds.clamp(0.0, crate::limits::TIMEOUT_S as f64))
    }

    fn trust_unless_asked(&self) -> Trust {
        let is_more_than_ours = |entry: std::fs::DirEntry| {
            !self
                .files
                .user_entries
                .starts_with(&*entry.file_name().to_string_lossy())
        };
        let has_run = self
            .home()
            .read_dir()
            .is_ok_and(|entries| entries.flatten().any(is_more_than_ours));
        if has_run {
            Trust::Untrusted
        } else {
            Trust::NotAsked
        }
    }
}
