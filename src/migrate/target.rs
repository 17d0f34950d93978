//! Plans what one host gets: each hook's outcome, the entries, and whatever else the host needs.

use super::outcomes::Outcomes;
use super::plan::{Draft, Planned, Source};
use super::rules::RuleOutcomes;
use super::{companions, copies, entries_file, idle, policy};
use crate::claude::permissions::LoadedRule;
use crate::claude::{LoadedHook, Origin};
use crate::compat::{Assessment, Outcome, Subscriptions};
use crate::host::entries::{EntryPlan, Installed, Mode, TIMEOUT_MARGIN};
use crate::host::{Host, Migration};
use crate::jsonc::Group;
use crate::tables::{CLAUDE, HostTable, claude as gaps};
use anyhow::Result;
use std::collections::BTreeSet;
use std::path::Path;

pub(super) fn plan(
    host: &'static dyn Host,
    source: &Source,
    rules: &[LoadedRule],
    draft: &mut Draft,
) -> Result<()> {
    let (table, request) = (host.table(), source.request);
    let path = host.entries_file(source.target());
    // Whatever is wrong with the file of a host that was never migrated to must not fail a check.
    if request.only_migrated && !host.has_marked(source.settings) {
        let document = match host.entries_format(request.scope) {
            Some(format) => format.read(&path)?,
            None => entries_file::read_if_ours(&path, draft)?,
        };
        if Installed::read(table, document.as_ref()).mode.is_none() {
            return Ok(());
        }
    }
    let document = entries_file::read(host, &path, source, draft)?;
    let installed = Installed::read(table, document.as_ref());
    let mut mode = request.mode.or(installed.mode).unwrap_or_default();
    if host.native().is_err() {
        mode = Mode::Bridge;
    }

    let mut outcomes = Outcomes::of(host, source, mode, &draft.skips);
    let rules = RuleOutcomes::of(host, rules, source, mode, &draft.skips);
    let wanted = if outcomes.is_unloadable {
        Vec::new()
    } else if mode == Mode::Native {
        keep_native_copies_private(&path, &outcomes, source, draft);
        distinct(outcomes.native.iter().flatten())
    } else {
        bridge_entries(host, &outcomes.hooks, &rules, &installed, source, draft)
    };
    outcomes.apply_switches(source, mode);

    let setup = host.setup_without_siblings(&request.env, source.project);
    let mut copies = copies::find(host, &setup, &path, &mut outcomes.hooks, source);
    let in_same_file = copies.remove(&path).unwrap_or_default();
    entries_file::write(host, &path, document.as_ref(), &wanted, in_same_file, draft)?;
    if let Some(before) = &document {
        entries_file::note_moved_hooks(host, source.target(), before, draft);
    }
    for (file, groups) in copies {
        copies::remove(&file, groups, draft)?;
    }

    let migration = Migration {
        target: source.target(),
        settings: source.settings,
        setup: &setup,
        hooks: source.hooks,
        assessments: &outcomes.hooks,
        rule_guards: rules.shared.and(&rules.personal).guarded_tools(),
        mode: if wanted.is_empty() { None } else { Some(mode) },
        is_team_only: request.is_team_only(),
    };
    draft.plan.notes.extend(host.notes(&migration));
    draft
        .plan
        .modes
        .extend(migration.mode.map(|it| (table, it)));
    let mut companions = host.companions(&migration);
    outcomes.add_differences(source, &std::mem::take(&mut companions.differences));
    companions::plan(companions, draft)?;

    super::agreement::plan(host, source, draft)?;
    remember_local_guards(table, &outcomes.hooks, &rules, source, draft);
    let mut rule_rows = rules.rows;
    if let Some(reason) = idle::why(host, &setup, &path, source) {
        idle::mark_unsupported(&reason, &mut outcomes, &mut rule_rows, source);
        if !wanted.is_empty() {
            idle::fail_check(reason, &setup, &path, source, draft);
        }
    }
    draft.plan.rules.extend(rule_rows);
    add_rows(table, outcomes, source, draft);
    Ok(())
}

fn keep_native_copies_private(
    path: &Path,
    outcomes: &Outcomes,
    source: &Source,
    draft: &mut Draft,
) {
    let mut copied_files = BTreeSet::new();
    for ((loaded, _), groups) in source.hooks.iter().zip(&outcomes.native) {
        if !groups.is_empty() {
            copied_files.insert(&loaded.hook.span.file);
        }
    }
    for file in copied_files {
        if draft.edits.keep_as_private_as(path, file) {
            let note = gaps::NARROWED_MODE.reason(&[("file", &draft.plan.shown(path))]);
            draft.plan.notes.push(note);
        }
    }
}

fn distinct<'a>(groups: impl Iterator<Item = &'a Group>) -> Vec<Group> {
    let mut seen = BTreeSet::new();
    let mut distinct = Vec::new();
    for group in groups {
        if seen.insert((&group.event, &group.matcher, group.handler.to_string())) {
            distinct.push(group.clone());
        }
    }
    distinct.sort_by(|a, b| a.event.cmp(&b.event));
    distinct
}

/// The team's subscriptions are worked out afresh. Of the personal ones, only this user's own are.
fn bridge_entries(
    host: &dyn Host,
    assessments: &[Assessment],
    rules: &RuleOutcomes,
    installed: &Installed,
    source: &Source,
    draft: &mut Draft,
) -> Vec<Group> {
    let table = host.table();
    let is_off_for_team = source.settings.is_disabled_for_team();
    let is_off_for_all = is_off_for_team && source.settings.disabled().is_some();
    let always = Subscriptions::always(table);
    let (mut shared, mut mine) = (rules.shared.clone(), rules.personal.clone());
    // Someone else's personal hook may be why the timeout is as long as it is.
    let mut longest = installed.timeout.unwrap_or_default();
    longest = longest.saturating_sub(TIMEOUT_MARGIN);
    for ((loaded, _), assessment) in source.hooks.iter().zip(assessments) {
        if policy::is_guest(&loaded.hook, source) {
            continue;
        }
        if is_personal(loaded) {
            mine.add_all(&always);
        } else {
            shared.add_all(&always);
        }
        if !assessment.outcome.runs() || is_off_for_all {
            continue;
        }
        if is_personal(loaded) || is_off_for_team {
            mine.add_all(&assessment.subscriptions);
        } else {
            shared.add_all(&assessment.subscriptions);
        }
        longest = longest.max(loaded.hook.timeout());
    }

    let of_guests = policy::of_guests(host, assessments, source);
    let of_plugins = policy::of_cloned_plugins(host, source, &draft.skips);
    if mine.is_empty() && shared.is_empty() && policy::lacks_required_plugin(source) {
        mine.add_all(&always);
    }
    mine.add_all(&of_guests.subscriptions);
    shared.add_all(&of_plugins.subscriptions);
    longest = longest.max(of_guests.longest).max(of_plugins.longest);

    let added_before = draft.record.personal.remove(table.id).unwrap_or_default();
    let mut of_others = Subscriptions::default();
    for subscription in installed.personal.iter() {
        if !added_before.iter().any(|own| own == subscription) {
            of_others.extend([subscription.clone()]);
        }
    }
    let added = mine.beyond(&shared).beyond(&of_others);
    draft.record.personal.insert(table.id.to_owned(), added);
    let mut personal = of_others.and(&mine);
    if !personal.is_empty() {
        personal.add_all(&always);
    }
    let scope = source.request.scope;
    let plan = EntryPlan::new(table, scope, &shared, &personal, longest);
    host.entries_in(source.target(), &plan)
}

/// What is not personal must vanish with the main settings file, since the bridge takes that
/// file's absence for a loss of those guards.
fn is_personal(loaded: &LoadedHook) -> bool {
    let (hook, plugin) = (&loaded.hook, loaded.hook.plugin.as_ref());
    match hook.origin {
        Origin::Personal => true,
        // A clone may lack a team's plugin. `policy::of_cloned_plugins` adds those that it has.
        Origin::Shared => plugin.is_some(),
        Origin::User => hook.owner.is_some() || plugin.is_some_and(|it| it.enabled_in.is_none()),
        Origin::Managed => false,
    }
}

fn remember_local_guards(
    host: &HostTable,
    assessments: &[Assessment],
    rules: &RuleOutcomes,
    source: &Source,
    draft: &mut Draft,
) {
    let mut subscriptions = rules.local.clone();
    for ((loaded, _), assessment) in source.hooks.iter().zip(assessments) {
        if loaded.hook.span.file.ends_with(CLAUDE.files.local) {
            subscriptions.add_all(&assessment.subscriptions);
        }
    }
    draft.local_guards.set(host, subscriptions.guarded_tools());
}

fn add_rows(host: &'static HostTable, outcomes: Outcomes, source: &Source, draft: &mut Draft) {
    let rows = source.hooks.iter().zip(outcomes.hooks).zip(outcomes.native);
    for (((loaded, _), assessment), native) in rows {
        draft.plan.hooks.push(Planned {
            host,
            hook: loaded.hook.clone(),
            span: loaded.place(),
            change: describe_change(&assessment, &native),
            outcome: assessment.outcome,
            reasons: assessment.reasons,
        });
    }
}

fn describe_change(assessment: &Assessment, native: &[Group]) -> String {
    let mut events: BTreeSet<_> = native.iter().map(|group| group.event.as_str()).collect();
    let mut how = "an entry of its own on";
    if native.is_empty() {
        how = "the bridge runs it on";
        events.extend(assessment.rows.iter().map(|row| row.host));
        events.extend(assessment.raw_event);
    }
    if events.is_empty() || assessment.outcome == Outcome::Dead {
        return "none".into();
    }
    let mut change = format!("{how} {}", Vec::from_iter(events).join(" and "));
    let guarded = assessment.subscriptions.guarded_tools();
    if !guarded.is_empty() {
        change = format!("{change}, guarding {}", guarded.joined(", "));
    }
    change
}
