//! Finds out why a hook does not fire. It reads every layer of every host, and runs nothing.

mod context;
mod rules;

pub use context::{DoctorContext, Live};

use crate::compat::{Finding, Findings, Stage};
use crate::host;
use std::collections::HashSet;

pub struct Rule {
    id: &'static str,
    stage: Stage,
    check: fn(&DoctorContext, &mut Findings),
}

pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    let of_hosts = host::ALL.iter().flat_map(|host| host.lints());
    rules::ALL
        .iter()
        .map(|rule| rule.id)
        .chain(of_hosts.map(|lint| lint.id))
}

pub fn examine(context: &DoctorContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for rule in rules::ALL {
        let mut findings = Findings::new(rule.id, rule.stage);
        (rule.check)(context, &mut findings);
        found.extend(findings.into_vec());
    }
    for host in &context.hosts {
        for lint in host.host.lints() {
            let mut findings = Findings::new(lint.id, lint.stage);
            (lint.check)(host, &mut findings);
            found.extend(findings.into_vec());
        }
    }
    found.sort();
    found.dedup();
    found
}

/// Whether any of the entries names the finding, as `RULE`, `RULE@FILE` or `RULE@FILE:LINE`.
pub fn is_silenced_by(
    context: &DoctorContext,
    finding: &Finding,
    entries: &HashSet<String>,
) -> bool {
    if entries.is_empty() {
        return false;
    }
    let in_file = format!("{}@{}", finding.rule, context.shown(&finding.span.file));
    entries.contains(finding.rule)
        || entries.contains(&in_file)
        || entries.contains(&format!("{in_file}:{}", finding.span.line))
}
