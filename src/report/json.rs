//! A run's projects as one JSON document. `docs/commands.md` describes it.

use super::Project;
use super::diff::{self, View};
use crate::migrate::{Edit, Plan, Planned, PlannedRule};
use crate::tables::Reason;
use serde::{Serialize, Serializer};
use serde_json::{Value, json};

#[derive(Serialize)]
pub struct Document<'a> {
    version: u32,
    #[serde(serialize_with = "one_at_a_time")]
    projects: &'a [Project],
}

pub fn document(projects: &[Project]) -> Document<'_> {
    Document {
        version: 1,
        projects,
    }
}

fn one_at_a_time<S: Serializer>(projects: &&[Project], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(projects.iter().map(project))
}

fn project(project: &Project) -> Value {
    let (mut hooks, mut notes, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    let mut rules = Vec::new();
    if let Some(plan) = &project.plan {
        hooks.extend(plan.hooks.iter().map(|planned| hook(plan, planned)));
        rules.extend(plan.rules.iter().map(|planned| rule(plan, planned)));
        notes.extend(&plan.notes);
        notes.extend(plan.failures.iter().map(|(_, reason)| reason));
        changes.extend(plan.changes().map(|edit| change(plan, edit)));
    }
    json!({
        "path": project.path.to_string_lossy(),
        "error": project.error.as_ref().map(|error| &error.message),
        "applied": project.is_applied,
        "hooks": hooks,
        "rules": rules,
        "notes": notes,
        "changes": changes,
    })
}

fn hook(plan: &Plan, planned: &Planned) -> Value {
    json!({
        "event": planned.hook.event_name,
        "matcher": planned.hook.matcher,
        "target": planned.host.id,
        "outcome": planned.outcome,
        "file": plan.shown(&planned.span.file),
        "line": planned.span.line,
        "reasons": planned.reasons.iter().map(Reason::sentence).collect::<Value>(),
        "gaps": planned.reasons.iter().map(|reason| reason.id).collect::<Value>(),
        "script": planned.hook.label,
    })
}

fn rule(plan: &Plan, planned: &PlannedRule) -> Value {
    json!({
        "rule": planned.rule.label,
        "list": planned.rule.list.name(),
        "target": planned.host.id,
        "outcome": planned.outcome,
        "file": plan.shown(&planned.rule.span.file),
        "line": planned.rule.span.line,
        "reasons": planned.reasons.iter().map(Reason::sentence).collect::<Value>(),
        "gaps": planned.reasons.iter().map(|reason| reason.id).collect::<Value>(),
    })
}

fn change(plan: &Plan, edit: &Edit) -> Value {
    json!({
        "file": plan.shown(&edit.path),
        "real_path": edit.real.to_string_lossy(),
        "diff": diff::unified(edit, plan.base(), View::Masked).text,
    })
}
