//! Plans what one host gets: each hook's outcome, and the entries in the host's file.

use super::edits::Step;
use super::plan::{Draft, Planned};
use super::{copies, markers};
use crate::claude::{LoadedHook, Origin, Program};
use crate::compat::{Assessment, Outcome, Subscription, Subscriptions};
use crate::host::entries::{self, Installed, Mode, TIMEOUT_MARGIN_S};
use crate::host::{Host, grok};
use crate::jsonc::{Document, Editor, Group, Span, Unreadable};
use crate::places::{self, Scope};
use crate::sys::git;
use crate::tables::{CLAUDE, HostTable, claude as gaps};
use anyhow::{Result, bail};
use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

pub(super) fn is_entry(group: &Group) -> bool {
    entries::mode_of(&group.handler).is_some()
}

pub(super) fn plan(host: &'static dyn Host, draft: &mut Draft) -> Result<()> {
    let (table, scope, project) = (
        host.table(),
        draft.request.scope,
        draft.plan.project.clone(),
    );
    let path = table.entries_file(&project, scope);
    let document = match draft.edits.document(&path) {
        Err(_) if draft.hooks.is_empty() => None,
        read => read?,
    };
    refuse_shared_file(table, &path, document.as_ref(), draft)?;
    let installed = Installed::read(table, document.as_ref());
    if draft.request.only_migrated
        && installed.mode.is_none()
        && !entries::has_marker(table, draft.settings)
    {
        return Ok(());
    }
    let mode = draft
        .request
        .mode
        .or(installed.mode.filter(|_| table.no_native.is_empty()))
        .unwrap_or_default();
    let is_loadable = scope == Scope::User
        || !table.files.git_root_only
        || grok::repository_root(&project).is_some();
    let private_files = if mode == Mode::Native {
        private_files(&path, draft)
    } else {
        Vec::new()
    };

    let judge = |(source, program): &(&LoadedHook, &Program)| {
        assess(
            host,
            source,
            program,
            mode,
            is_loadable,
            &private_files,
            draft,
        )
    };
    let (mut assessments, native): (Vec<_>, Vec<_>) = draft.hooks.iter().map(judge).unzip();
    let wanted = match mode {
        _ if !is_loadable => Vec::new(),
        Mode::Native => distinct(native.iter().flatten()),
        Mode::Bridge => bridge_entries(table, &assessments, &installed, draft),
    };
    if let Some((_, reason)) = draft
        .settings
        .disabled()
        .filter(|_| mode == Mode::Bridge || draft.settings.is_disabled_for_team())
    {
        assessments
            .iter_mut()
            .filter(|it| it.outcome != Outcome::Dead)
            .for_each(|it| *it = Assessment::left_out(Outcome::Dead, vec![reason.clone()]));
    }

    for ((source, _), groups) in draft.hooks.iter().zip(&native) {
        if !groups.is_empty()
            && draft
                .edits
                .keep_as_private_as(&path, &source.hook.span.file)
        {
            let note = gaps::NARROWED_MODE.reason(&[("file", &draft.plan.shown(&path))]);
            if !draft.plan.notes.contains(&note) {
                draft.plan.notes.push(note);
            }
        }
    }
    let mut copies = copies::find(host, &path, &mut assessments, draft);
    let in_same_file = copies.remove(&path).unwrap_or_default();
    write_entries(host, &path, document.as_ref(), &wanted, in_same_file, draft)?;
    for (file, groups) in copies {
        copies::remove(&file, groups, draft)?;
    }
    markers::plan(host, &path, !wanted.is_empty(), &mut assessments, draft)?;
    note_editor(table, mode, &assessments, draft);
    remember_local_guards(table, &assessments, draft);
    if !wanted.is_empty() {
        draft.plan.modes.push((table, mode));
    }
    for (((source, _), assessment), native) in draft.hooks.iter().zip(assessments).zip(native) {
        let change = describe_change(&assessment, &native);
        let Assessment {
            outcome, reasons, ..
        } = assessment;
        draft.plan.hooks.push(Planned {
            host: table,
            hook: source.hook.clone(),
            span: source.place(),
            outcome,
            reasons,
            change,
        });
    }
    Ok(())
}

fn note_editor(host: &HostTable, mode: Mode, assessments: &[Assessment], draft: &mut Draft) {
    let mut needs = assessments.iter().flat_map(|it| it.needs.iter());
    if !host.editor_flags.is_empty() && needs.any(|need| need.is_guard) {
        draft.plan.notes.push(match mode {
            Mode::Bridge => host.editor_refusal(),
            Mode::Native => host.gap("editor-warning").reason(&[]),
        });
    }
}

fn remember_local_guards(host: &HostTable, assessments: &[Assessment], draft: &mut Draft) {
    let mut needs = Subscriptions::default();
    for ((source, _), assessment) in draft.hooks.iter().zip(assessments) {
        if source.hook.span.file.ends_with(CLAUDE.files.local) {
            needs.extend(assessment.needs.iter().cloned());
        }
    }
    draft.local_guards.set(host, needs.guarded_tools());
}

/// Our entries in a Claude file would change what Claude Code does.
fn refuse_shared_file(
    host: &HostTable,
    path: &Path,
    document: Option<&Document>,
    draft: &Draft,
) -> Result<()> {
    let is_same = |other: &Document| {
        document.is_some_and(|own| own.bytes == other.bytes)
            && places::real(&other.path) == places::real(path)
    };
    if let Some(layer) = draft
        .settings
        .layers()
        .find(|layer| is_same(&layer.document))
    {
        let cause = format!(
            "this is the same file as {}, and {} needs one of its own",
            draft.plan.shown(&layer.document.path),
            host.title
        );
        bail!(Unreadable::new(path, 1, cause));
    }
    Ok(())
}

/// The Claude files whose commands must not be copied, because git would then carry them.
fn private_files<'a>(entries_file: &Path, draft: &Draft<'a>) -> Vec<&'a Path> {
    let entries_file = places::real(entries_file);
    let Some(repository) = git::carrier_of(&entries_file) else {
        return Vec::new();
    };
    let layers = draft.settings.layers_of(draft.request.scope).iter();
    layers
        .map(|layer| layer.document.path.as_path())
        .filter(|file| git::carrier_of(&places::real(file)) != Some(repository))
        .collect()
}

fn assess(
    host: &dyn Host,
    source: &LoadedHook,
    program: &Program,
    mode: Mode,
    is_loadable: bool,
    private_files: &[&Path],
    draft: &Draft,
) -> (Assessment, Vec<Group>) {
    let (table, hook) = (host.table(), &source.hook);
    let mut assessment = Assessment::of(source, table);
    let mut native = Vec::new();
    let is_native = mode == Mode::Native;
    if !assessment.outcome.runs() {
        return (assessment, native);
    } else if !is_loadable {
        assessment = Assessment::unsupported(hook, table, table.gap("not-git-root").reason(&[]));
    } else if draft.skips.has(hook, table) {
        assessment = Assessment::left_out(Outcome::Skipped, Vec::new());
    } else if is_native
        && (hook.origin == Origin::Personal
            || hook.plugin.is_some()
            || private_files.contains(&hook.span.file.as_path()))
    {
        assessment = Assessment::unsupported(hook, table, gaps::PERSONAL.reason(&[]));
    } else if is_native && !draft.settings.is_disabled_for_team() {
        native = host.native_entries(source, program, &mut assessment);
        if assessment.outcome.runs()
            && draft
                .settings
                .env()
                .keys()
                .any(|name| program.mentions(name))
        {
            assessment.add(table.gap("native-feature").reason(&[("feature", "env")]));
        }
    }
    assessment.add_gaps(source, program, table, is_native);
    if let Some((line, cause)) = source
        .rejection
        .as_ref()
        .filter(|_| assessment.outcome.runs())
    {
        let file = draft.plan.shown(&hook.span.file);
        assessment.add(gaps::FILE_REJECTED.reason(&[
            ("file", &file),
            ("line", &line.to_string()),
            ("cause", cause),
            ("host", table.title),
        ]));
    }
    (assessment, native)
}

fn distinct<'a>(groups: impl Iterator<Item = &'a Group>) -> Vec<Group> {
    let mut seen = BTreeSet::new();
    let mut groups: Vec<_> = groups
        .filter(|group| seen.insert((&group.event, &group.matcher, group.handler.to_string())))
        .cloned()
        .collect();
    groups.sort_by(|a, b| a.event.cmp(&b.event));
    groups
}

/// The team's needs are worked out afresh. Of the personal ones, only this user's own are.
fn bridge_entries(
    host: &HostTable,
    assessments: &[Assessment],
    installed: &Installed,
    draft: &mut Draft,
) -> Vec<Group> {
    let (is_off_for_team, is_off) = (
        draft.settings.is_disabled_for_team(),
        draft.settings.disabled().is_some(),
    );
    let (mut shared, mut mine) = (Subscriptions::default(), Subscriptions::default());
    // Someone else's personal hook may be why the timeout is as long as it is.
    let mut longest = installed
        .timeout
        .unwrap_or_default()
        .saturating_sub(Duration::from_secs(TIMEOUT_MARGIN_S));
    for ((source, _), assessment) in draft.hooks.iter().zip(assessments) {
        // The bridge takes the main file's absence for a loss of its guards, and a plugin in the
        // skills folder needs no such file.
        let plugin = source.hook.plugin.as_ref();
        let is_personal = source.hook.origin == Origin::Personal
            || plugin.is_some_and(|it| it.enabled_in.is_none());
        if is_personal { &mut mine } else { &mut shared }
            .extend(host.always.iter().map(|event| Subscription::new(event, "")));
        if assessment.outcome.runs() && !(is_off_for_team && is_off) {
            if is_personal || is_off_for_team {
                &mut mine
            } else {
                &mut shared
            }
            .extend(assessment.needs.iter().cloned());
            longest = longest.max(source.hook.timeout());
        }
    }
    let added_before = draft.record.personal.remove(host.id).unwrap_or_default();
    let of_others: Subscriptions = installed
        .personal
        .iter()
        .filter(|need| !added_before.iter().any(|own| own == *need))
        .cloned()
        .collect();
    draft
        .record
        .personal
        .insert(host.id.to_owned(), mine.beyond(&shared).beyond(&of_others));
    let mut personal = of_others.and(&mine);
    if !personal.is_empty() {
        personal.extend(host.always.iter().map(|event| Subscription::new(event, "")));
    }
    entries::bridge_entries(host, draft.request.scope, &shared, &personal, longest)
}

fn write_entries(
    host: &dyn Host,
    path: &Path,
    document: Option<&Document>,
    wanted: &[Group],
    copies: Vec<Group>,
    draft: &mut Draft,
) -> Result<()> {
    let table = host.table();
    let file = draft.plan.shown(path);
    if wanted.is_empty() && Installed::read(table, document).mode.is_none() {
        return Ok(());
    }

    let after = match document {
        Some(document) if wanted.is_empty() && !draft.record.has_replaced_groups(path) => {
            let restored = draft.record.restored(document, &is_entry)?;
            draft.record.forget(path);
            draft
                .edits
                .change(path, Some(document), restored, Step::Entries);
            return Ok(());
        }
        _ => {
            let editor = Editor::repairing(document, table.accepted_flaws());
            editor.set(wanted, |group| is_entry(group) || copies.contains(group))?;
            editor.finish().unwrap_or_else(|| b"{}\n".to_vec())
        }
    };
    if document.is_some_and(|document| document.bytes == after) {
        return Ok(());
    }
    let written = Document::parse(path, after)?;
    if let Some((line, cause)) = host.rejection(&written) {
        bail!(Unreadable {
            span: Span::at(path, line),
            cause: format!(
                "{} would not load this file, because of {cause}",
                table.title
            )
        });
    }
    if let Some(flaw) = document.and_then(|it| it.flaw_besides(table.accepted_flaws())) {
        let cause = flaw.kind.to_string();
        let blanks = [
            ("file", file.as_str()),
            ("host", table.title),
            ("cause", &cause),
        ];
        draft.plan.notes.push(gaps::REPAIRED.reason(&blanks));
    }
    if !copies.is_empty() {
        draft
            .plan
            .notes
            .push(copies::note(path, copies.len(), draft));
    }
    draft.record.note(document, &written, copies, &is_entry)?;
    draft
        .edits
        .change(path, document, Some(written.bytes), Step::Entries);
    Ok(())
}

fn describe_change(assessment: &Assessment, native: &[Group]) -> String {
    let events: BTreeSet<_> = match native {
        [] => assessment
            .moments
            .iter()
            .map(|row| row.host)
            .chain(assessment.own_event)
            .collect(),
        _ => native.iter().map(|group| group.event.as_str()).collect(),
    };
    let guarded: Vec<_> = assessment
        .needs
        .iter()
        .filter(|need| need.is_guard)
        .map(|need| need.tool.as_str())
        .collect();
    let how = if native.is_empty() {
        "the bridge runs it on"
    } else {
        "an entry of its own on"
    };
    let guarding = if guarded.is_empty() {
        String::new()
    } else {
        format!(", guarding {}", guarded.join(", "))
    };
    if events.is_empty() {
        "none".into()
    } else {
        format!("{how} {}{guarding}", Vec::from_iter(events).join(" and "))
    }
}
