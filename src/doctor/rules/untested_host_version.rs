//! Finds a migrated host whose installed version is not the one that the tables describe.

use crate::claude::Scope;
use crate::compat::{Findings, Stage};
use crate::doctor::{DoctorContext, Rule};
use crate::env::PROGRAM;
use crate::host::HostContext;
use crate::jsonc::Span;

pub static RULE: Rule = Rule {
    id: "untested-host-version",
    stage: Stage::NeverLoaded,
    check,
};

fn check(context: &DoctorContext, findings: &mut Findings) {
    for host in &context.hosts {
        let table = host.table;
        if let Some(span) = bridge_entry(host)
            && let Some(version) = installed_version(host)
            && version != table.version
        {
            findings.note(
                &span,
                format!(
                    "{} {version} is installed, and {PROGRAM} was tested with {}.",
                    table.title, table.version
                ),
                format!(
                    "Run `{PROGRAM} verify --on {}` to see whether it still reaches the bridge.",
                    table.id
                ),
            );
        }
    }
}

fn installed_version(host: &HostContext) -> Option<String> {
    host.host.headless()?.installation(&host.env)?.version
}

fn bridge_entry(host: &HostContext) -> Option<Span> {
    let scope = Scope::ALL.into_iter().find(|it| host.has_bridge(*it))?;
    let (file, _) = host.installed(scope)?;
    Some(file.document.span_of(PROGRAM))
}
