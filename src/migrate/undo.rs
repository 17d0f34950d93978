//! Plans the removal of everything that migrations added.

use super::edits::Step;
use super::entries_file::{self, is_entry, restore};
use super::plan::{Draft, refuse_home};
use super::record::Record;
use super::{Plan, companions};
use crate::compat::ToolList;
use crate::host::{Host, Target};
use anyhow::Result;

pub fn plan_undo(target: Target, hosts: &[&'static dyn Host]) -> Result<Plan> {
    refuse_home(target)?;
    let record = Record::read(target.env, target.project, target.scope)?;
    let mut draft = Draft::new(target, record)?;
    for host in hosts {
        if host.table().lacks_entries_file(target) {
            continue;
        }
        companions::plan(host.without_companions(target), &mut draft)?;
        let path = host.entries_file(target);
        if let Some(format) = host.entries_format(target.scope) {
            let after = format.with_entries(&path, &[])?;
            draft.edits.store(&path, after, Step::Entries)?;
        } else if let Some(document) = entries_file::read_if_ours(&path, &draft)? {
            restore(&document, &is_entry, Step::Entries, &mut draft)?;
            entries_file::note_moved_hooks(*host, target, &document, &mut draft);
        }
        draft.record.forget(&path);

        let folder = path.with_file_name("");
        for other in draft.record.files_with_replaced_groups(&folder) {
            if let Some(document) = draft.edits.document(&other)? {
                restore(&document, &|_| false, Step::Unmark, &mut draft)?;
            }
            draft.record.forget(&other);
        }

        let table = host.table();
        draft.record.personal.remove(table.id);
        draft.local_guards.set(table, ToolList::default());
        draft.skips.forget(table);
        super::agreement::plan_removal(*host, target, &mut draft);
    }
    draft.finish()
}
