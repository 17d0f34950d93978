//! What becomes of a hook that comes with a skill, an agent or a plugin.

use super::{Assessment, Outcome};
use crate::claude::{Hook, OwnerKind, PluginParts};
use crate::tables::{CLAUDE, HostTable, Reason, claude as gaps};

/// The assessment of a hook whose skill or agent the host never runs.
pub(super) fn without_owner(hook: &Hook, host: &HostTable) -> Option<Assessment> {
    let owner = hook.owner.as_ref()?;
    if host.loads_skills_and_agents {
        return None;
    }
    let reason = gaps::FRONT_MATTER.reason(&[("host", host.title), ("kind", owner.kind.name())]);
    Some(Assessment::left_out(Outcome::Unsupported, vec![reason]))
}

/// How a running hook of a front matter differs.
pub fn owner_difference(hook: &Hook, host: &HostTable) -> Option<Reason> {
    let gap = match hook.owner.as_ref()?.kind {
        OwnerKind::Skill => &gaps::SKILL_HOOK,
        OwnerKind::Agent if hook.is_guard() => &gaps::AGENT_GUARD,
        OwnerKind::Agent => &gaps::AGENT_HOOK,
    };
    Some(gap.reason(&[("host", host.title)]))
}

/// Names what the host will not load of a plugin, if anything.
pub fn unloaded_parts(id: &str, parts: &PluginParts, host: &HostTable) -> Option<Reason> {
    if parts.is_installed && host.loads_installed_plugins {
        return None;
    }
    let mut names = parts.names.clone();
    if parts.is_in_skills_folder && host.loads_skills_and_agents {
        names.retain(|name| *name != CLAUDE.files.skills);
    }
    if names.is_empty() {
        return None;
    }
    let names = names.join(", ");
    Some(gaps::PLUGIN_PARTS.reason(&[("host", host.title), ("id", id), ("parts", &names)]))
}
