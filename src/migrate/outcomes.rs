//! Each hook's outcome on one host, with all that a migration knows: scripts, skips and the mode.

use super::plan::Source;
use crate::claude::{Hook, LoadedHook, Origin, PluginParts, Scope, plugin_parts};
use crate::compat::{Assessment, Outcome, Skips, owner_difference, unloaded_parts};
use crate::host::Host;
use crate::host::entries::Mode;
use crate::jsonc::Group;
use crate::sys::{git, paths};
use crate::tables::{HostTable, Reason, claude as gaps};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Each list is in the order of the source's hooks.
pub(super) struct Outcomes {
    pub hooks: Vec<Assessment>,
    /// With `--native`, the entries of each hook.
    pub native: Vec<Vec<Group>>,
    /// The host would load no entries here.
    pub is_unloadable: bool,
}

impl Outcomes {
    pub fn of(host: &dyn Host, source: &Source, mode: Mode, skips: &Skips) -> Self {
        let (table, is_native) = (host.table(), mode == Mode::Native);
        let unloadable = why_unloadable(host, source);
        let is_policy_unreached = super::policy::is_unreached(host, source);
        let mut parts = BTreeMap::new();
        if source.hooks.iter().any(|it| it.0.hook.plugin.is_some()) {
            parts = plugin_parts(source.settings);
        }
        let mut private_files = Vec::new();
        if is_native {
            private_files = files_kept_from_git(&host.entries_file(source.target()), source);
        }
        let mut outcomes = Self {
            hooks: Vec::new(),
            native: Vec::new(),
            is_unloadable: unloadable.is_some(),
        };
        for (loaded, program) in source.hooks {
            let hook = &loaded.hook;
            let (mut assessment, mut native) = (host.assess(loaded), Vec::new());
            if assessment.outcome.runs() {
                if let Some(reason) = &unloadable {
                    assessment = Assessment::unsupported(hook, table, reason.clone());
                } else if skips.has(hook, table) {
                    assessment = Assessment::left_out(Outcome::Skipped, Vec::new());
                } else if is_policy_unreached && hook.origin == Origin::Managed {
                    let reason = gaps::MANAGED_UNREACHED.reason(&[("host", table.title)]);
                    assessment = Assessment::unsupported(hook, table, reason);
                } else if is_native && hook.origin == Origin::Managed {
                    let reason = gaps::MANAGED_NATIVE.reason(&[]);
                    assessment = Assessment::unsupported(hook, table, reason);
                } else if is_native && is_private(loaded, &private_files) {
                    assessment = Assessment::unsupported(hook, table, gaps::PERSONAL.reason(&[]));
                } else if is_native
                    && !source.settings.is_disabled_for_team()
                    && let Ok(host) = host.native()
                {
                    native = host.entries_for(hook, program, source.settings, &mut assessment);
                }
                let (project, known) = (&source.settings.project, &source.request.known_effects);
                assessment.add_needs_of(hook, program, project, known);
                assessment.add_gaps(loaded, program, table, is_native);
                add_rejection(loaded, table, source, &mut assessment);
            }
            assessment.judge_scripts(hook, program);
            if assessment.outcome.runs() {
                add_company(hook, &parts, table, &mut assessment);
            }
            outcomes.hooks.push(assessment);
            outcomes.native.push(native);
        }
        outcomes
    }

    /// A hook that a setting turns off is dead. A native entry obeys only the team's setting.
    pub fn apply_switches(&mut self, source: &Source, mode: Mode) {
        let settings = source.settings;
        if mode == Mode::Native && !settings.is_disabled_for_team() {
            return;
        }
        let (of_managed, of_others) = (settings.disabled_in(Scope::Managed), settings.disabled());
        for ((loaded, _), assessment) in source.hooks.iter().zip(&mut self.hooks) {
            let is_managed = loaded.hook.origin == Origin::Managed;
            let switch = if is_managed { &of_managed } else { &of_others };
            if let Some((_, reason)) = switch
                && assessment.outcome != Outcome::Dead
            {
                *assessment = Assessment::left_out(Outcome::Dead, vec![reason.clone()]);
            }
        }
    }

    /// Each reason holds for all running hooks of its file.
    pub fn add_differences(&mut self, source: &Source, differences: &[(PathBuf, Reason)]) {
        for ((loaded, _), assessment) in source.hooks.iter().zip(&mut self.hooks) {
            for (file, reason) in differences {
                if *file == loaded.hook.span.file && assessment.outcome.runs() {
                    assessment.add(reason.clone());
                }
            }
        }
    }
}

pub(super) fn why_unloadable(host: &dyn Host, source: &Source) -> Option<Reason> {
    let table = host.table();
    if table.lacks_entries_file(source.target()) {
        return Some(gaps::NO_SYSTEM_FILE.reason(&[("host", table.title)]));
    }
    host.why_unloadable(source.target())
}

/// Adds what differs because of the skill, agent or plugin that the hook comes with.
fn add_company(
    hook: &Hook,
    parts: &BTreeMap<String, PluginParts>,
    host: &HostTable,
    assessment: &mut Assessment,
) {
    if let Some(reason) = owner_difference(hook, host) {
        assessment.add(reason);
    }
    if let Some(plugin) = &hook.plugin
        && let Some(parts) = parts.get(&plugin.id)
        && let Some(reason) = unloaded_parts(&plugin.id, parts, host)
    {
        assessment.add(reason);
    }
}

fn is_private(loaded: &LoadedHook, private_files: &[&Path]) -> bool {
    let hook = &loaded.hook;
    hook.origin == Origin::Personal
        || hook.plugin.is_some()
        || hook.owner.is_some()
        || private_files.contains(&hook.span.file.as_path())
}

/// The Claude files whose commands must not be copied, because git would then carry them.
fn files_kept_from_git<'a>(entries_file: &Path, source: &Source<'a>) -> Vec<&'a Path> {
    let (env, entries_file) = (&source.request.env, paths::real(entries_file));
    let Some(repository) = git::carrier_of(env, &entries_file) else {
        return Vec::new();
    };
    let layers = source.settings.layers_of(source.request.scope).iter();
    layers
        .map(|layer| layer.document.path.as_path())
        .filter(|file| git::carrier_of(env, &paths::real(file)) != Some(repository))
        .collect()
}

fn add_rejection(
    loaded: &LoadedHook,
    host: &HostTable,
    source: &Source,
    assessment: &mut Assessment,
) {
    if let Some(rejection) = &loaded.rejection
        && assessment.outcome.runs()
    {
        assessment.add(gaps::FILE_REJECTED.reason(&[
            ("file", &source.target().shown(&loaded.hook.span.file)),
            ("line", &rejection.line.to_string()),
            ("cause", &rejection.cause),
            ("host", host.title),
        ]));
    }
}
