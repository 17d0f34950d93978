//! Starts hooks in the surroundings that Claude Code would give them.

mod command;
mod webhook;

use super::log::HookEntry;
use super::session::SessionPlace;
use crate::claude::{Action, Dialect, Hook, Settings, Verdict};
use crate::env::{CARRIED_BASH_ENV, Env};
use crate::sys::{self, Job, ProcessOutput};
use crate::tables::Event;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What a project's settings say about starting its hooks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launcher {
    pub project: PathBuf,
    variables: BTreeMap<String, String>,
    allowed_urls: Option<Vec<String>>,
    allowed_variables: Option<Vec<String>>,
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
    pub session_id: &'a str,
    pub session_folder: &'a Path,
}

impl<'a> Runner<'a> {
    pub(super) fn of_session(env: &'a Env, session: &'a SessionPlace) -> Self {
        Self {
            env,
            session_id: &session.id,
            session_folder: &session.folder,
        }
    }

    pub fn run_and_combine(&self, runs: &[Run], event: Event, dialect: Dialect) -> HookResults {
        let (mut entries, mut verdicts) = (Vec::new(), Vec::new());
        for (run, output) in runs.iter().zip(self.run_all(runs)) {
            log::debug!("{} ended: {:?}", run.hook.label, output.status);
            let verdict = Verdict::of(run.hook, event, &output, dialect);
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
    pub(super) fn run_all(&self, runs: &[Run]) -> Vec<ProcessOutput> {
        std::thread::scope(|scope| {
            // Each webhook has a thread. All commands are watched together, on this one.
            let (mut threads, mut jobs) = (Vec::new(), Vec::new());
            for run in runs {
                if let Action::Http(webhook) = &run.hook.handler.action {
                    threads.push(Some(scope.spawn(|| webhook::post(self.env, webhook, run))));
                } else if let Some(written) = run.hook.command() {
                    threads.push(None);
                    jobs.push(Job {
                        command: command::build(self, written, run),
                        input: run.input,
                        timeout: run.hook.timeout(),
                    });
                }
            }
            let mut commands = sys::run_all(jobs).into_iter();
            let mut outputs = Vec::new();
            for thread in threads {
                let output = match thread {
                    Some(thread) => thread.join().ok(),
                    None => commands.next(),
                };
                outputs.push(output.expect("each hook that was started has an output"));
            }
            outputs
        })
    }
}
