//! Names the likely cause of a failure.

use super::checks::{Check, Suspicion};
use super::{Entries, Place};
use crate::bridge::verify_mode::Trace;
use crate::claude::{Scope, Settings, UserSettings};
use crate::env::PROGRAM;
use crate::host::{Host, Setup, Trust, entries};
use crate::jsonc::Span;
use crate::sys::git;

/// Faults that keep hooks from running even though every event arrives.
pub fn behind_the_bridge(place: Place, traces: &[Trace]) -> Vec<String> {
    let mut causes = Vec::from_iter(entries::missing_program(place.env));
    let user = UserSettings::read(place.env);
    let (settings, _) = Settings::load_what_can_be(&user, Some(place.project));
    if settings.disabled().is_some() && !has_only_live_policy(&settings) {
        causes.push(format!(
            "Claude Code's settings turn hooks off, so the bridge runs none. `{PROGRAM} doctor` \
             shows where."
        ));
    }
    for trace in traces {
        if let Trace::Complaint(text) = trace {
            let cause = format!(
                "The bridge says: {}",
                text.trim_start_matches("hookmigrate: ")
            );
            if !causes.contains(&cause) {
                causes.push(cause);
            }
        }
    }
    causes
}

/// Whether all hooks are managed ones that are on, so that turning the others off loses nothing.
fn has_only_live_policy(settings: &Settings) -> bool {
    settings.disabled_in(Scope::Managed).is_none()
        && !settings.hooks(Scope::Managed).0.is_empty()
        && settings.hooks(Scope::User).0.is_empty()
        && settings.hooks(Scope::Project).0.is_empty()
}

/// Faults that a run cannot show: a marker without entries, and a file that stops the host, of
/// which the run would get a mended copy.
pub fn before_the_run(place: Place, host: &dyn Host) -> Vec<String> {
    let mut causes = Vec::new();
    for scope in Scope::ALL {
        for (_, reason) in host.hooks_turned_off(place.target(scope)) {
            causes.push(reason.sentence());
        }
    }
    let setup = host.setup(place.env, place.folder);
    if setup.stops_on_bad_file
        && let Some(span) = setup.bad_file()
    {
        causes.push(format!(
            "{} cannot load {}, and does not start. `{PROGRAM} doctor` says why.",
            host.table().title,
            shown(place, &span)
        ));
    }
    causes
}

/// What in the host's settings would keep it from starting the entries.
pub fn in_settings(place: Place, host: &dyn Host, all_entries: &[Entries]) -> Vec<String> {
    let (table, setup) = (host.table(), host.setup(place.env, place.folder));
    let title = table.title;
    let mut causes = Vec::new();
    // The host's own account of a policy is the more exact.
    if let Some(cause) = host
        .headless()
        .and_then(|it| it.why_hooks_are_off(place.env))
    {
        causes.push(cause);
    } else if let Some(span) = &setup.all_off {
        let file = shown(place, span);
        causes.push(format!(
            "{file} turns {title}'s hooks off. Remove that setting."
        ));
    }
    for span in setup.disabled.get(PROGRAM).into_iter().flatten() {
        let file = shown(place, span);
        causes.push(format!(
            "{file} turns the entries off. Take `{PROGRAM}` off that list."
        ));
    }
    let needs_trust =
        setup.needs_trust_for_user_hooks || all_entries.iter().any(|it| it.scope == Scope::Project);
    if needs_trust && host.trust(place.env, place.folder) != Trust::Trusted {
        causes.push(format!(
            "{title} does not trust this folder. {}",
            table.trust_step
        ));
    }
    for entries in all_entries {
        causes.extend(why_not_loaded(place, host, &setup, entries.scope));
    }
    causes
}

fn why_not_loaded(place: Place, host: &dyn Host, setup: &Setup, scope: Scope) -> Option<String> {
    let target = place.target(scope);
    if let Some(reason) = host.why_unloadable(target) {
        return Some(reason.sentence());
    }
    let (title, path) = (host.table().title, host.entries_file(target));
    let name = target.shown(&path);
    // In a linked worktree, a host may load the main checkout's file in its place.
    let places = [git::in_main_checkout(&path), path];
    let Some(file) = setup
        .files
        .iter()
        .find(|file| places.contains(&file.document.path))
    else {
        return Some(format!(
            "{title} does not load {name} when it starts in this folder. Start it in {}.",
            place.project.display()
        ));
    };
    let rejection = file.rejection.as_ref()?;
    Some(format!(
        "{title} skips {name}, which has {}.",
        rejection.cause
    ))
}

/// For failures that the settings do not explain.
pub fn suspected(host: &dyn Host, checks: &[Check]) -> Vec<String> {
    let mut causes = Vec::new();
    let mut suspicions: Vec<_> = checks.iter().filter_map(|check| check.suspicion).collect();
    // A second entry can take the context that the first one left waiting.
    if suspicions.contains(&Suspicion::StartedTwice) {
        suspicions.retain(|suspicion| *suspicion != Suspicion::AnswerIgnored);
    }
    for suspicion in suspicions {
        let cause = describe(host, suspicion);
        if !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    causes
}

fn describe(host: &dyn Host, suspicion: Suspicion) -> String {
    let table = host.table();
    let (title, version) = (table.title, table.version);
    match suspicion {
        Suspicion::NotStarted => format!(
            "{title} did not start the bridge, or could not. A sandbox, a policy, another \
             `{PROGRAM}` on PATH or a release other than {version} may be why."
        ),
        Suspicion::StartedTwice => format!(
            "More than one entry starts the bridge, so hooks run twice. Run `{PROGRAM} --to {}`, \
             and remove any entry that was copied by hand.",
            table.id
        ),
        Suspicion::CallStopped => format!(
            "A permission rule or a hook that {title} loads itself stopped the test call, such as \
             `cat` of a temporary file."
        ),
        Suspicion::AnswerIgnored => format!(
            "{title} did not act on the bridge's answer. A shell profile that prints text, another \
             hook or a release other than {version} may be why."
        ),
        Suspicion::UnknownTool => format!(
            "A guard that names its tools never sees a tool that the tables lack. Update \
             {PROGRAM}, or turn the tool off in {title}."
        ),
    }
}

fn shown(place: Place, span: &Span) -> String {
    let file = place.target(Scope::Project).shown(&span.file);
    format!("{file}:{}", span.line)
}
