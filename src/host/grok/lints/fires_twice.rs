//! Finds hooks that Grok runs twice.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::host::grok::table::TABLE;
use crate::host::{HostContext, Lint};
use crate::jsonc::RawHook;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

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
    let own_hooks = grok.own.iter().map(|hook| &hook.raw);
    let own_hooks: Vec<_> = own_hooks.filter(|it| !it.command().is_empty()).collect();
    let own_commands: HashSet<_> = own_hooks.iter().map(|it| it.command()).collect();
    let mut twins: HashMap<_, Vec<_>> = HashMap::new();
    for (index, hook) in grok.sound().enumerate() {
        let raw = &hook.loaded.raw;
        let is_run = bridged.contains(&hook.scope) || run_by_grok.contains(&raw.span);
        if is_run && own_commands.contains(raw.command()) {
            for occasion in occasions(grok, raw) {
                twins.entry(occasion).or_default().push((index, hook));
            }
        }
    }
    if twins.is_empty() {
        return;
    }
    for own in own_hooks {
        let mut found = BTreeMap::new();
        for occasion in occasions(grok, own) {
            let mut same = twins.get(&occasion).into_iter().flatten().copied();
            // Grok merges handlers that are identical, but cannot see into the bridge.
            found.extend(same.find(|(_, hook)| {
                bridged.contains(&hook.scope) || hook.loaded.raw.matcher() != own.matcher()
            }));
        }
        if let Some((_, first)) = found.first_key_value() {
            let twin = &first.loaded.hook.span;
            let message = format!(
                "Grok also runs this command for {}:{}, so it fires twice.",
                grok.shown(&twin.file),
                twin.line
            );
            findings.warning(&own.span, message, "Remove this entry.");
        }
    }
}

/// A command on an event, for a tool or for a matcher as it is written.
type Occasion<'a> = (&'a str, &'a str, &'a str);

/// Two hooks that share one of these run the same command for the same call.
fn occasions<'a>(grok: &HostContext, hook: &'a RawHook) -> Vec<Occasion<'a>> {
    let mut subjects = vec![hook.matcher()];
    for tool in TABLE.tool_names() {
        if grok.host.matches(hook.matcher(), &hook.event, tool) {
            subjects.push(tool);
        }
    }
    let subjects = subjects.into_iter();
    subjects
        .map(|it| (hook.command(), hook.event.as_str(), it))
        .collect()
}
