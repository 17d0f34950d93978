//! What a host has loaded from its settings files.

use super::{Target, entries};
use crate::claude::Scope;
use crate::env::{Env, PROGRAM};
use crate::jsonc::{Document, FlawKind, RawHook, Rejection, Shape, Span, Unreadable};
use crate::limits;
use crate::sys::git;
use crate::sys::paths::{self, Style};
use crate::tables::{HostTable, Reason, claude as gaps};
use serde_json::Value;
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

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
    pub rejection: Option<Rejection>,
}

#[derive(Debug, Default)]
pub struct Setup {
    pub files: Vec<HostFile>,
    pub unreadable: Vec<Unreadable>,
    /// The setting that turns all hooks off.
    pub all_off: Option<Span>,
    /// Names of hooks that are turned off, and where.
    pub disabled: BTreeMap<String, Vec<Span>>,
    /// The host ignores every file of the project, for want of a repository.
    pub ignores_project: bool,
    /// A file that the host cannot load keeps it from starting.
    pub stops_on_bad_file: bool,
    pub needs_trust_for_user_hooks: bool,
}

/// What a host's list of disabled hooks calls a hook.
pub fn name_of(hook: &RawHook) -> &str {
    hook.handler["name"].as_str().unwrap_or(hook.command())
}

impl Setup {
    /// A file of the host's own that it cannot load.
    pub fn bad_file(&self) -> Option<Span> {
        if let Some(error) = self.unreadable.first() {
            return Some(error.span.clone());
        }
        let mut own_files = self.files.iter().filter(|file| !file.is_claudes);
        own_files.find_map(|it| Some(Span::at(&it.document.path, it.rejection.as_ref()?.line)))
    }

    /// The hooks that people wrote in the host's own files, and have not turned off.
    /// Those of a file that stops the host count, since it will be repaired.
    pub fn own_hooks(&self) -> Vec<&RawHook> {
        let mut hooks = Vec::new();
        for file in &self.files {
            if file.is_claudes || (file.rejection.is_some() && !self.stops_on_bad_file) {
                continue;
            }
            for hook in &file.document.hooks {
                if self.is_on(hook) && entries::mode_of(&hook.handler).is_none() {
                    hooks.push(hook);
                }
            }
        }
        hooks
    }

    /// The hooks that the host would start. One that has yet to ask for trust is taken to get it.
    pub fn running(&self, host: &HostTable, trust: Trust) -> Vec<&RawHook> {
        if self.all_off.is_some() || (self.stops_on_bad_file && self.bad_file().is_some()) {
            return Vec::new();
        }
        let files = self.files.iter().filter(|file| self.loads(file, trust));
        files
            .flat_map(|file| &file.document.hooks)
            .filter(|hook| self.is_on(hook) && host.own_event(&hook.event).is_some())
            .collect()
    }

    /// The setting that turns our entries off, alone or with every other hook.
    pub fn switch_of_entries(&self) -> Option<&Span> {
        let by_name = self.disabled.get(PROGRAM).and_then(|spans| spans.first());
        self.all_off.as_ref().or(by_name)
    }

    /// A project's setting does not concern the entries of a wider scope, which also run elsewhere.
    pub fn why_entries_are_off(&self, host: &HostTable, target: Target) -> Option<Reason> {
        let span = self.switch_of_entries()?;
        let concerns = match target.scope {
            Scope::Project => true,
            Scope::User => span.file.starts_with(host.home(target.env)),
            Scope::Managed => false,
        };
        let place = format!("{}:{}", target.shown(&span.file), span.line);
        concerns.then(|| gaps::ENTRIES_OFF.reason(&[("place", &place), ("host", host.title)]))
    }

    fn loads(&self, file: &HostFile, trust: Trust) -> bool {
        let is_barred = match file.scope {
            Scope::Project => trust == Trust::Untrusted || self.ignores_project,
            Scope::User | Scope::Managed => {
                trust == Trust::Untrusted && self.needs_trust_for_user_hooks
            }
        };
        !is_barred && file.rejection.is_none()
    }

    fn is_on(&self, hook: &RawHook) -> bool {
        hook.shape == Shape::Sound && !self.disabled.contains_key(name_of(hook))
    }
}

impl HostTable {
    pub fn accepted_flaws(&self) -> &'static [FlawKind] {
        if self.files.allows_comments {
            &[FlawKind::Comment]
        } else {
            &[]
        }
    }

    /// The time that the host gives a hook of its own settings.
    pub fn timeout_of(&self, hook: &RawHook) -> Duration {
        let event = self.own_event(&hook.event);
        let mut defaults = self.event_timeouts_s.iter();
        let default = defaults.find(|(name, _)| Some(*name) == event);
        let seconds = match hook.handler["timeout"].as_f64() {
            Some(units) => units / f64::from(self.timeout_units_per_s),
            None => default.map_or(self.default_timeout_s, |(_, seconds)| *seconds),
        };
        let longest = Duration::from_secs(limits::TIMEOUT_S).as_secs_f64();
        Duration::from_secs_f64(seconds.clamp(0.0, longest))
    }

    /// `is_trusted` looks a folder up in the host's list. The project's own item comes first, then
    /// that of its repository, then that of the main checkout.
    pub(super) fn trust_by_list(
        &self,
        env: &Env,
        project: &Path,
        list: &Value,
        is_trusted: impl Fn(&Value) -> Option<bool>,
    ) -> Trust {
        let main_checkout = git::main_checkout(project);
        let folders = [
            Some(project),
            git::root_of(project),
            main_checkout.as_deref(),
        ];
        for folder in folders.into_iter().flatten() {
            match listed(list, folder).and_then(&is_trusted) {
                Some(true) => return Trust::Trusted,
                Some(false) => return Trust::Untrusted,
                None => {}
            }
        }
        self.trust_of_unlisted(env)
    }

    /// For a folder that the host's list of trusted folders does not name.
    pub(super) fn trust_of_unlisted(&self, env: &Env) -> Trust {
        for entry in self.home(env).read_dir().into_iter().flatten().flatten() {
            let name = entry.file_name();
            // Anything but our entries in the host's home shows that it has run here.
            if !self
                .files
                .user_entries
                .starts_with(&*name.to_string_lossy())
            {
                return Trust::Untrusted;
            }
        }
        Trust::NotAsked
    }
}

/// A folder's item in a list by path. The host may have stored another of its spellings.
fn listed<'a>(list: &'a Value, folder: &Path) -> Option<&'a Value> {
    let exact = list.get(&*folder.to_string_lossy());
    if exact.is_some() || !Style::HERE.ignores_case() {
        return exact;
    }
    let mut items = list.as_object()?.iter();
    let (_, item) = items.find(|(path, _)| paths::is_same(Path::new(path), folder))?;
    Some(item)
}
