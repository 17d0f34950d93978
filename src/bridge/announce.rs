//! Names hooks to the user, which the host cannot do: all that it sees is our entry.

use super::log::{Effect, HookEntry};
use super::session::SessionPlace;
use crate::claude::Hook;
use crate::host::Target;
use crate::sys::{self, OrLog};
use crate::tables::{HostTable, short_list};
use std::collections::BTreeSet;
use std::fs;

/// The names of the hooks that blocked.
pub(super) fn blockers(entries: &[HookEntry]) -> Vec<String> {
    let blocking = entries.iter().filter(|it| it.verdict == Effect::Blocked);
    blocking.map(|entry| entry.script.clone()).collect()
}

/// Says once which of a project's hooks no earlier session had. In the first session the host's
/// own warning, of our entry, stands for them all.
pub(super) fn new_hooks<'a>(
    host: &HostTable,
    target: Target,
    place: &SessionPlace,
    hooks: impl Iterator<Item = &'a Hook>,
) -> Option<String> {
    let name = format!("{}-{}", host.id, sys::digest_path(target.project));
    let path = place.state_folder.join("known-hooks").join(name);
    let stored = fs::read_to_string(&path).or_log("read the known hooks");
    let mut known: BTreeSet<_> = stored.iter().flat_map(|text| text.lines()).collect();
    let mut names = Vec::new();
    for hook in hooks {
        if known.insert(&hook.identity) {
            let (file, line) = (target.shown(&hook.span.file), hook.span.line);
            let (title, event) = (hook.title(), &hook.event_name);
            names.push(format!("{title} on {event} ({file}:{line})"));
        }
    }
    if stored.is_none() || !names.is_empty() {
        let text = Vec::from_iter(known).join("\n");
        sys::write_private(&path, text.as_bytes()).or_log("keep the known hooks");
    }
    stored.as_ref()?;
    let names = short_list(names)?.replace(char::is_control, " ");
    Some(format!(
        "these project hooks are new or changed, and will run: {names}. If you do not trust them, \
         quit and review them."
    ))
}
