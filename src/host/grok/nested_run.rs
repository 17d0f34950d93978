//! Asks Grok's model a judge's question.

use super::Grok;
use super::table::{JUDGE_LOGIN, OWN, TABLE};
use crate::claude::JudgeOutcome;
use crate::env::Env;
use crate::host::nested_run::{NestedRun, NestedRunner, Question, last_object, not_started};
use crate::host::toml_file;
use crate::json::Fields;
use crate::jsonc::Document;
use crate::sys::{self, ProcessOutput};
use crate::tables::CLAUDE;
use anyhow::{Result, anyhow};
use serde_json::json;
use std::time::Duration;

impl NestedRunner for Grok {
    fn prepare(&self, question: &Question) -> Result<NestedRun> {
        let (facts, env) = (&OWN.nested_run, question.env);
        let home = question.home.join(TABLE.files.home);
        sys::write_private(&home.join(OWN.files.config), kept_config(env)?.as_bytes())?;
        let message = question.home.join("message.txt");
        sys::write_private(&message, question.message.as_bytes())?;

        let mut command = sys::command_named(env, facts.program);
        command.args(facts.flags).arg("--prompt-file").arg(message);
        // On Windows npm's program is a `.cmd` file, which takes no argument of several lines.
        let instructions = question.instructions.replace('\n', " ");
        command.args(["--system-prompt-override", &instructions]);
        if let Some(reading) = &question.reading {
            let gate = reading.handler(TABLE.timeout_units_per_s);
            let hooks = json!({ "hooks": { "PreToolUse": [{ "hooks": [gate] }] } }).to_string();
            sys::write_private(&home.join(TABLE.files.user_entries), hooks.as_bytes())?;
            command.args(facts.reading_flags);
        } else {
            command.args(facts.no_tool_flags);
        }
        for name in facts.switches {
            command.env(name, "0");
        }
        for name in facts.dropped_variables {
            command.env_remove(name);
        }
        if env.path(facts.login_variable).is_none() {
            command.env(facts.login_variable, TABLE.home(env).join(facts.login_file));
        }
        command.envs(TABLE.files.home_variable.map(|name| (name, home)));
        Ok(NestedRun {
            command,
            input: Vec::new(),
            start_time: Duration::from_secs_f64(facts.start_s),
        })
    }

    fn outcome(&self, status: i32, output: &ProcessOutput) -> JudgeOutcome {
        let facts = &OWN.nested_run;
        let result = last_object(&output.stdout).unwrap_or_default();
        if let Some(text) = result["text"].as_str() {
            return JudgeOutcome::Answered(text.to_owned());
        }
        let error = result.text("message");
        if facts.login_errors.iter().any(|text| error.contains(text)) {
            return JudgeOutcome::NotAsked(JUDGE_LOGIN.reason(&[]).sentence());
        }
        let has_started = !facts.start_errors.iter().any(|it| error.starts_with(it));
        if has_started && !error.is_empty() {
            return JudgeOutcome::RequestFailed;
        }
        not_started(facts.program, "-p hello", status)
    }
}

/// The tables of the user's config that say which model to ask, and how to log in.
fn kept_config(env: &Env) -> Result<String> {
    let path = TABLE.home(env).join(OWN.files.config);
    let text = toml_file::read_text(&path)?.unwrap_or_default();
    let mut config: toml::Table = toml_file::parse(&path, &text)
        .map_err(|_| anyhow!("Grok's {} is damaged", OWN.files.config))?;
    config.retain(|name, _| OWN.nested_run.kept_tables.contains(&name));
    let mut plugins = toml::Table::new();
    plugins.insert("disabled".into(), claude_plugins(env).into());
    config.insert("plugins".into(), plugins.into());
    Ok(config.to_string())
}

/// Grok loads the plugins that Claude Code's user file enables, with their servers, whatever its
/// switches say.
fn claude_plugins(env: &Env) -> Vec<String> {
    let folder = env.home().join(CLAUDE.files.folder);
    let settings = Document::value_of(&folder.join(CLAUDE.files.shared));
    let mut names = Vec::new();
    for (id, _) in settings.entries("enabledPlugins") {
        let name = id.split_once('@').map_or(id.as_str(), |(name, _)| name);
        names.push(name.to_owned());
    }
    names
}
