//! A run's projects as one JSON document. `docs/commands.md` describes it.

use super::{Project, diff};
use crate::migrate::{Edit, Plan, Planned};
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
    let plans = || project.plan.iter();
    json!({
        "path": project.path.to_string_lossy(),
        "error": project.error.as_ref().map(|error| &error.message),
        "applied": project.is_applied,
        "hooks": Value::from_iter(plans().flat_map(|plan| plan.hooks.iter().map(move |planned| hook(plan, planned)))),
        "notes": Value::from_iter(plans().flat_map(|plan| &plan.notes).map(|note| json!(note))),
        "changes": Value::from_iter(plans().flat_map(|plan| plan.changes().map(move |edit| change(plan, edit)))),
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
        "reasons": Value::from_iter(planned.reasons.iter().map(sentence)),
        "gaps": Value::from_iter(planned.reasons.iter().map(|reason| reason.id)),
        "script": planned.hook.label,
    })
}

fn change(plan: &Plan, edit: &Edit) -> Value {
    json!({ "file": plan.shown(&edit.path), "real_path": edit.real.to_string_lossy(), "diff": diff::unified(edit, &plan.project) })
}

pub fn sentence(reason: &Reason) -> String {
    format!("{} {}", reason.why, reason.fix)
        .trim_end()
        .to_owned()
}
