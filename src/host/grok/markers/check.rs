//! Finds markers without entries, and hooks without a marker.

use super::marker_in;
use super::planning::claude_files;
use crate::claude::{Scope, Settings};
use crate::compat::Subscription;
use crate::host::entries::{self, Installed};
use crate::host::grok::table::{MARKER_ALONE, MARKER_STAGED_ALONE, OWN, TABLE, UNMARKED};
use crate::host::grok::{Grok, files, hook_policy};
use crate::host::{Config, HostFile, Served, Setup, Target};
use crate::jsonc::Span;
use crate::sys::{git, paths};
use crate::tables::Reason;
use std::path::Path;

pub fn served(target: Target, cwd: &Path, settings: &Settings) -> Served {
    let mut entry_files = files::hook_files(target);
    entry_files.retain(|file| files::is_ours(file));
    let main_file = files::entries(target);
    let has_main_entries = entry_files.contains(&main_file);
    let mut served = Served {
        has_several_entries: entry_files.len() > usize::from(has_main_entries),
        has_skipped_entry: hook_policy::disabled_entry(target.env).is_some(),
        ..Served::default()
    };
    entry_files.retain(|file| *file != main_file);
    for file in &entry_files {
        let installed = Installed::in_file(&TABLE, file);
        served.of_other_files.add_all(&installed.subscriptions);
    }
    let package = files::package_around(target.with_scope(Scope::Project), cwd);
    if target.scope == Scope::Project {
        served.package = package;
    } else {
        served.neighbours.extend(package);
    }
    let setup = Grok.setup(target.env, target.project);
    for layer in settings.layers_of(target.scope) {
        let path = &layer.document.path;
        let mut loaded = setup.files.iter().filter(|file| file.rejection.is_none());
        if layer.document.hooks.is_empty() || !loaded.any(|file| file.document.path == *path) {
            continue;
        }
        if has_main_entries {
            let blanks = [
                ("file", &*target.shown(path)),
                ("scope", target.scope.flag()),
            ];
            served.notices.push(UNMARKED.reason(&blanks));
        } else if served.has_several_entries {
            // Only spare entries or a package's are here, so this file was never migrated.
            served.left_to_host.push(path.clone());
        }
    }
    served
}

/// Markers without entries, in the files as they are now.
pub fn alone(target: Target) -> Vec<(Span, Reason)> {
    let mut setup = Setup::default();
    // Any package's entries serve the root too, but the nearer files mostly settle it.
    for read in [Grok::setup_without_siblings, Grok::setup] {
        setup = read(&Grok, target.env, target.project);
        setup.files.retain(|file| file.scope == target.scope);
        if setup.files.iter().any(starts_the_bridge) {
            return Vec::new();
        }
    }
    let entries = target.shown(&files::entries(files::at_root(target)));
    let mut found = Vec::new();
    for file in setup.files.iter().filter(|file| file.is_claudes) {
        if let Some(marker) = marker_in(&file.document) {
            let reason = MARKER_ALONE.reason(&[
                ("file", &target.shown(&file.document.path)),
                ("entries", &entries),
                ("scope", target.scope.flag()),
            ]);
            found.push((marker.span.clone(), reason));
        }
    }
    found
}

fn starts_the_bridge(file: &HostFile) -> bool {
    let before_tool = Subscription::new("PreToolUse", "");
    let installed = Installed::read(&TABLE, Some(&file.document));
    file.rejection.is_none() && installed.subscriptions.covers(&before_tool)
}

/// A marker without entries in git's index, as after `git commit -a` with untracked entries.
pub fn staged_alone(target: Target) -> Option<(Span, Reason)> {
    let root = files::repository_root(target.env, target.project)?;
    if target.scope != Scope::Project || root != target.project {
        return None;
    }
    let marked = claude_files(target).into_iter().find(|file| {
        file.exists() && git::is_staged(root, &paths::real(file), OWN.marker.matcher)
    })?;
    let entries = files::entries(target);
    if git::is_staged(
        root,
        &paths::real(&entries),
        &entries::start_command(&TABLE),
    ) {
        return None;
    }
    let reason = MARKER_STAGED_ALONE.reason(&[
        ("file", &target.shown(&marked)),
        ("entries", &target.shown(&entries)),
    ]);
    Some((Span::at(&marked, 1), reason))
}
