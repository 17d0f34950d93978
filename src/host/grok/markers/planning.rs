//! Decides which files get a marker. It must share its fate in git with entries: the team's, or a
//! spare file that git ignores.

use super::marker;
use crate::claude::{Scope, Settings};
use crate::compat::Subscriptions;
use crate::host::entries::EntryPlan;
use crate::host::grok::table::{MARKER, NO_MARKER, SPARE_ENTRIES, TABLE};
use crate::host::grok::{Grok, files};
use crate::host::{Companions, Config, Mark, Migration, Target};
use crate::jsonc::{Editor, FlawKind, read_bytes};
use crate::sys::{git, paths};
use crate::tables::CLAUDE;
use std::path::{Path, PathBuf};

/// It ignores itself too, so no checkout or stash takes it away.
const IGNORE_RULES: &str = "# Written by hookmigrate.\n/.gitignore\n/hookmigrate.local.json\n";

/// What keeps a marker from standing alone.
enum Backing {
    Entries,
    SpareEntries,
    Nothing,
}

pub fn plan(migration: &Migration) -> Companions {
    let target = migration.target;
    let mut companions = Companions::default();
    // Grok never loads a package's Claude files.
    if files::is_package(target) {
        return companions;
    }
    let mut spare_files = Vec::new();
    for layer in migration.settings.layers_of(target.scope) {
        let (document, file) = (&layer.document, &layer.document.path);
        if !claude_files(target).contains(file) {
            continue;
        }
        let has_hooks = migration
            .hooks
            .iter()
            .any(|it| it.0.hook.span.file == *file);
        let is_loaded = !document.flaws.iter().any(|it| it.kind == FlawKind::Utf16);
        let mut is_wanted = migration.mode.is_some() && has_hooks && is_loaded;
        if is_wanted {
            match backing(target, file) {
                Backing::Entries => {}
                Backing::SpareEntries => spare_files.push(file.as_path()),
                Backing::Nothing => {
                    let entries = target.shown(&files::entries(target));
                    let blanks = [("file", &*target.shown(file)), ("entries", &entries)];
                    let difference = (file.clone(), NO_MARKER.reason(&blanks));
                    companions.differences.push(difference);
                    is_wanted = false;
                }
            }
        }
        let is_new = is_wanted && super::marker_in(document).is_none();
        if is_new && companions.notes.is_empty() {
            companions.notes.push(MARKER.reason(&[]));
        }
        companions.marks.push(Mark {
            file: file.clone(),
            group: marker(),
            is_wanted,
        });
    }

    if migration.is_team_only {
        return companions;
    }
    if spare_files.is_empty() {
        remove_spare(target, &mut companions);
    } else {
        add_spare(migration, &spare_files, &mut companions);
    }
    companions
}

pub fn plan_removal(target: Target) -> Companions {
    let mut companions = Companions::default();
    for file in claude_files(target) {
        companions.marks.push(Mark {
            file,
            group: marker(),
            is_wanted: false,
        });
    }
    if !files::is_package(target) {
        remove_spare(target, &mut companions);
    }
    companions
}

/// The files of this very folder. A linked worktree also reads the main checkout's local file.
pub(super) fn claude_files(target: Target) -> Vec<PathBuf> {
    let main_file = Settings::main_file(target.env, target.project, target.scope);
    let local_file = main_file.with_file_name(CLAUDE.files.local);
    match target.scope {
        Scope::Project => vec![main_file, local_file],
        Scope::User => vec![main_file],
        Scope::Managed => Vec::new(),
    }
}

fn backing(target: Target, file: &Path) -> Backing {
    let (real, entries) = (paths::real(file), paths::real(&files::entries(target)));
    // Through a symlink, the file may serve other projects too.
    if target.scope == Scope::Project && !real.starts_with(target.project) {
        return Backing::Nothing;
    }
    let of_file = git::carrier_of(target.env, &real);
    let of_entries = git::carrier_of(target.env, &entries);
    if of_file.is_some() && of_file != of_entries {
        return Backing::Nothing;
    }
    // People leave the local file uncommitted even where git does not ignore it.
    let stays_behind = of_file.is_none() || file.ends_with(CLAUDE.files.local);
    if of_entries.is_none() || !stays_behind {
        return Backing::Entries;
    }
    let spare = paths::real(&files::spare_entries(target));
    if !ignore_file(target).exists() || has_our_rules(target) || git::is_ignored(target.env, &spare)
    {
        Backing::SpareEntries
    } else {
        Backing::Nothing
    }
}

fn ignore_file(target: Target) -> PathBuf {
    files::entries(target).with_file_name(".gitignore")
}

fn has_our_rules(target: Target) -> bool {
    let rules = read_bytes(&ignore_file(target)).ok().flatten();
    rules.is_some_and(|rules| rules == IGNORE_RULES.as_bytes())
}

fn add_spare(migration: &Migration, served_files: &[&Path], companions: &mut Companions) {
    let target = migration.target;
    let (mut personal, mut longest) = (Subscriptions::default(), std::time::Duration::ZERO);
    for ((loaded, _), assessment) in migration.hooks.iter().zip(migration.assessments) {
        longest = longest.max(loaded.hook.timeout());
        if served_files.contains(&loaded.hook.span.file.as_path()) {
            personal.extend(assessment.subscriptions.iter().cloned());
        }
    }
    let always = Subscriptions::always(&TABLE);
    let plan = EntryPlan::new(&TABLE, target.scope, &always, &personal, longest);

    if !ignore_file(target).exists() {
        let rules = Some(IGNORE_RULES.into());
        companions.files.push((ignore_file(target), rules));
    }
    let path = files::spare_entries(target);
    if !path.exists() {
        let note = SPARE_ENTRIES.reason(&[("file", &target.shown(&path))]);
        companions.notes.push(note);
    }
    let content = Editor::new_file(&Grok.entries(&plan));
    companions.files.push((path, Some(content)));
}

fn remove_spare(target: Target, companions: &mut Companions) {
    companions.files.push((files::spare_entries(target), None));
    if has_our_rules(target) {
        companions.files.push((ignore_file(target), None));
    }
}
