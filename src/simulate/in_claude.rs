//! An event as Claude Code would handle it.

use super::Hearing;
use crate::bridge::{Launcher, Run, SessionHook, Taken, run_and_combine, select};
use crate::claude::{Action, Dialect, HookEvent, LoadedHook, Settings, Surroundings};
use crate::places::{self, Scope};
use crate::tables::CLAUDE;
use std::path::Path;

const SESSION_ID: &str = "hookmigrate-test";

pub fn hear(moment: &HookEvent, project: &Path, scratch: &Path) -> Hearing {
    let (settings, unreadable) = Settings::load_what_can_be(Some(project));
    let managed = settings.managed.iter().flat_map(|layer| layer.sources());
    let sources = [Scope::User, Scope::Project]
        .into_iter()
        .flat_map(|scope| settings.sources(scope).0)
        .chain(managed);
    let sound: Vec<LoadedHook> = sources
        .filter(|source| source.fault.is_none() && source.hook.event() == Some(moment.event))
        .collect();
    let disabled = settings.disabled().map(|(_, reason)| reason.why);
    let loaded = sound
        .iter()
        .filter(|source| source.rejection.is_none() && disabled.is_none())
        .map(|source| SessionHook {
            hook: source.hook.clone(),
            launcher: 0,
        });
    let launchers = [Launcher::of(&settings)];
    let (in_model, chosen): (Vec<_>, Vec<_>) = select(
        loaded.collect(),
        &launchers,
        moment,
        project,
        &mut Taken::default(),
    )
    .into_iter()
    .partition(|chosen| matches!(chosen.hook.handler.action, Action::InClaude(_)));

    let transcript = scratch.join("transcript.jsonl");
    std::fs::write(&transcript, "").ok();
    let around = Surroundings {
        session_id: SESSION_ID,
        transcript: &transcript,
        cwd: project,
        permission_mode: "default",
        extra: &[],
    };
    let input = moment.payload(&around, moment.views.first());
    let runs: Vec<_> = chosen
        .iter()
        .filter(|chosen| !chosen.hook.handler.is_async)
        .map(|chosen| Run {
            hook: &chosen.hook,
            launcher: chosen.launcher,
            cwd: project.to_owned(),
            input: &input,
            view: 0,
        })
        .collect();
    let heard = run_and_combine(&runs, moment.event, Dialect::Claude, SESSION_ID, scratch);

    let rejected = sound
        .iter()
        .find_map(|source| Some((&source.hook.span.file, &source.rejection.as_ref()?.1)));
    let rejected = rejected.or(unreadable
        .first()
        .map(|error| (&error.span.file, &error.cause)));
    let skip_reason = disabled
        .or(rejected
            .map(|(file, cause)| format!("it rejects {}: {cause}", places::shown(file, project))))
        .or(in_model.first().map(|chosen| {
            format!(
                "a `{}` hook would be asked too, which only Claude Code can run",
                chosen.hook.label
            )
        }));
    Hearing::of(
        CLAUDE.title,
        moment,
        heard.verdict,
        heard.entries,
        skip_reason,
    )
}
