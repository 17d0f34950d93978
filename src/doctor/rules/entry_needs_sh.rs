//! Finds entries of version 1, which only a POSIX shell can run.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::host::entries::{self, Mode};
use crate::jsonc::RawHook;
use crate::sys::paths::Style;

pub static RULE: Rule = Rule {
    id: "entry-needs-sh",
    stage: Stage::NeverLoaded,
    check,
};

const START_OF_VERSION_1: &str = "command -v ";

fn check(context: &DoctorContext, findings: &mut Findings) {
    if Style::HERE != Style::Windows {
        return;
    }
    for host in &context.hosts {
        for scope in Scope::ALL {
            if let Some((file, _)) = host.installed(scope)
                && let Some(entry) = file.document.hooks.iter().find(|it| needs_sh(it))
            {
                findings.error(
                    &entry.span,
                    format!(
                        "These entries are for a POSIX shell, and on Windows {} starts them in \
                         PowerShell. No hook runs, and guarded calls can pass.",
                        host.table.title
                    ),
                    format!("Run {}.", host.migrate_command(scope)),
                );
            }
        }
    }
}

fn needs_sh(entry: &RawHook) -> bool {
    entries::mode_of(&entry.handler) == Some(Mode::Bridge)
        && entry.command().starts_with(START_OF_VERSION_1)
}
