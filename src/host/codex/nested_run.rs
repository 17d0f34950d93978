//! Asks Codex's model a judge's question.

use super::Codex;
use super::table::{AGENT_JUDGE, JUDGE_LOGIN, OWN, TABLE};
use crate::claude::JudgeOutcome;
use crate::env::Env;
use crate::host::nested_run::{NestedRun, NestedRunner, Question, not_started};
use crate::host::toml_file;
use crate::json::Fields;
use crate::limits;
use crate::sys::{self, ProcessOutput};
use anyhow::{Result, anyhow, ensure};
use serde_json::Value;
use std::time::Duration;

const DOLLAR_NOTE: &str = r"In the message, \u0024 stands for the dollar sign.";

impl NestedRunner for Codex {
    fn prepare(&self, question: &Question) -> Result<NestedRun> {
        ensure!(
            question.reading.is_none(),
            AGENT_JUDGE.reason(&[]).sentence()
        );
        let (facts, env) = (&OWN.nested_run, question.env);
        let home = question.home.join(TABLE.files.home);
        let instructions = question.home.join("instructions.md");
        let text = format!("{}\n{DOLLAR_NOTE}", question.instructions);
        sys::write_private(&instructions, text.as_bytes())?;

        let mut config = kept_config(env)?;
        config.extend(toml::from_str::<toml::Table>(facts.config)?);
        let path = instructions.to_string_lossy().into_owned();
        config.insert(facts.instructions_key.into(), path.into());
        sys::write_private(&home.join(OWN.config), config.to_string().as_bytes())?;
        // A link, so that a token which the run renews is the user's too.
        let login = TABLE.home(env).join(facts.login_file);
        if login.exists() {
            sys::link_file(&login, &home.join(facts.login_file))?;
        }

        let mut command = sys::command_named(env, facts.program);
        command.args(facts.flags);
        for name in facts.dropped_variables {
            command.env_remove(name);
        }
        command.envs(TABLE.files.home_variable.map(|name| (name, home)));
        Ok(NestedRun {
            command,
            input: without_mentions(&question.message)?.into_bytes(),
            start_time: Duration::from_secs_f64(facts.start_s),
        })
    }

    fn outcome(&self, status: i32, output: &ProcessOutput) -> JudgeOutcome {
        let facts = &OWN.nested_run;
        let mut answer = None;
        for line in output.stdout.split(|byte| *byte == b'\n') {
            let Ok(event) = serde_json::from_slice::<Value>(line) else {
                continue;
            };
            match event.text("type") {
                "item.completed" if event["item"]["type"] == "agent_message" => {
                    answer = Some(event["item"].text("text").to_owned());
                }
                "turn.completed" => return JudgeOutcome::Answered(answer.unwrap_or_default()),
                "turn.failed" => return failure(event["error"].text("message")),
                _ => {}
            }
        }
        not_started(facts.program, facts.check, status)
    }
}

/// Codex adds the text of a skill that the message names with `$`, whatever its config says.
fn without_mentions(message: &str) -> Result<String> {
    let message = message.replace('$', r"\u0024");
    ensure!(
        message.len() <= limits::JUDGE_MESSAGE_BYTES,
        "the event is larger than the limit of {}. Make the call smaller.",
        limits::describe(limits::JUDGE_MESSAGE_BYTES)
    );
    Ok(message)
}

fn failure(error: &str) -> JudgeOutcome {
    let mut login_errors = OWN.nested_run.login_errors.iter();
    if login_errors.any(|text| error.contains(text)) {
        return JudgeOutcome::NotAsked(JUDGE_LOGIN.reason(&[]).sentence());
    }
    JudgeOutcome::RequestFailed
}

/// The keys of the user's config that say which model to ask, and how to log in. A file that cannot
/// be read is an error: without it, the question could go to another provider.
fn kept_config(env: &Env) -> Result<toml::Table> {
    let path = TABLE.home(env).join(OWN.config);
    let text = toml_file::read_text(&path)?.unwrap_or_default();
    let mut config: toml::Table =
        toml_file::parse(&path, &text).map_err(|_| anyhow!("Codex's {} is damaged", OWN.config))?;
    config.retain(|name, _| OWN.nested_run.kept_keys.contains(&name));
    Ok(config)
}
