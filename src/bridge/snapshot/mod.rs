//! The hooks of a session. They are read once and kept, so that an agent cannot give itself one.
//!
//! The file has a checksum line, a header line, then `SECTION <tab> MATCHER <tab> HOOK` for each
//! hook, so that a call parses only the hooks that it runs. The permission rules come last.

mod rules;
mod sources;

pub use rules::{RuleName, SessionRules};

use super::Launcher;
use super::session::Session;
use crate::claude::permissions::Monorepo;
use crate::claude::{Hook, Matcher, Owner, PluginServer, Scope};
use crate::compat::ToolList;
use crate::env::PROGRAM;
use crate::host::{EventEnvelope, Host, Incoming, Role};
use crate::sys::{self, HostProcess, OrLog};
use crate::tables::Event;
use anyhow::Result;
use rules::RuleLayout;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

/// Differs between any two builds whose code or tables differ.
const BUILD: &str = env!("HOOKMIGRATE_BUILD");

#[derive(Clone, Copy)]
pub enum Section<'a> {
    Hooks(Event),
    /// The user's or the system's entry runs these, so an identical hook here must not run too.
    OfUser(Event),
    /// The host runs these from its own files, on this event of the host's.
    InHost(&'a str),
    /// Written for the host's own payload, under this event of the host's.
    Raw(&'a str),
}

impl Section<'_> {
    fn key(self) -> String {
        match self {
            Self::Hooks(event) => format!("{}\t", event.name()),
            Self::OfUser(event) => format!("user:{}\t", event.name()),
            Self::InHost(event) => format!("host:{event}\t"),
            Self::Raw(event) => format!("raw:{event}\t"),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SessionHook {
    pub hook: Hook,
    /// An index of `Header::launchers`.
    pub launcher: usize,
}

/// Guards that the settings had at the last migration, and that cannot be read now.
#[derive(Serialize, Deserialize)]
pub struct LostGuards {
    pub tools: ToolList,
    pub reason: String,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub project: PathBuf,
    pub monorepo: Monorepo,
    /// The project's, then that of the package in which the session started.
    pub launchers: Vec<Launcher>,
    pub log_name: String,
    /// For the user, when the hooks are read.
    pub notices: Vec<String>,
    /// The user's entry already puts the variables of `CLAUDE_ENV_FILE` before shell commands.
    pub user_entry_sees_shell: bool,
    /// The host events on which the project's entry sends context as a rewrite.
    pub contested: Vec<String>,
    /// The tools that have an entry after the call. `None` if a guard needs none on this host.
    pub tools_served_after: Option<ToolList>,
    pub lost_guards: Vec<LostGuards>,
    pub plugin_servers: Vec<PluginServer>,
    /// The skills that have hooks.
    pub skills: Vec<Owner>,
    /// Several files of entries may each start the bridge for one event.
    pub has_several_entries: bool,
    /// The scopes whose entries should run some guard or judge some rule of this one's.
    pub leaves_to: BTreeSet<Scope>,
    /// The host passes over some of this scope's entries.
    pub has_skipped_entry: bool,
    /// `None` if there are no permission rules.
    rules: Option<RuleLayout>,
    host_process: Option<u32>,
    /// Why no hook could be read.
    failure: Option<String>,
}

pub struct HookSnapshot {
    pub header: Header,
    /// What this call should tell the user.
    pub notices: Vec<String>,
    text: String,
    /// Where the hooks start in `text`.
    hooks_at: usize,
}

enum Stored {
    Sound(Box<HookSnapshot>),
    Damaged,
    Absent,
}

impl HookSnapshot {
    pub fn of_session(
        host: &dyn Host,
        scope: Scope,
        incoming: Incoming,
        session: &Session,
    ) -> Result<Self> {
        let snapshot = match Self::kept(host, incoming.envelope, session) {
            Stored::Sound(snapshot) => *snapshot,
            Stored::Absent => Self::read(host, scope, incoming, session)?,
            Stored::Damaged => {
                let mut snapshot = Self::read(host, scope, incoming, session)?;
                snapshot.notices.push(format!(
                    "{PROGRAM}: this session's copy of the hooks was damaged or from another \
                     version, so they were read again from the settings."
                ));
                snapshot
            }
        };
        match snapshot.header.failure {
            Some(failure) => Err(anyhow::Error::msg(failure)),
            None => Ok(snapshot),
        }
    }

    fn kept(host: &dyn Host, envelope: &EventEnvelope, session: &Session) -> Stored {
        let folder = match (envelope.role, &session.predecessor) {
            (Role::Restarts, Some(predecessor)) => predecessor,
            (Role::Starts | Role::Restarts, _) => return Stored::Absent,
            _ => &session.place.folder,
        };
        let stored = Self::load(&session.hooks_file(folder));
        let Stored::Sound(snapshot) = &stored else {
            return stored;
        };
        // An editor resumes a session with no start event, so each prompt checks for a new host.
        let is_prompt = envelope.role == Role::Ordinary
            && host.table().host_event(Event::UserPromptSubmit) == Some(&envelope.event);
        if snapshot.header.project != session.place.project
            || (is_prompt && snapshot.is_of_old_host())
        {
            return Stored::Absent;
        }
        if envelope.role == Role::Restarts {
            snapshot.store(session);
        }
        stored
    }

    fn is_of_old_host(&self) -> bool {
        match (self.header.host_process, HostProcess::find()) {
            (Some(then), Some(now)) => then != now.id,
            _ => false,
        }
    }

    fn load(path: &Path) -> Stored {
        let bytes = match std::fs::read(path) {
            Ok(bytes) => bytes,
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Stored::Absent,
            Err(error) if error.kind() == std::io::ErrorKind::NotADirectory => {
                return Stored::Absent;
            }
            Err(_) => return Stored::Damaged,
        };
        match String::from_utf8(bytes).ok().and_then(Self::parse) {
            Some(snapshot) => Stored::Sound(Box::new(snapshot)),
            None => Stored::Damaged,
        }
    }

    fn parse(text: String) -> Option<Self> {
        let (first_line, body) = text.split_once('\n')?;
        if first_line != checksum(body) {
            return None;
        }
        let (header, hooks) = body.split_once('\n')?;
        Some(Self {
            header: serde_json::from_str(header).ok()?,
            notices: Vec::new(),
            hooks_at: text.len() - hooks.len(),
            text,
        })
    }

    fn read(host: &dyn Host, scope: Scope, incoming: Incoming, session: &Session) -> Result<Self> {
        let Incoming { env, envelope, .. } = incoming;
        super::session::remove_expired(env);
        sys::keep_out_of_git(&session.place.state_folder).or_log("write the state's .gitignore");
        let (mut header, hooks) = match sources::read(env, host, scope, session) {
            Ok(read) => read,
            // A repair by the agent could bring a hook of its own, so a broken start lasts.
            Err(error) if envelope.role == Role::Starts => {
                let header = Header {
                    failure: Some(format!("{error:#}")),
                    ..Header::default()
                };
                (header, String::new())
            }
            Err(error) => return Err(error),
        };
        header.project.clone_from(&session.place.project);
        header.host_process = HostProcess::find().map(|process| process.id);

        let body = format!("{}\n{hooks}", serde_json::to_string(&header)?);
        let text = format!("{}\n{body}", checksum(&body));
        let mut snapshot = Self {
            header,
            notices: Vec::new(),
            hooks_at: text.len() - hooks.len(),
            text,
        };
        // A snapshot that cannot be kept is read for every event, and must not repeat itself.
        if snapshot.store(session) || envelope.role == Role::Starts {
            snapshot.notices.clone_from(&snapshot.header.notices);
        }
        Ok(snapshot)
    }

    fn store(&self, session: &Session) -> bool {
        let path = session.hooks_file(&session.place.folder);
        sys::write_private(&path, self.text.as_bytes())
            .or_log("keep the session's hooks")
            .is_some()
    }

    /// The matcher and the hook of each line, both as JSON.
    fn lines(&self, section: Section) -> impl Iterator<Item = (&str, &str)> {
        let key = section.key();
        let lines = self.text[self.hooks_at..self.rules_at()].split('\n');
        lines.filter_map(move |line| line.strip_prefix(&key)?.split_once('\t'))
    }

    pub fn has(&self, section: Section) -> bool {
        self.lines(section).next().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.hooks_at == self.rules_at()
    }

    fn rules_at(&self) -> usize {
        self.text.len() - self.header.rules.as_ref().map_or(0, RuleLayout::length)
    }

    pub fn rules(&self) -> Option<SessionRules<'_>> {
        Some(SessionRules {
            layout: self.header.rules.as_ref()?,
            text: &self.text[self.rules_at()..],
        })
    }

    /// The hooks of a section whose matcher `is_wanted` accepts.
    pub fn hooks(
        &self,
        section: Section,
        is_wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<SessionHook>> {
        let mut hooks = Vec::new();
        // Hooks of one group stand together, so their matcher is tested once.
        let (mut last_matcher, mut was_wanted) = ("", false);
        for (matcher, hook) in self.lines(section) {
            if matcher != last_matcher {
                last_matcher = matcher;
                was_wanted = is_wanted(&serde_json::from_str::<String>(matcher)?);
            }
            if was_wanted {
                hooks.push(serde_json::from_str(hook)?);
            }
        }
        Ok(hooks)
    }

    /// The hooks whose Claude matcher takes one of the subjects. With no subject, all of them.
    pub fn candidates(&self, section: Section, subjects: &[&str]) -> Result<Vec<SessionHook>> {
        if subjects.is_empty() {
            return self.hooks(section, |_| true);
        }
        self.hooks(section, |matcher| {
            let matcher = Matcher::parse(matcher);
            subjects.iter().any(|subject| matcher.matches(subject))
        })
    }
}

fn checksum(body: &str) -> String {
    format!("{BUILD} {}", sys::digest(body))
}

fn write_line(
    lines: &mut String,
    section: Section,
    matcher: &str,
    hook: &SessionHook,
) -> serde_json::Result<()> {
    lines.push_str(&section.key());
    lines.push_str(&serde_json::to_string(matcher)?);
    lines.push('\t');
    lines.push_str(&serde_json::to_string(hook)?);
    lines.push('\n');
    Ok(())
}
