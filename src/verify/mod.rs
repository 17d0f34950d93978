//! Proves the wiring on this machine: starts a host's real CLI against a scripted model, and
//! compares what the bridge and the model saw with what the entries promise.

mod causes;
mod checks;
pub mod model;
mod scratch;
mod script;

pub(crate) use checks::{Check, Status};

use crate::bridge::verify_mode;
use crate::claude::Scope;
use crate::compat::ToolList;
use crate::env::{Env, PROGRAM};
use crate::host::entries::{Installed, Mode};
use crate::host::{Host, Stage, Target};
use crate::sys::{ExitStatus, ProcessOutput};
use crate::tables::{Event, HostTable};
use anyhow::{Context, Result, bail, ensure};
use model::ScriptedModel;
use scratch::Scratch;
use script::Probing;
use serde::Serialize;
use std::path::Path;
use std::time::{Duration, Instant};

const PROMPT: &str = "This is a test of the hooks by hookmigrate verify.";

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    pub env: &'a Env,
    /// Where the host starts.
    pub folder: &'a Path,
    /// The project around that folder.
    pub project: &'a Path,
}

impl<'a> Place<'a> {
    fn target(self, scope: Scope) -> Target<'a> {
        Target {
            env: self.env,
            project: self.project,
            scope,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Outcome {
    Proved,
    NotProved,
    CouldNotRun,
}

pub(crate) struct Verification {
    pub host: &'static HostTable,
    pub version: Option<String>,
    pub outcome: Outcome,
    pub checks: Vec<Check>,
    pub causes: Vec<String>,
    pub took: Duration,
}

/// The bridge's entries in one scope.
struct Entries {
    table: &'static HostTable,
    scope: Scope,
    installed: Installed,
}

impl Entries {
    fn of(place: Place, host: &dyn Host) -> Vec<Self> {
        let mut found = Vec::new();
        for scope in Scope::ALL {
            // In the home folder, the project's file is the user's.
            if scope == Scope::Project && place.env.is_home(place.project) {
                continue;
            }
            let installed = host.installed(place.target(scope));
            if installed.mode == Some(Mode::Bridge) {
                found.push(Self {
                    table: host.table(),
                    scope,
                    installed,
                });
            }
        }
        found
    }

    /// Whether they start the bridge on this event. An empty `tool` stands for any.
    fn take(&self, event: Event, tool: &str) -> bool {
        let Some(name) = self.table.host_event(event) else {
            return false;
        };
        let subscriptions = self.installed.subscriptions.on(name);
        let tools: ToolList = subscriptions.map(|it| it.tool.as_str()).collect();
        if tool.is_empty() {
            return !tools.is_empty();
        }
        tools.matches(tool)
    }
}

/// Whether a migration has left anything for this host, even if only a part.
pub(crate) fn is_migrated(place: Place, host: &dyn Host) -> bool {
    Scope::ALL.into_iter().any(|scope| {
        let target = place.target(scope);
        host.installed(target).mode.is_some() || !host.hooks_turned_off(target).is_empty()
    })
}

pub(crate) fn verify(place: Place, host: &dyn Host) -> Verification {
    let started = Instant::now();
    let mut result = Verification {
        host: host.table(),
        version: None,
        outcome: Outcome::NotProved,
        checks: Vec::new(),
        causes: causes::before_the_run(place, host),
        took: Duration::ZERO,
    };
    if result.causes.is_empty()
        && let Err(error) = run(place, host, &mut result)
    {
        result.outcome = Outcome::CouldNotRun;
        result.causes = vec![format!("{error:#}")];
    }
    result.took = started.elapsed();
    result
}

fn run(place: Place, host: &dyn Host, result: &mut Verification) -> Result<()> {
    let table = host.table();
    let headless = host
        .headless()
        .context("this host cannot be verified yet")?;
    let facts = headless.facts();
    let entries = Entries::of(place, host);
    ensure!(
        !entries.is_empty(),
        "no entry starts the bridge here; `{PROGRAM} --to {}` writes them",
        table.id
    );
    let installation = headless.installation(place.env).with_context(|| {
        format!(
            "`{}` is not on PATH; `--on` picks other hosts",
            facts.program
        )
    })?;
    result.version = installation.version;

    let scratch = Scratch::new(place.env, table, facts)?;
    let mut model = ScriptedModel::listen()?;
    let url = model.url();
    let arguments = headless.prepare(&Stage {
        env: place.env,
        folder: place.folder,
        home: &scratch.home,
        samples: &scratch.samples,
        model_url: &url,
        prompt: PROMPT,
    })?;
    if result.version.is_none() {
        let mut command = scratch.command(&installation.program, place.folder, &url);
        command.arg("--version");
        result.version = version_in(&scratch.run(command)?);
    }
    let mut command = scratch.command(&installation.program, place.folder, &url);
    command.args(facts.flags).args(arguments);
    let mut script = Probing::new(table, headless, &entries, &scratch.samples)?;
    let output = model.serve_during(headless.wire(), &mut script, || scratch.run(command))?;
    scratch.ensure_nothing_was_discarded()?;

    let mut traces = verify_mode::traces_in(&scratch.home);
    if headless.starts_entries_of_outer_projects() {
        traces.retain(|trace| !trace.is_of_other_project(place.project));
    }
    result.causes = causes::behind_the_bridge(place, &traces);
    result
        .causes
        .extend(headless.skipped_entries(place.env, place.folder));
    let in_settings = causes::in_settings(place, host, &entries);
    // A host that is stopped loses its last events, which says nothing of the wiring.
    let is_cut_short = output.status == ExitStatus::TimedOut;
    if script.finishes == 0 || is_cut_short {
        // A host may refuse to work in a folder that it does not trust.
        if is_cut_short || !script.offered.is_empty() || in_settings.is_empty() {
            bail!(
                "{} did not finish its turn: {}",
                table.title,
                ending(&output)
            );
        }
        result.causes.extend(in_settings);
        return Ok(());
    }
    result.checks = checks::of_run(&entries, &script, &traces);
    if result.checks.iter().any(|it| it.status == Status::Failed) {
        result.causes.extend(in_settings);
        if result.causes.is_empty() {
            result.causes = causes::suspected(host, &result.checks);
        }
    } else if result.causes.is_empty() {
        result.outcome = Outcome::Proved;
    }
    Ok(())
}

fn version_in(output: &ProcessOutput) -> Option<String> {
    let text = String::from_utf8_lossy(&output.stdout);
    let mut words = text.split_whitespace();
    let version = words.find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
    version.map(str::to_owned)
}

/// How the host ended, with its last words.
fn ending(output: &ProcessOutput) -> String {
    let how = match &output.status {
        ExitStatus::Exited(code) => format!("it exited with {code}"),
        ExitStatus::Failed(cause) => cause.clone(),
        ExitStatus::TimedOut | ExitStatus::Backgrounded => {
            format!("it was stopped after {} s", output.took.as_secs())
        }
    };
    let stderr = String::from_utf8_lossy(&output.stderr);
    let plain = anstream::adapter::strip_str(&stderr).to_string();
    let mut lines = plain.lines().map(str::trim);
    match lines.rfind(|line| !line.is_empty() && !line.starts_with("at ")) {
        Some(line) => format!("{how}, saying: {line}"),
        None => how,
    }
}
