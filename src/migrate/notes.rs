//! What a migration finds and does not move. Each gets one line.

use super::plan::Source;
use crate::claude::{Scope, Settings};
use crate::host::Host;
use crate::sys::paths;
use crate::tables::{Reason, claude as gaps, short_list};

pub(super) fn about(source: &Source) -> Vec<Reason> {
    let mut notes = Vec::new();
    for host in &source.request.hosts {
        notes.extend(unmigrated_user_hooks(*host, source));
    }
    notes.extend(about_project(source));
    notes
}

fn about_project(source: &Source) -> Vec<Reason> {
    let target = source.target();
    let (mut broken_scripts, mut unknown_keys) = (Vec::new(), Vec::new());
    for (loaded, program) in source.hooks {
        if loaded.dead_reason.is_none() {
            let broken = program.missing_files().chain(program.unstartable_files());
            broken_scripts.extend(broken.map(|file| target.shown(&file.path)));
            unknown_keys.extend(loaded.unknown_keys().map(|key| format!("`{key}`")));
        }
    }

    let mut notes = Vec::new();
    if let Some(files) = short_list(broken_scripts) {
        notes.push(gaps::BROKEN_SCRIPTS.reason(&[("files", &files)]));
    }
    if let Some(keys) = short_list(unknown_keys) {
        notes.push(gaps::UNKNOWN_KEYS.reason(&[("keys", &keys)]));
    }
    for error in &source.settings.managed.broken {
        let cause = error.to_string();
        notes.push(gaps::MANAGED_BROKEN.reason(&[("cause", &cause), ("host", "the host")]));
    }
    notes
}

fn unmigrated_user_hooks(host: &dyn Host, source: &Source) -> Option<Reason> {
    let request = source.request;
    if request.scope != Scope::Project || request.as_team {
        return None;
    }
    let count = request.user.live_hook_count();
    let of_user = source.target().with_scope(Scope::User);
    if count == 0 || host.installed(of_user).mode.is_some() {
        return None;
    }
    let env = &request.env;
    Some(gaps::USER_HOOKS.reason(&[
        (
            "file",
            &paths::shown(env, &Settings::user_file(env), env.home()),
        ),
        ("count", &count.to_string()),
        ("host", host.table().title),
        ("id", host.table().id),
    ]))
}
