//! An event as Claude Code would handle it.

use super::{Scene, Simulation, TEST_VARIABLE};
use crate::bridge::{Launcher, Run, Runner, SessionHook, Taken, select};
use crate::claude::{Action, Dialect, LoadedHook, Scope, Settings, Surroundings, UserSettings};
use crate::jsonc::Unreadable;
use crate::sys::{OrLog, paths};
use crate::tables::CLAUDE;

const SESSION_ID: &str = "hookmigrate-test";

pub(super) fn simulate(scene: &Scene) -> Simulation {
    let Scene {
        env,
        event,
        project,
        scratch,
    } = *scene;
    let user = UserSettings::read(env);
    let (settings, unreadable) = Settings::load_what_can_be(&user, Some(project));
    let sound = sound_hooks(&settings, scene);
    let mut candidates = Vec::new();
    for loaded in &sound {
        if loaded.rejection.is_none() && settings.disabled_for(loaded.hook.origin).is_none() {
            let hook = loaded.hook.clone();
            candidates.push(SessionHook { hook, launcher: 0 });
        }
    }
    let launchers = [Launcher::of(&settings).with_variable(TEST_VARIABLE, scratch)];
    let selected = select(
        env,
        candidates,
        &launchers,
        event,
        project,
        &mut Taken::default(),
    );

    let transcript = scratch.join("transcript.jsonl");
    std::fs::write(&transcript, "").or_log("write an empty transcript");
    let around = Surroundings {
        session_id: SESSION_ID,
        transcript: &transcript,
        cwd: project,
        permission_mode: "default",
        extra: &[],
    };
    let input = event.payload(&around, event.views.first());
    let mut skip_reason = why_not_loaded(&settings, &sound, &unreadable, scene);
    let mut runs = Vec::new();
    for selected in &selected {
        let hook = &selected.hook;
        if matches!(hook.handler.action, Action::InClaude(_) | Action::Judge(_)) {
            skip_reason.get_or_insert(format!(
                "a `{}` hook would be asked too, which only Claude Code can run",
                hook.label
            ));
        } else if !hook.handler.is_async {
            runs.push(Run {
                hook,
                launcher: selected.launcher,
                cwd: project.to_owned(),
                input: &input,
                view: 0,
            });
        }
    }
    let runner = Runner {
        env,
        host: None,
        session_id: SESSION_ID,
        session_folder: scratch,
    };
    let mut results = runner.run_and_combine(&runs, event.kind, Dialect::Claude);
    crate::bridge::judge_as_claude(&settings, event, &mut results);
    Simulation::of(
        CLAUDE.title,
        event,
        results.verdict,
        results.entries,
        skip_reason,
    )
}

/// The hooks of every layer for this event that have nothing wrong in their entry.
fn sound_hooks(settings: &Settings, scene: &Scene) -> Vec<LoadedHook> {
    let mut hooks = settings.hooks(Scope::User).0;
    hooks.extend(settings.hooks(Scope::Project).0);
    hooks.extend(settings.hooks(Scope::Managed).0);
    hooks.retain(|it| it.dead_reason.is_none() && it.hook.event() == Some(scene.event.kind));
    hooks
}

fn why_not_loaded(
    settings: &Settings,
    hooks: &[LoadedHook],
    unreadable: &[Unreadable],
    scene: &Scene,
) -> Option<String> {
    let is_any_on = (hooks.iter()).any(|it| settings.disabled_for(it.hook.origin).is_none());
    if !is_any_on && let Some((_, reason)) = settings.disabled() {
        return Some(reason.why);
    }
    let mut rejected = Vec::new();
    for loaded in hooks {
        if let Some(rejection) = &loaded.rejection {
            rejected.push((&loaded.hook.span.file, &rejection.cause));
        }
    }
    rejected.extend(unreadable.iter().map(|it| (&it.span.file, &it.cause)));
    let (file, cause) = rejected.first()?;
    let file = paths::shown(scene.env, file, scene.project);
    Some(format!("it rejects {file}: {cause}"))
}
