//! Starts hooks in the surroundings that Claude Code would give them.

mod command;
pub mod gate;
mod judge;
mod shell;
mod webhook;

pub(super) use judge::is_nested;

pub use shell::find_git_bash;

use super::log::HookEntry;
use super::session::SessionPlace;
use crate::claude::{Action, Dialect, Hook, JudgeOutcome, ReadAccess, Settings, Verdict};
use crate::env::{CARRIED_BASH_ENV, Env};
use crate::host::Host;
use crate::sys::{self, ExitStatus, Job, ProcessOutput};
use crate::tables::Event;
use judge::NestedRun;
use serde::{Deserialize, Serialize};
use shell::Shells;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread::ScopedJoinHandle;
use std::time::Duration;

/// What a project's settings say about starting its hooks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launcher {
    pub project: PathBuf,
    variables: BTreeMap<String, String>,
    allowed_urls: Option<Vec<String>>,
    allowed_variables: Option<Vec<String>>,
    /// For the judges of `agent` hooks.
    read_rules: Option<String>,
}

impl Launcher {
    pub fn of(settings: &Settings) -> Self {
        let mut variables = settings.variables();
        if let Some(file) = settings.env.var(CARRIED_BASH_ENV)
            && !file.is_empty()
        {
            variables.entry("BASH_ENV".into()).or_insert(file.into());
        }
        Self {
            project: settings.project.clone(),
            variables,
            allowed_urls: settings.list("allowedHttpHookUrls"),
            allowed_variables: settings.list("httpHookAllowedEnvVars"),
            read_rules: ReadAccess::rules_in(settings),
        }
    }

    pub fn with_variable(mut self, name: &str, value: &Path) -> Self {
        let value = value.to_string_lossy().into_owned();
        self.variables.insert(name.to_owned(), value);
        self
    }
}

/// One hook, ready to start.
pub struct Run<'a> {
    pub hook: &'a Hook,
    pub launcher: &'a Launcher,
    pub cwd: PathBuf,
    pub input: &'a [u8],
    /// Which view of a tool call the input shows.
    pub view: usize,
}

#[derive(Default)]
pub struct HookResults {
    pub verdict: Verdict,
    /// The view that the verdict's rewrite is of.
    pub view: usize,
    pub entries: Vec<HookEntry>,
}

/// Runs the hooks of one session.
pub struct Runner<'a> {
    pub env: &'a Env,
    /// Whose model judges `prompt` and `agent` hooks.
    pub host: Option<&'static dyn Host>,
    pub session_id: &'a str,
    pub session_folder: &'a Path,
}

impl<'a> Runner<'a> {
    pub(super) fn of_session(
        env: &'a Env,
        host: &'static dyn Host,
        session: &'a SessionPlace,
    ) -> Self {
        Self {
            env,
            host: Some(host),
            session_id: &session.id,
            session_folder: &session.folder,
        }
    }

    pub fn run_and_combine(&self, runs: &[Run], event: Event, dialect: Dialect) -> HookResults {
        let (mut entries, mut verdicts) = (Vec::new(), Vec::new());
        for (run, (output, verdict)) in runs.iter().zip(self.run_all(runs, event, dialect)) {
            log::debug!("{} ended: {:?}", run.hook.label, output.status);
            entries.push(HookEntry::of(run.hook, &output, &verdict));
            verdicts.push((output.took, verdict));
        }
        let (verdict, rewriter) = Verdict::combined(verdicts.into_iter());
        HookResults {
            verdict,
            view: rewriter.map_or(0, |index| runs[index].view),
            entries,
        }
    }

    /// Side by side. The results are in the order of `runs`.
    pub(super) fn run_all(
        &self,
        runs: &[Run],
        event: Event,
        dialect: Dialect,
    ) -> Vec<(ProcessOutput, Verdict)> {
        std::thread::scope(|scope| {
            // Each webhook has a thread. All processes are watched together, on this one.
            let (mut pending, mut commands) = (Vec::new(), Vec::new());
            for run in runs {
                pending.push(match &run.hook.handler.action {
                    Action::Http(webhook) => {
                        Pending::Webhook(scope.spawn(|| webhook::post(self.env, webhook, run)))
                    }
                    Action::Command(written) => {
                        match command::build(self, &self.shells(run), written, run) {
                            Ok(command) => {
                                commands.push(command);
                                Pending::Command
                            }
                            Err(cause) => Pending::NotStarted(cause),
                        }
                    }
                    Action::Judge(judge) => match NestedRun::prepare(self, judge, run) {
                        Ok((nested, command)) => {
                            commands.push(command);
                            Pending::Judge(nested)
                        }
                        Err(error) => Pending::NotStarted(format!("{error:#}")),
                    },
                    Action::InClaude(_) | Action::Malformed => {
                        Pending::NotStarted("only Claude Code can run it".into())
                    }
                });
            }
            let mut outputs = sys::run_all(jobs(runs, &pending, commands)).into_iter();
            let mut results = Vec::new();
            for (run, pending) in runs.iter().zip(pending) {
                let (output, outcome) = pending
                    .finish(&mut outputs)
                    .expect("each hook that was started has an output");
                let verdict = match (run.hook.judge(), outcome) {
                    (Some(judge), Some(outcome)) => judge.verdict(run.hook, event, &outcome),
                    _ => self.verdict(run, event, &output, dialect),
                };
                results.push((output, verdict));
            }
            results
        })
    }

    fn shells(&self, run: &Run<'a>) -> Shells<'a> {
        Shells::new(self.env, &run.launcher.variables)
    }

    fn verdict(
        &self,
        run: &Run,
        event: Event,
        output: &ProcessOutput,
        dialect: Dialect,
    ) -> Verdict {
        let mut verdict = Verdict::of(run.hook, event, output, dialect);
        if verdict.has_failed
            && let Some(why) = self
                .shells(run)
                .why_failure_blocks(run.hook, &output.status)
        {
            verdict.block_for_failure(&why);
        }
        verdict
    }
}

/// Where a hook's output will come from.
enum Pending<'scope> {
    Webhook(ScopedJoinHandle<'scope, ProcessOutput>),
    Command,
    Judge(NestedRun),
    NotStarted(String),
}

impl Pending<'_> {
    /// A hook that had a process takes the next of `outputs`.
    fn finish(
        self,
        outputs: &mut impl Iterator<Item = ProcessOutput>,
    ) -> Option<(ProcessOutput, Option<JudgeOutcome>)> {
        match self {
            Self::Webhook(thread) => Some((thread.join().ok()?, None)),
            Self::Command => Some((outputs.next()?, None)),
            Self::Judge(nested) => {
                let output = outputs.next()?;
                let outcome = nested.outcome(&output);
                Some((output, Some(outcome)))
            }
            Self::NotStarted(cause) => {
                let status = ExitStatus::Failed(cause.clone());
                let output = ProcessOutput::without_output(status, Duration::ZERO);
                Some((output, Some(JudgeOutcome::NotAsked(cause))))
            }
        }
    }
}

/// `commands` has one for each hook that needs a process, in order.
fn jobs<'a>(runs: &[Run<'a>], pending: &'a [Pending], commands: Vec<Command>) -> Vec<Job<'a>> {
    let (mut jobs, mut commands) = (Vec::new(), commands.into_iter());
    for (run, pending) in runs.iter().zip(pending) {
        match pending {
            Pending::Command => jobs.extend(commands.next().map(|command| Job {
                command,
                input: run.input,
                timeout: run.hook.timeout(),
            })),
            Pending::Judge(nested) => jobs.extend(commands.next().map(|it| nested.job(it))),
            Pending::Webhook(_) | Pending::NotStarted(_) => {}
        }
    }
    jobs
}
