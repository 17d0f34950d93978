//! Asks Gemini CLI's model a judge's question.

use super::table::{JUDGE_LOGIN, OWN, TABLE};
use super::{Gemini, config};
use crate::claude::JudgeOutcome;
use crate::env::PROGRAM;
use crate::host::nested_run::{NestedRun, NestedRunner, Question, last_object, not_started};
use crate::sys::{self, ProcessOutput};
use anyhow::Result;
use serde_json::{Value, json};
use std::time::Duration;

impl NestedRunner for Gemini {
    fn prepare(&self, question: &Question) -> Result<NestedRun> {
        let facts = &OWN.nested_run;
        let home = question.home.join(TABLE.files.home);
        let settings = settings(question)?.to_string();
        sys::write_private(&home.join(TABLE.files.user_entries), settings.as_bytes())?;
        // Gemini CLI loads the nearest such file above its folder, which could be anyone's.
        sys::write_private(&home.join(".env"), b"")?;
        for name in facts.login_files {
            let original = TABLE.home(question.env).join(name);
            if original.exists() {
                sys::link_file(&original, &home.join(name))?;
            }
        }
        let instructions = question.home.join("instructions.md");
        sys::write_private(&instructions, question.instructions.as_bytes())?;

        let mut command = sys::command_named(question.env, facts.program);
        command.args(facts.flags);
        command.envs(facts.variables.iter().copied());
        command.env(OWN.variables.trusted, "true");
        command.env(facts.instructions_variable, instructions);
        command.envs(
            TABLE
                .files
                .home_parent_variable
                .map(|it| (it, question.home)),
        );
        Ok(NestedRun {
            command,
            input: question.message.clone().into_bytes(),
            start_time: Duration::from_secs_f64(facts.start_s),
        })
    }

    fn outcome(&self, status: i32, output: &ProcessOutput) -> JudgeOutcome {
        let facts = &OWN.nested_run;
        let result = last_object(&output.stdout).or_else(|| last_object(&output.stderr));
        let result = result.unwrap_or_default();
        if let Some(text) = result["response"].as_str() {
            return JudgeOutcome::Answered(text.to_owned());
        }
        let (status_text, error) = (status.to_string(), result["error"].to_string());
        if facts.login_statuses.contains(&&*status_text)
            || facts.login_errors.iter().any(|text| error.contains(text))
        {
            return JudgeOutcome::NotAsked(JUDGE_LOGIN.reason(&[]).sentence());
        }
        if result["error"].is_object() && !facts.start_statuses.contains(&&*status_text) {
            return JudgeOutcome::RequestFailed;
        }
        not_started(facts.program, "-p hello", status)
    }
}

fn settings(question: &Question) -> Result<Value> {
    let facts = &OWN.nested_run;
    let mut settings: Value = serde_json::from_str(facts.settings)?;
    for pointer in facts.kept_settings {
        if let Some(value) = config::setting(question.env, question.project, pointer) {
            let mut place = &mut settings;
            for key in pointer.split('/').skip(1) {
                place = &mut place[key];
            }
            *place = value;
        }
    }
    // The system's settings are loaded too, and may have entries of ours.
    settings["hooksConfig"] =
        json!({ "enabled": question.reading.is_some(), "disabled": [PROGRAM] });
    if let Some(reading) = &question.reading {
        let mut gate = reading.handler(TABLE.timeout_units_per_s);
        for (name, value) in OWN.entry_env {
            gate["env"][name] = (*value).into();
        }
        settings["hooks"] = json!({ "BeforeTool": [{ "hooks": [gate] }] });
        settings["tools"]["core"] = json!(facts.reading_tools);
        settings["context"]["includeDirectories"] = serde_json::to_value(&reading.folders)?;
    }
    Ok(settings)
}
