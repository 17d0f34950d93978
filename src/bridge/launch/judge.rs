//! The nested run of the host that gives a `prompt` or `agent` hook its verdict.

use super::{Run, Runner, gate};
use crate::claude::{Judge, JudgeKind, JudgeOutcome, ReadAccess};
use crate::env::{Env, PROGRAM};
use crate::host::entries::TIMEOUT_MARGIN;
use crate::host::{EventEnvelope, Host, NestedRunner, Question, Reading, Role};
use crate::json::{Fields, Lazy, LazyObject, parse_wire};
use crate::limits;
use crate::sys::{self, ExitStatus, Job, ProcessOutput, paths};
use crate::tables::Event;
use anyhow::{Context, Result, ensure};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;
use tempfile::TempDir;

/// Names the empty folder in which a nested run starts.
const FOLDER_VARIABLE: &str = "HOOKMIGRATE_JUDGE_FOLDER";
/// The payload's fields that name a transcript. The last one present is the stopping agent's.
const TRANSCRIPT_FIELDS: [&str; 2] = ["transcript_path", "agent_transcript_path"];

/// Whether the event comes from a nested run, where a system-wide entry may still start the bridge.
/// The variable alone proves nothing: the session's project must be that folder, and hold no file.
pub fn is_nested(env: &Env, envelope: &EventEnvelope) -> bool {
    let Some(folder) = env.path(FOLDER_VARIABLE) else {
        return false;
    };
    envelope.role != Role::Subagent
        && paths::real(&envelope.project) == folder
        && folder.read_dir().is_ok_and(|mut it| it.next().is_none())
}

/// A run that is ready to start. Dropping it removes its home.
pub struct NestedRun {
    asked: &'static dyn NestedRunner,
    program: String,
    input: Vec<u8>,
    timeout: Duration,
    _home: TempDir,
}

impl NestedRun {
    pub fn prepare(runner: &Runner, judge: &Judge, run: &Run) -> Result<(Self, Command)> {
        let host = runner.host.context("there is no host to ask")?;
        let asked = host.nested_run().context("this host cannot be asked")?;
        let event = run.hook.event().context("its event is unknown")?;
        ensure!(
            runner.env.path(FOLDER_VARIABLE).is_none(),
            "one judge does not start another. If this is no judge's run, unset {FOLDER_VARIABLE}."
        );
        sys::make_private_folder(runner.session_folder).context("its folder cannot be made")?;
        let home = TempDir::with_prefix_in("judge-", paths::real(runner.session_folder))?;
        let cwd = home.path().join("empty");
        sys::make_private_folder(&cwd)?;

        let mut payload: LazyObject = parse_wire(run.input)?;
        // The host's own payload would only say everything twice.
        payload.shift_remove(PROGRAM);
        let mut reading = None;
        if judge.kind == JudgeKind::Agent {
            let transcripts = copy_transcripts(&mut payload, home.path())?;
            reading = Some(allow_reading(
                runner.env,
                host,
                run,
                transcripts,
                home.path(),
            )?);
        }
        let prepared = asked.prepare(&Question {
            env: runner.env,
            project: &run.launcher.project,
            home: home.path(),
            instructions: judge.instructions(event, &run.launcher.project),
            message: message(judge, event, &payload)?,
            reading,
        })?;
        let mut command = prepared.command;
        command.current_dir(&cwd).env(FOLDER_VARIABLE, &cwd);
        let nested = Self {
            asked,
            program: command.get_program().to_string_lossy().into_owned(),
            input: prepared.input,
            timeout: run.hook.timeout() + prepared.start_time,
            _home: home,
        };
        Ok((nested, command))
    }

    pub fn job(&self, command: Command) -> Job<'_> {
        Job {
            command,
            input: &self.input,
            timeout: self.timeout,
        }
    }

    pub fn outcome(&self, output: &ProcessOutput) -> JudgeOutcome {
        let program = &self.program;
        match &output.status {
            ExitStatus::Exited(status) => self.asked.outcome(*status, output),
            ExitStatus::TimedOut => JudgeOutcome::TimedOut,
            ExitStatus::Failed(cause) => JudgeOutcome::NotAsked(format!(
                "it needs a working `{program}` on PATH, but {cause}."
            )),
            ExitStatus::Backgrounded => {
                JudgeOutcome::NotAsked(format!("`{program}` went to the background."))
            }
        }
    }
}

fn message(judge: &Judge, event: Event, payload: &LazyObject) -> Result<String> {
    let mut paths = TRANSCRIPT_FIELDS.iter().map(|field| payload.text(field));
    let transcript = paths.rfind(|path| !path.is_empty()).unwrap_or_default();
    let json = serde_json::to_string(payload)?;
    // A host would cut a longer message short, and the judge would pass what it never saw.
    let too_long = format!(
        "the event is larger than the limit of {}. Make the call smaller.",
        limits::describe(limits::JUDGE_MESSAGE_BYTES)
    );
    ensure!(
        json.len() * judge.copies_of_event() <= limits::JUDGE_MESSAGE_BYTES,
        too_long
    );
    let message = judge.message(event, &json, Path::new(transcript))?;
    ensure!(message.len() <= limits::JUDGE_MESSAGE_BYTES, too_long);
    Ok(message)
}

/// The originals lie beside the session's state, which is not for a judge to read.
/// Returns the folder of the copies, which the payload now names.
fn copy_transcripts(payload: &mut LazyObject, home: &Path) -> Result<PathBuf> {
    let folder = home.join("transcripts");
    sys::make_private_folder(&folder)?;
    for field in TRANSCRIPT_FIELDS {
        let original = Path::new(payload.text(field));
        if original.is_file() {
            let copy = folder.join(field).with_extension("jsonl");
            std::fs::copy(original, &copy)?;
            payload.insert(field.into(), Lazy::of(copy.to_string_lossy()));
        }
    }
    Ok(folder)
}

fn allow_reading(
    env: &Env,
    host: &dyn Host,
    run: &Run,
    transcripts: PathBuf,
    home: &Path,
) -> Result<Reading> {
    let project = &run.launcher.project;
    let mut folders = vec![project.clone(), transcripts];
    if !run.cwd.starts_with(project) {
        folders.push(run.cwd.clone());
    }
    let access = ReadAccess {
        rules: run.launcher.read_rules.clone(),
        open_folders: folders.clone(),
        home: env.home().to_owned(),
        project: project.clone(),
        cwd: run.cwd.clone(),
    };
    Ok(Reading {
        folders,
        gate: gate::set_up(host, &access, home)?,
        gate_timeout: run.hook.timeout() + TIMEOUT_MARGIN,
    })
}
