//! The hooks of a host run. They are read once and kept, so that an agent cannot give itself one.
//!
//! The file has a header line, then `EVENT <tab> MATCHER <tab> HOOK` for each hook,
//! so a call parses only the hooks that it runs.

use super::Launcher;
use super::session::Session;
use crate::claude::{Hook, LoadedHook, Matcher, Settings};
use crate::hosts::entries::{Installed, TIMEOUT_MARGIN_S};
use crate::hosts::{EventEnvelope, Host, Role, Trust};
use crate::json::{Document, Unreadable};
use crate::outcome::{Assessment, Skips, Subscription, Subscriptions};
use crate::places::{self, PROGRAM, Scope};
use crate::platform;
use crate::tables::{CLAUDE, Event, HostTable};
use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};
use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::Path;
use std::time::Duration;

#[derive(Clone, Copy)]
pub enum Part<'a> {
    Hooks(Event),
    /// The user's entry runs these, so an identical hook here must not run too.
    Elsewhere(Event),
    /// Written for the host itself, under this event of the host's.
    Own(&'a str),
}

impl Part<'_> {
    fn key(self) -> String {
        match self {
            Self::Hooks(event) => format!("{}\t", event.name()),
            Self::Elsewhere(event) => format!("user:{}\t", event.name()),
            Self::Own(event) => format!("own:{event}\t"),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct Header {
    pub launcher: Launcher,
    pub log_name: String,
    /// For the user, at the start of the session.
    pub notices: Vec<String>,
    /// The user's entry already puts the variables of `CLAUDE_ENV_FILE` before shell commands.
    pub user_entry_sees_shell: bool,
    pub contested: Vec<String>,
    failure: Option<String>,
}

pub struct HookSnapshot {
    pub header: Header,
    lines: String,
}

impl HookSnapshot {
    pub fn of_run(
        host: &dyn Host,
        scope: Scope,
        envelope: &EventEnvelope,
        session: &Session,
    ) -> Result<Self> {
        let stored =
            |folder: &Path| Self::parse(std::fs::read_to_string(session.hooks_file(folder)).ok()?);
        let store = |snapshot: Self| {
            platform::write_private(
                &session.hooks_file(&session.folder),
                snapshot.lines.as_bytes(),
            )
            .ok();
            snapshot
        };
        let kept = match envelope.role {
            Role::Starts => None,
            Role::Restarts => {
                let inherited = session.predecessor.as_deref().and_then(stored);
                inherited
                    .filter(|snapshot| snapshot.header.launcher.project == envelope.project)
                    .map(store)
            }
            _ => stored(&session.folder),
        };
        let snapshot =
            match kept.map_or_else(|| Self::read(host, scope, &envelope.project).map(store), Ok) {
                Ok(snapshot) => snapshot,
                // A repair by the agent could bring a hook of its own, so a run that started broken stays so.
                Err(error) if envelope.role == Role::Starts => store(Self::of(
                    Header {
                        failure: Some(error.to_string()),
                        ..Header::default()
                    },
                    "",
                )),
                Err(error) => return Err(error.into()),
            };
        if let Some(failure) = snapshot.header.failure {
            bail!(failure);
        }
        Ok(snapshot)
    }

    fn parse(lines: String) -> Option<Self> {
        Some(Self {
            header: serde_json::from_str(lines.lines().next()?).ok()?,
            lines,
        })
    }

    fn of(header: Header, hooks: &str) -> Self {
        Self {
            lines: format!(
                "{}\n{hooks}",
                serde_json::to_string(&header).unwrap_or_default()
            ),
            header,
        }
    }

    fn read(host: &dyn Host, scope: Scope, project: &Path) -> Result<Self, Unreadable> {
        let table = host.table();
        // Even a project's `env` can start a program, and some hosts run the user's entry in any folder.
        let is_trusted = scope == Scope::Project || host.trust(project) == Trust::Trusted;
        let mut settings = Settings::load(is_trusted.then_some(project), scope)?;
        settings.project = project.to_owned();
        let (running, mut notices) = running_hooks(&settings, table, scope)?;
        let mut lines = String::new();
        let mut enlist = |part: Part, hook: &Hook| {
            let json = serde_json::to_string(hook)
                .map_err(|error| Unreadable::new(&hook.span.file, hook.span.line, error))?;
            writeln!(
                lines,
                "{}{}\t{json}",
                part.key(),
                serde_json::Value::from(hook.matcher.as_str())
            )
            .ok();
            Ok(())
        };
        for (LoadedHook { hook, .. }, assessment) in &running {
            assessment
                .moments
                .first()
                .map(|row| enlist(Part::Hooks(row.event), hook))
                .transpose()?;
            assessment
                .own_event
                .map(|event| enlist(Part::Own(event), hook))
                .transpose()?;
        }

        let of_user = if scope == Scope::Project {
            installed(table, project, Scope::User).needs
        } else {
            Subscriptions::default()
        };
        if !of_user.is_empty() {
            let ours: HashMap<_, _> = running
                .iter()
                .map(|(LoadedHook { hook, .. }, _)| {
                    ((&hook.event_name, &hook.identity), &hook.handler)
                })
                .collect();
            for (LoadedHook { hook, .. }, assessment) in
                running_hooks(&settings, table, Scope::User)
                    .unwrap_or_default()
                    .0
            {
                // A copy with another timeout, or one that blocks where the user's does not, must still run here.
                let is_served = ours.get(&(&hook.event_name, &hook.identity))
                    == Some(&&hook.handler)
                    && assessment.needs.to_run().beyond(&of_user).is_empty();
                assessment
                    .moments
                    .first()
                    .filter(|_| is_served)
                    .map(|row| enlist(Part::Elsewhere(row.event), &hook))
                    .transpose()?;
            }
        }
        let shell = table
            .tools
            .iter()
            .find(|row| CLAUDE.tool(row.claude).runs_commands);
        let shell = table
            .host_event(Event::PreToolUse)
            .zip(shell)
            .map(|(event, tool)| Subscription::new(event, tool.host));
        notices.extend(missing_entries(table, &running, project, scope));
        let header = Header {
            launcher: Launcher::of(&settings),
            log_name: super::log::name_for(project),
            notices,
            user_entry_sees_shell: shell.is_some_and(|need| of_user.covers(&need)),
            contested: if scope == Scope::User {
                contested(&settings, table)
            } else {
                Vec::new()
            },
            failure: None,
        };
        Ok(Self::of(header, &lines))
    }

    fn part(&self, part: Part) -> impl Iterator<Item = (&str, &str)> {
        let key = part.key();
        self.lines
            .split('\n')
            .filter_map(move |line| line.strip_prefix(&key)?.split_once('\t'))
    }

    pub fn has(&self, part: Part) -> bool {
        self.part(part).next().is_some()
    }

    pub fn is_empty(&self) -> bool {
        self.lines.lines().nth(1).is_none()
    }

    /// The hooks of a part whose matcher `wanted` accepts.
    pub fn hooks(&self, part: Part, mut wanted: impl FnMut(&str) -> bool) -> Result<Vec<Hook>> {
        let (mut hooks, mut previous) = (Vec::new(), None);
        for (matcher, hook) in self.part(part) {
            let is_wanted = match previous {
                Some((text, is_wanted)) if text == matcher => is_wanted,
                _ => wanted(&serde_json::from_str::<String>(matcher)?),
            };
            previous = Some((matcher, is_wanted));
            if is_wanted {
                hooks.push(serde_json::from_str(hook)?);
            }
        }
        Ok(hooks)
    }

    pub fn candidates(&self, part: Part, subjects: &[&str]) -> Result<Vec<Hook>> {
        self.hooks(part, |matcher| {
            subjects.is_empty() || {
                let matcher = Matcher::parse(matcher);
                subjects.iter().any(|subject| matcher.matches(subject))
            }
        })
    }
}

type Running = Vec<(LoadedHook, Assessment)>;

fn running_hooks(
    settings: &Settings,
    host: &'static HostTable,
    scope: Scope,
) -> Result<(Running, Vec<String>), Unreadable> {
    if settings.disabled().is_some() {
        return Ok(Default::default());
    }
    let skips = Skips::read(&settings.project, scope)?;
    let (sources, problems) = settings.sources(scope);
    let assessed = sources
        .into_iter()
        .filter(|source| !skips.has(&source.hook, host))
        .map(|source| {
            let assessment = Assessment::of(&source, host);
            (source, assessment)
        });
    let notices = problems
        .into_iter()
        .map(|problem| format!("{PROGRAM}: {}", problem.why))
        .collect();
    Ok((
        assessed
            .filter(|(_, assessment)| assessment.outcome.runs())
            .collect(),
        notices,
    ))
}

/// The host events on which the project's entry sends context as a rewrite.
fn contested(settings: &Settings, host: &'static HostTable) -> Vec<String> {
    let is_migrated = !settings.of_project.is_empty()
        && !installed(host, &settings.project, Scope::Project)
            .needs
            .is_empty();
    let running = is_migrated
        .then(|| running_hooks(settings, host, Scope::Project).ok())
        .flatten()
        .unwrap_or_default()
        .0;
    let rows = running
        .into_iter()
        .flat_map(|(_, assessment)| assessment.moments)
        .filter(|row| !row.late_needs.is_empty());
    rows.map(|row| row.host.to_owned())
        .collect::<BTreeSet<_>>()
        .into_iter()
        .collect()
}

fn installed(host: &HostTable, project: &Path, scope: Scope) -> Installed {
    Installed::read(
        host,
        Document::read(&host.entries_file(project, scope))
            .ok()
            .flatten()
            .as_ref(),
    )
}

fn missing_entries(
    host: &HostTable,
    running: &Running,
    project: &Path,
    scope: Scope,
) -> Option<String> {
    let installed = installed(host, project, scope);
    let is_unserved = |(source, assessment): &&(LoadedHook, Assessment)| {
        let needed = source.hook.timeout() + Duration::from_secs(TIMEOUT_MARGIN_S);
        !assessment
            .needs
            .to_run()
            .beyond(&installed.needs)
            .is_empty()
            || installed.timeout.is_some_and(|given| given < needed)
    };
    let mut unserved = running
        .iter()
        .filter(is_unserved)
        .map(|(source, _)| &source.hook);
    let first = unserved.next()?;
    let others = match unserved.count() {
        0 => String::new(),
        count => format!(", and {count} more,"),
    };
    let flag = scope.flag();
    Some(format!(
        "{PROGRAM}: the {} hook at {}:{}{others} cannot run fully with the entries in {}. Run `{PROGRAM} --to {}{flag}`, then restart.",
        first.event_name,
        places::shown(&first.span.file, project),
        first.span.line,
        places::shown(&host.entries_file(project, scope), project),
        host.id
    ))
}
