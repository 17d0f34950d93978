//! A migration is also the user's agreement to the project's hooks, on a host that needs one.

use super::plan::{Draft, Source};
use crate::claude::Scope;
use crate::compat::Agreement;
use crate::host::{Host, Target};
use crate::tables::claude as gaps;
use anyhow::Result;

pub(super) fn plan(host: &dyn Host, source: &Source, draft: &mut Draft) -> Result<()> {
    let (table, target) = (host.table(), source.target());
    if !host.needs_agreement() || target.scope != Scope::Project || source.request.as_team {
        return Ok(());
    }
    let now = Agreement::of(source.settings, &draft.skips, table);
    let agreed = Agreement::stored(target.env, target.project, table);
    let count = agreed.changes(&now).len();
    if count == 0 {
        return Ok(());
    }
    let note = gaps::AGREES.reason(&[("host", table.title), ("count", &count.to_string())]);
    draft.plan.notes.push(note);
    let path = Agreement::path(target.env, target.project, table);
    draft.edits.store_privately(&path, Some(now.bytes()?));
    Ok(())
}

pub(super) fn plan_removal(host: &dyn Host, target: Target, draft: &mut Draft) {
    if host.needs_agreement() && target.scope == Scope::Project {
        let path = Agreement::path(target.env, target.project, host.table());
        draft.edits.store_privately(&path, None);
    }
}
