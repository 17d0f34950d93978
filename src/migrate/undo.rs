//! Plans the removal of everything that migrations added.

use super::edits::{Edits, Step};
use super::record::Record;
use super::{Plan, markers, target};
use crate::claude::Settings;
use crate::compat::{LocalGuards, Skips, ToolList};
use crate::host::{Host, entries};
use crate::places::{self, Scope};
use crate::tables::CLAUDE;
use anyhow::{Result, ensure};
use std::path::Path;

pub fn plan_undo(project: &Path, scope: Scope, hosts: &[&'static dyn Host]) -> Result<Plan> {
    ensure!(
        scope == Scope::User || !places::is_home(project),
        "this is your home folder, not a project; for your own hooks, add `--scope user`"
    );
    let (mut record, mut edits) = (Record::read(project, scope)?, Edits::default());
    let stored = Skips::read(project, scope)?;
    let mut skips = stored.clone();
    let claude_files = match scope {
        Scope::User => vec![Settings::user_file()],
        Scope::Project => [CLAUDE.files.shared, CLAUDE.files.local]
            .map(|name| project.join(CLAUDE.files.folder).join(name))
            .into(),
    };
    // A broken file that never had anything of ours need not stop the rest.
    let read = |edits: &Edits, path: &Path| {
        let has_ours = || {
            std::fs::read(path).is_ok_and(|bytes| {
                memchr::memmem::find(&bytes, places::PROGRAM.as_bytes()).is_some()
            })
        };
        edits.document(path).or_else(|error| {
            if path.is_file() && has_ours() {
                Err(error)
            } else {
                Ok(None)
            }
        })
    };
    let mut local_guards = LocalGuards::read(project);
    for host in hosts {
        let spare_file = host.spare_entries(project, scope);
        let host = host.table();
        for path in claude_files.iter().filter(|_| host.loads_claude_files()) {
            let is_marked = |document: &crate::jsonc::Document| {
                document
                    .hooks
                    .iter()
                    .any(|listed| entries::is_marker(host, listed.matcher()))
            };
            if let Some(document) = read(&edits, path)?.filter(is_marked) {
                markers::unmark(&document, host, &mut record, &mut edits)?;
            }
        }
        let path = host.entries_file(project, scope);
        for other in record.files_with_replaced_groups(&path.with_file_name("")) {
            if other != path {
                if let Some(document) = edits.document(&other)? {
                    let restored = record.restored(&document, &|_| false)?;
                    edits.change(&other, Some(&document), restored, Step::Unmark);
                }
                record.forget(&other);
            }
        }
        if let Some(spare_file) = spare_file {
            markers::remove_spare(&spare_file, &mut edits)?;
        }
        local_guards.set(host, ToolList::default());
        if let Some(document) = read(&edits, &path)? {
            edits.change(
                &path,
                Some(&document),
                record.restored(&document, &target::is_entry)?,
                Step::Entries,
            );
        }
        record.forget(&path);
        record.personal.remove(host.id);
        skips.forget(host);
    }
    Plan {
        project: project.to_owned(),
        scope,
        ..Plan::default()
    }
    .finished(edits, record, &local_guards, &stored, &skips)
}
