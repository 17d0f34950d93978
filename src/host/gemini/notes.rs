//! What a migration says about Gemini CLI as a whole.

use super::editor;
use super::table::{EDITOR_WARNING, HOOKS_OFF, JUDGE_KEY, OWN, STRIPPED_VARIABLES};
use crate::claude::{Action, Matcher, Program};
use crate::env::PROGRAM;
use crate::host::Migration;
use crate::host::entries::Mode;
use crate::sys::shell::{self, Script};
use crate::tables::{CLAUDE, Reason, short_list};
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

pub fn about(migration: &Migration) -> Vec<Reason> {
    let mut notes = Vec::new();
    if !migration.guarded_tools().is_empty() {
        match migration.mode {
            Some(Mode::Bridge) => notes.push(editor::refusal(migration.target.env)),
            Some(Mode::Native) => notes.push(EDITOR_WARNING.reason(&[])),
            None => {}
        }
    }
    if let Some(names) = short_list(hidden_variables(migration)) {
        notes.push(STRIPPED_VARIABLES.reason(&[("names", &names)]));
    }
    let mut hooks = migration.hooks.iter();
    if migration.mode == Some(Mode::Bridge)
        && hooks.any(|(it, _)| it.dead_reason.is_none() && it.hook.judge().is_some())
    {
        notes.push(JUDGE_KEY.reason(&[]));
    }
    if !migration.hooks.is_empty() || migration.mode.is_some() {
        notes.extend(settings_against_entries(migration));
    }
    notes
}

fn settings_against_entries(migration: &Migration) -> Vec<Reason> {
    let (setup, target) = (migration.setup, migration.target);
    let mut switches = Vec::new();
    if let Some(span) = &setup.all_off {
        switches.push((span, "hooksConfig.enabled"));
    }
    for span in setup.disabled.get(PROGRAM).into_iter().flatten() {
        switches.push((span, "hooksConfig.disabled"));
    }
    switches
        .into_iter()
        .map(|(span, key)| HOOKS_OFF.reason(&[("file", &target.shown(&span.file)), ("key", key)]))
        .collect()
}

/// The variables that hooks read, and that Gemini CLI hides from them in GitHub Actions.
fn hidden_variables(migration: &Migration) -> Vec<String> {
    let from_settings = migration.settings.variables();
    let (mut names, mut seen_files) = (Vec::new(), BTreeSet::new());
    for (loaded, program) in migration.hooks {
        if loaded.dead_reason.is_some() {
            continue;
        }
        if let Action::Http(webhook) = &loaded.hook.handler.action {
            names.extend(webhook.allowed_variables.iter().cloned());
        }
        names.extend(inherited(program, &mut seen_files, &from_settings));
    }
    names.retain(|name| is_hidden(name, &from_settings));
    names
}

fn inherited<'a>(
    program: &'a Program,
    seen_files: &mut BTreeSet<&'a Path>,
    from_settings: &BTreeMap<String, String>,
) -> Vec<String> {
    let mut names: Vec<_> = program
        .syntax
        .inherited()
        .map(|it| it.name.clone())
        .collect();
    for file in &program.files {
        if let Some(text) = &file.text
            && file.is_shell()
            && seen_files.insert(&file.path)
            && may_read_hidden(text, from_settings)
        {
            names.extend(Script::parse(text).inherited().map(|it| it.name.clone()));
        }
    }
    names
}

/// A quick look, which spares most scripts the parser.
fn may_read_hidden(text: &str, from_settings: &BTreeMap<String, String>) -> bool {
    let after_dollars = text.split('$').skip(1);
    after_dollars
        .filter_map(|rest| Matcher::words(rest).next())
        .any(|name| is_hidden(name, from_settings))
}

fn is_hidden(name: &str, from_settings: &BTreeMap<String, String>) -> bool {
    let looks_exported = name.len() > 1
        && name.starts_with(char::is_uppercase)
        && !name.contains(char::is_lowercase);
    let is_of_the_shell = name.starts_with("BASH") || shell::OWN_VARIABLES.contains(&name);
    // No list can let through what nobody sets. `doctor` reports those.
    let mut never_set = CLAUDE.variables.never_set.iter();
    let is_never_set = never_set.any(|start| name.starts_with(start));
    looks_exported
        && !is_of_the_shell
        && !name.starts_with("CLAUDE")
        && !is_never_set
        && !OWN.variables.set_for_hooks.contains(&name)
        && !OWN.variables.kept_in_actions.contains(&name)
        && !from_settings.contains_key(name)
}
