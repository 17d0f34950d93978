//! What a migration finds and does not move. Each gets one line.

use super::plan::Source;
use crate::claude::{Scope, Settings};
use crate::host::Host;
use crate::sys::paths;
use crate::tables::{CLAUDE, Reason, claude as gaps, short_list};
use std::io::Read;
use std::path::{Path, PathBuf};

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
    let main_file = Settings::main_file(target.env, target.project, target.scope);
    let with_hooks = front_matter_hooks(&main_file.with_file_name(""));

    let mut notes = Vec::new();
    if let Some(files) = short_list(broken_scripts) {
        notes.push(gaps::BROKEN_SCRIPTS.reason(&[("files", &files)]));
    }
    if let Some(keys) = short_list(unknown_keys) {
        notes.push(gaps::UNKNOWN_KEYS.reason(&[("keys", &keys)]));
    }
    if let Some(files) = short_list(with_hooks.iter().map(|path| target.shown(path))) {
        notes.push(gaps::FRONT_MATTER.reason(&[("files", &files)]));
    }
    if let Some(managed) = &source.settings.managed
        && !managed.document.hooks.is_empty()
    {
        let file = target.shown(&managed.document.path);
        notes.push(gaps::MANAGED_HOOKS.reason(&[("file", &file)]));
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

fn front_matter_hooks(claude_folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for name in CLAUDE.files.front_matter {
        let folder = claude_folder.join(name);
        if !folder.is_dir() {
            continue;
        }
        let mut walk = ignore::WalkBuilder::new(folder);
        walk.standard_filters(false).follow_links(true);
        for entry in walk.max_depth(Some(3)).build().flatten() {
            let path = entry.into_path();
            if path.extension().is_some_and(|it| it == "md") && path.is_file() && has_hooks(&path) {
                files.push(path);
            }
        }
    }
    files
}

fn has_hooks(path: &Path) -> bool {
    let mut start = Vec::new();
    if let Ok(file) = std::fs::File::open(path) {
        file.take(8192).read_to_end(&mut start).ok();
    }
    let start = String::from_utf8_lossy(&start);
    let mut lines = start
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim_end);
    lines.next() == Some("---")
        && lines
            .take_while(|line| *line != "---")
            .any(|line| line.starts_with("hooks:"))
}
