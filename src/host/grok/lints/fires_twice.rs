//! Finds hooks that Grok runs twice.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::host::grok::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::RawHook;
use std::collections::{BTreeSet, HashMap, HashSet};

pub static LINT: Lint = Lint {
    id: "grok-fires-twice",
    stage: Stage::Ignored,
    check,
};

fn check(grok: &HostContext, findings: &mut Findings) {
    let bridged: Vec<_> = Scope::ALL
        .into_iter()
        .filter(|scope| grok.has_bridge(*scope))
        .collect();
    check_unmarked_files(grok, &bridged, findings);
    check_copied_commands(grok, &bridged, findings);
}

fn check_unmarked_files(grok: &HostContext, bridged: &[Scope], findings: &mut Findings) {
    let mut reported_files = HashSet::new();
    for hook in grok.unbridged() {
        let span = &hook.loaded.hook.span;
        if bridged.contains(&hook.scope) && reported_files.insert(&span.file) {
            findings.warning(
                span,
                "This file has no marker, so Grok runs its hooks twice: through the bridge, \
                 and itself with the wrong payload.",
                format!(
                    "Run {}. If the file can get no marker, its report says why.",
                    grok.migrate_command(hook.scope)
                ),
            );
        }
    }
}

fn check_copied_commands(grok: &HostContext, bridged: &[Scope], findings: &mut Findings) {
    let run_by_grok: BTreeSet<_> = grok
        .unbridged()
        .map(|hook| &hook.loaded.hook.span)
        .collect();
    let mut by_command: HashMap<_, Vec<_>> = HashMap::new();
    for hook in grok.sound() {
        let raw = &hook.loaded.raw;
        let same = by_command.entry((&raw.event, raw.command())).or_default();
        same.push(hook);
    }
    for own in grok.own.iter().map(|hook| &hook.raw) {
        if own.command().is_empty() {
            continue;
        }
        let twins = by_command.get(&(&own.event, own.command()));
        for hook in twins.into_iter().flatten() {
            let raw = &hook.loaded.raw;
            // Grok merges handlers that are identical, but cannot see into the bridge.
            let runs_apart = bridged.contains(&hook.scope)
                || (run_by_grok.contains(&raw.span) && raw.matcher() != own.matcher());
            if runs_apart && matchers_overlap(grok, own, raw) {
                let twin = &hook.loaded.hook.span;
                let message = format!(
                    "Grok also runs this command for {}:{}, so it fires twice.",
                    grok.shown(&twin.file),
                    twin.line
                );
                findings.warning(&own.span, message, "Remove this entry.");
                break;
            }
        }
    }
}

fn matchers_overlap(grok: &HostContext, one: &RawHook, other: &RawHook) -> bool {
    if one.matcher() == other.matcher() {
        return true;
    }
    TABLE.tool_names().any(|tool| {
        grok.host.matches(one.matcher(), &one.event, tool)
            && grok.host.matches(other.matcher(), &one.event, tool)
    })
}
