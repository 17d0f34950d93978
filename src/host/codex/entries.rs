//! Our entries in Codex's file. Codex skips one whose command has changed until the user trusts it
//! again, so no command names anything that a later hook could change.

use super::Codex;
use super::table::TABLE;
use crate::claude::Scope;
use crate::host::entries::{self, EntryPlan};
use crate::json::Fields;
use crate::jsonc::Group;

/// `depth` counts the folders between the repository's root and a package.
pub fn entries_at(plan: &EntryPlan, depth: usize) -> Vec<Group> {
    let start = entries::start_command(&TABLE);
    let mut all = Vec::new();
    for event in &plan.events {
        let is_guarding = event.name == "PreToolUse" && !plan.guards.is_empty();
        let mut command = entries::ordinary_command(&TABLE, plan.scope, event.name);
        if is_guarding {
            let file = print_own_file(plan.scope, depth);
            // Codex reads a refusal on standard output only after exit 0.
            command = entries::constant_guarding_command(&Codex, plan.scope, file.as_deref())
                .replace(";exit 2", ";exit 0");
        }
        if depth > 0 {
            command = command.replace(&start, &format!("{start} --depth {depth}"));
        }
        for mut group in plan.groups(event, vec![(None, command)], &[]) {
            if is_guarding {
                let guards = entries::guards_sentence(&plan.guards);
                let description = format!("{guards} {}", group.handler.text("description"));
                group.handler["description"] = description.into();
            }
            if let Some(longest) = TABLE.longest_timeout_s(event.name) {
                group.handler["timeout"] = longest.into();
            }
            all.push(group);
        }
    }
    all
}

/// An entry starts where the session did. Below the root, a file of that name may be another one.
fn print_own_file(scope: Scope, depth: usize) -> Option<String> {
    let files = &TABLE.files;
    match scope {
        Scope::Project if depth == 0 => Some(format!("[ -e .git ]&&cat {}", files.entries)),
        Scope::User => Some(format!(
            "cat \"${{{}:-$HOME/{}}}/{}\"",
            files.home_variable?, files.home, files.user_entries
        )),
        Scope::Project | Scope::Managed => None,
    }
}
