//! How the markers in Claude's files and the files of entries stand to each other.

use super::{Grok, TABLE, files};
use crate::claude::Settings;
use crate::compat::Subscription;
use crate::host::entries::{self, Installed};
use crate::host::{HostFile, Loader, Served};
use crate::jsonc::Span;
use crate::places::{self, Scope};
use crate::sys::git;
use crate::tables::grok::{MARKER_ALONE, MARKER_STAGED_ALONE, UNMARKED};
use crate::tables::{CLAUDE, Event, Reason};
use std::path::Path;

pub fn served(project: &Path, cwd: &Path, settings: &Settings, scope: Scope) -> Served {
    let entry_files = files::all_entries(project, scope);
    let has_main_entries = entry_files.contains(&TABLE.entries_file(project, scope));
    let mut served = Served {
        has_several_entries: entry_files.len() > usize::from(has_main_entries),
        ..Served::default()
    };
    if scope == Scope::Project {
        served.package = files::package_around(cwd, project);
    }
    let setup = Grok.setup(project);
    for layer in settings.layers_of(scope) {
        let path = &layer.document.path;
        let is_loaded = |file: &HostFile| file.document.path == *path && file.rejection.is_none();
        if layer.document.hooks.is_empty() || !setup.files.iter().any(is_loaded) {
            continue;
        }
        if has_main_entries {
            let file = places::shown(path, project);
            let notice = UNMARKED.reason(&[("file", &file), ("scope", scope.flag())]);
            served.notices.push(notice);
        } else if served.has_several_entries {
            // Only spare entries or a package's are here, so this file was never migrated.
            served.left_to_host.push(path.clone());
        }
    }
    served
}

/// Markers without entries, in the files as they are now.
pub fn alone(project: &Path, scope: Scope) -> Vec<(Span, Reason)> {
    let setup = Grok.setup(project);
    let files: Vec<_> = setup.files.iter().filter(|it| it.scope == scope).collect();
    if files.iter().any(|file| starts_the_bridge(file)) {
        return Vec::new();
    }
    let root = files::repository_root(project).unwrap_or(project);
    let entries = places::shown(&TABLE.entries_file(root, scope), project);
    let mut found = Vec::new();
    for file in files.iter().filter(|file| file.is_claudes) {
        if let Some(marker) = entries::marker_in(&TABLE, &file.document) {
            let reason = MARKER_ALONE.reason(&[
                ("file", &places::shown(&file.document.path, project)),
                ("entries", &entries),
                ("scope", scope.flag()),
            ]);
            found.push((marker.span.clone(), reason));
        }
    }
    found
}

fn starts_the_bridge(file: &HostFile) -> bool {
    let before_tool = Subscription::new(Event::PreToolUse.name(), "");
    let installed = Installed::read(&TABLE, Some(&file.document));
    file.rejection.is_none() && installed.needs.covers(&before_tool)
}

/// A marker without entries in git's index, as after `git commit -a` while the entries were untracked.
pub fn staged_alone(project: &Path) -> Option<(Span, Reason)> {
    let root = files::repository_root(project).filter(|root| *root == project)?;
    let entries = TABLE.entries_file(root, Scope::Project);
    let marked = [CLAUDE.files.shared, CLAUDE.files.local]
        .map(|name| root.join(CLAUDE.files.folder).join(name))
        .into_iter()
        .filter(|file| file.exists())
        .find(|file| git::is_staged(root, &places::real(file), TABLE.marker.matcher))?;
    let start = entries::start_command(&TABLE);
    if git::is_staged(root, &places::real(&entries), &start) {
        return None;
    }
    let reason = MARKER_STAGED_ALONE.reason(&[
        ("file", &places::shown(&marked, project)),
        ("entries", &places::shown(&entries, project)),
    ]);
    Some((Span::at(&marked, 1), reason))
}
