//! One patch for `git apply`.
//!
//! It cannot mask, it gets passed around, and `git apply` widens a file's mode. So it leaves out
//! private files, and with them whatever would do harm without them.

use super::diff::{self, View};
use super::text::count;
use crate::claude::Scope;
use crate::host::{self, Target};
use crate::migrate::{Edit, Plan, Step};
use crate::sys::git;
use crate::sys::paths::Base;

#[derive(Default)]
pub struct Patch {
    pub text: String,
    pub warnings: Vec<String>,
    /// More than a marker is missing, so applying it does not do the job.
    pub is_incomplete: bool,
}

impl Patch {
    pub fn of(plans: &[&Plan], base: Base, is_undo: bool) -> Self {
        let mut patch = Self::default();
        // Git takes no path that leads upwards.
        let mut edits = plans.iter().flat_map(|plan| plan.changes());
        let mut start = base;
        if edits.any(|edit| base.way_up(&edit.real).is_some()) {
            start.folder = git::root_of(base.folder).unwrap_or(base.folder);
            patch.warnings.push(format!(
                "The patch's paths start at the repository's root. Apply it in {}.",
                start.folder.display()
            ));
        }
        for plan in plans {
            patch.add(plan, start, is_undo);
        }
        patch
    }

    fn add(&mut self, plan: &Plan, base: Base, is_undo: bool) {
        let mut included = Vec::new();
        let mut lacks_entries = false;
        for edit in plan.changes() {
            let file = base.shown(&edit.path);
            let Some(cause) = cause_to_leave_out(edit, plan) else {
                included.push(edit);
                continue;
            };
            if is_undo || edit.step == Step::Unmark {
                self.is_incomplete = true;
                self.warnings.push(format!(
                    "{file} {cause}, so the patch has nothing for its project: half of the change \
                     could leave hooks off. Run the command with `--yes` and no `--format patch`."
                ));
                return;
            }
            self.is_incomplete |= edit.step != Step::Mark;
            lacks_entries |= serves_markers(edit, plan);
            self.warnings.push(format!(
                "{file} {cause}, so the patch leaves it out. Migrate again once it is applied."
            ));
        }

        for edit in included {
            let file = base.shown(&edit.path);
            if lacks_entries && edit.step == Step::Mark {
                self.warnings.push(format!(
                    "The marker in {file} would turn hooks off without its entries, so the patch leaves it out."
                ));
                continue;
            }
            let diff = diff::unified(edit, base, View::Exact);
            self.text += &diff.text;
            if diff.exposed_lines > 0 {
                self.warnings.push(format!(
                    "The patch holds your own values or comments in {} for {file}. Read it before you share it.",
                    count(diff.exposed_lines, "line")
                ));
            }
        }
    }
}

fn cause_to_leave_out(edit: &Edit, plan: &Plan) -> Option<&'static str> {
    let root = git::root_of(&plan.project).unwrap_or(&plan.project);
    let before = edit.before.as_deref().unwrap_or_default();
    if plan.scope != Scope::Project || edit.is_personal(&plan.env) {
        Some("is personal")
    } else if !edit.real.starts_with(root) {
        Some("leads out of the project")
    } else if !edit.is_readable_by_all(&plan.project) {
        Some("is not for everyone to read")
    } else if str::from_utf8(before).is_err() {
        Some("is not in UTF-8")
    } else {
        None
    }
}

/// Whether the file is beside the entries of a host that markers turn away from Claude's files.
fn serves_markers(edit: &Edit, plan: &Plan) -> bool {
    let root = git::root_of(&plan.project).unwrap_or(&plan.project);
    let (env, scope) = (&plan.env, plan.scope);
    for host in host::ALL {
        for project in [&plan.project, root] {
            let entries_file = host.entries_file(Target {
                env,
                project,
                scope,
            });
            if host.table().loads_claude_files && entries_file.parent() == edit.path.parent() {
                return true;
            }
        }
    }
    false
}
