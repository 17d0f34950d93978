//! Starts hooks in the surroundings that Claude Code would give them.

use super::log::HookEntry;
use super::shell_env;
use crate::claude::{
    self, Action, Dialect, ExitStatus, Hook, ProcessOutput, Settings, Verdict, Webhook,
};
use crate::places::CARRIED_BASH_ENV;
use crate::sys::{self, Job, shell};
use crate::tables::{CLAUDE, Event};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Launcher {
    pub project: PathBuf,
    env: BTreeMap<String, String>,
    allowed_urls: Option<Vec<String>>,
    allowed_variables: Option<Vec<String>>,
}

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

/// Runs them, and combines their answers.
pub fn run_and_combine(
    runs: &[Run],
    event: Event,
    dialect: Dialect,
    session_id: &str,
    session_folder: &Path,
) -> HookResults {
    let (mut entries, mut verdicts) = (Vec::new(), Vec::new());
    for (run, output) in runs.iter().zip(run_all(runs, session_id, session_folder)) {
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

/// Runs them side by side. The results are in the order of `runs`.
pub(super) fn run_all(runs: &[Run], session_id: &str, session_folder: &Path) -> Vec<ProcessOutput> {
    std::thread::scope(|threads| {
        let (mut posts, mut jobs) = (Vec::new(), Vec::new());
        for run in runs {
            if let Action::Http(webhook) = &run.hook.handler.action {
                posts.push(Some(threads.spawn(|| run.launcher.post(webhook, run))));
            } else if let Some(written) = run.hook.command() {
                let mut command =
                    (run.launcher).command(run.hook, written, session_id, session_folder);
                command.current_dir(&run.cwd);
                posts.push(None);
                jobs.push(Job {
                    command,
                    input: run.input,
                    timeout: run.hook.timeout(),
                });
            }
        }
        let mut commands = sys::run_all(jobs).into_iter();
        let mut outputs = Vec::new();
        for post in posts {
            outputs.extend(match post {
                Some(post) => post.join().ok(),
                None => commands.next(),
            });
        }
        outputs
    })
}

impl Launcher {
    pub fn of(settings: &Settings) -> Self {
        let mut env = settings.env();
        if let Ok(file) = std::env::var(CARRIED_BASH_ENV)
            && !file.is_empty()
        {
            env.entry("BASH_ENV".into()).or_insert(file);
        }
        Self {
            project: settings.project.clone(),
            env,
            allowed_urls: settings.list("allowedHttpHookUrls"),
            allowed_variables: settings.list("httpHookAllowedEnvVars"),
        }
    }

    fn command(
        &self,
        hook: &Hook,
        written: &claude::Command,
        session_id: &str,
        session_folder: &Path,
    ) -> Command {
        let names = &CLAUDE.variables;
        let mut paths = vec![(names.project, self.project.clone())];
        let mut options = Vec::new();
        if let Some(plugin) = &hook.plugin {
            // An update during the run may have moved the plugin.
            let moved = (!plugin.root.is_dir())
                .then(|| claude::install_path(&plugin.id, &self.project))
                .flatten();
            sys::make_private_folder(&plugin.data_folder()).ok();
            paths.extend([
                (
                    names.plugin_root,
                    moved.unwrap_or_else(|| plugin.root.clone()),
                ),
                (names.plugin_data, plugin.data_folder()),
            ]);
            options.extend(&plugin.options);
        }
        let filled = |word: &String, wrap: fn(&str) -> String| {
            let word = paths.iter().fold(word.clone(), |word, (name, path)| {
                word.replace(&format!("${{{name}}}"), &wrap(&path.to_string_lossy()))
            });
            options.iter().fold(word, |word, (key, value)| {
                word.replace(&format!("${{user_config.{key}}}"), &wrap(value))
            })
        };
        let words: Vec<String> = match &written.args {
            Some(args) => [&written.line]
                .into_iter()
                .chain(args)
                .map(|word| filled(word, str::to_owned))
                .collect(),
            None if written.in_powershell => {
                let line = paths.iter().fold(written.line.clone(), |line, (name, _)| {
                    line.replace(&format!("${{{name}}}"), &format!("${{env:{name}}}"))
                });
                ["pwsh", "-NoProfile", "-NonInteractive", "-Command", &line]
                    .map(str::to_owned)
                    .into()
            }
            None => [CLAUDE.shell, "-c", &written.line]
                .map(str::to_owned)
                .into(),
        };

        let mut command = Command::new(&words[0]);
        command
            .args(&words[1..])
            .envs(&self.env)
            .envs(names.fixed.iter().copied());
        command
            .env(names.session, session_id.replace('\0', ""))
            .envs(paths);
        command.envs(options.iter().map(|(key, value)| {
            (
                format!("{}{}", names.plugin_option, key.to_uppercase()),
                value,
            )
        }));
        match hook.event() {
            Some(Event::SessionStart) => {
                command.env(names.env_file, shell_env::file_for(hook, session_folder))
            }
            _ => command.env_remove(names.env_file),
        };
        command
    }

    fn post(&self, webhook: &Webhook, run: &Run) -> ProcessOutput {
        let fits = |pattern: &String| {
            wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(&webhook.url)
        };
        if self
            .allowed_urls
            .as_ref()
            .is_some_and(|patterns| !patterns.iter().any(fits))
        {
            return ProcessOutput::without_output(
                ExitStatus::Failed("`allowedHttpHookUrls` does not list its URL".into()),
                Duration::ZERO,
            );
        }
        let value_of = |name: &str| {
            let is_listed = |list: &Vec<String>| list.iter().any(|listed| listed == name);
            let is_allowed = is_listed(&webhook.allowed_variables)
                && self.allowed_variables.as_ref().is_none_or(is_listed);
            let value = self
                .env
                .get(name)
                .cloned()
                .or_else(|| std::env::var(name).ok());
            Some(value.filter(|_| is_allowed).unwrap_or_default())
        };
        let expanded = |text: &str| shell::substitute(text, |variable| value_of(variable.name));
        let headers: Vec<_> = webhook
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), expanded(value)))
            .collect();
        sys::post(&webhook.url, &headers, run.input, run.hook.timeout())
    }
}
