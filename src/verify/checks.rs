//! Compares what the bridge and the model saw with what the entries promise.

use super::Entries;
use super::script::Probing;
use crate::bridge::verify_mode::{Trace, reason_of};
use crate::claude::Scope;
use crate::tables::Event;
use serde::Serialize;

/// The events of one turn with a tool call, in their order.
const EVENTS: [Event; 6] = [
    Event::SessionStart,
    Event::UserPromptSubmit,
    Event::PreToolUse,
    Event::PostToolUse,
    Event::Stop,
    Event::SessionEnd,
];
const NO_HARMLESS_CALL: &str = "its entries take no tool that can be called harmlessly";

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Passed,
    Failed,
    NotChecked,
}

#[derive(Serialize)]
pub struct Check {
    /// One of Claude Code's events, or `refusal`, `context` or `tools`.
    pub name: &'static str,
    /// Whose entries. `None` for a check of the whole run.
    pub scope: Option<Scope>,
    pub status: Status,
    pub detail: String,
    /// What to suspect if it failed and the settings show no cause.
    #[serde(skip)]
    pub suspicion: Option<Suspicion>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Suspicion {
    NotStarted,
    StartedTwice,
    CallStopped,
    AnswerIgnored,
    UnknownTool,
}

impl Check {
    fn new(name: &'static str, status: Status, detail: impl Into<String>) -> Self {
        Self {
            name,
            scope: None,
            status,
            detail: detail.into(),
            suspicion: None,
        }
    }

    fn failed(name: &'static str, detail: impl Into<String>, suspicion: Suspicion) -> Self {
        Self {
            suspicion: Some(suspicion),
            ..Self::new(name, Status::Failed, detail)
        }
    }
}

pub fn of_run(all_entries: &[Entries], model: &Probing, traces: &[Trace]) -> Vec<Check> {
    let mut checks = Vec::new();
    for entries in all_entries {
        let first = checks.len();
        for event in EVENTS.into_iter().filter(|event| entries.take(*event, "")) {
            checks.push(arrival(entries, event, model, traces));
        }
        if entries.take(Event::PreToolUse, "") {
            checks.push(refusal(entries.scope, model, traces));
        }
        for check in &mut checks[first..] {
            check.scope = Some(entries.scope);
        }
    }
    checks.push(context(model, traces));
    checks.push(tools(model));
    checks
}

fn arrival(entries: &Entries, event: Event, model: &Probing, traces: &[Trace]) -> Check {
    let name = event.name();
    let mut tools = Vec::new();
    if event.is_about_a_tool() {
        for probe in &model.probes {
            if probe.refuser.is_none() && entries.take(event, &probe.call.name) {
                tools.push((probe.call.name.as_str(), probe.has_run(&model.heard)));
            }
        }
    } else {
        tools.push(("", true));
    }
    if tools.is_empty() {
        return Check::new(name, Status::NotChecked, NO_HARMLESS_CALL);
    }
    // Each stop that another hook blocks brings one more, and on some hosts a prompt too.
    let most = match event {
        Event::Stop | Event::UserPromptSubmit => model.finishes.max(1),
        _ => 1,
    };
    for (tool, has_run) in tools {
        let times = traces
            .iter()
            .filter(|trace| trace.is_arrival(entries.scope, name, tool))
            .count();
        if times == 0 {
            let suspicion = if has_run {
                Suspicion::NotStarted
            } else {
                Suspicion::CallStopped
            };
            return Check::failed(name, "never reached the bridge", suspicion);
        }
        if times > most {
            let detail = format!("reached the bridge {times} times");
            return Check::failed(name, detail, Suspicion::StartedTwice);
        }
    }
    Check::new(name, Status::Passed, "reached the bridge once")
}

fn refusal(scope: Scope, model: &Probing, traces: &[Trace]) -> Check {
    const NAME: &str = "refusal";
    let Some(probe) = model.probes.iter().find(|it| it.refuser == Some(scope)) else {
        return Check::new(NAME, Status::NotChecked, NO_HARMLESS_CALL);
    };
    let tool = &probe.call.name;
    let was_given = traces.contains(&Trace::Refusal(scope));
    match (was_given, probe.has_run(&model.heard)) {
        (true, false) if model.heard.contains(&reason_of(scope)) => {
            let detail = format!("held for {tool}, and the model read the reason");
            Check::new(NAME, Status::Passed, detail)
        }
        (true, false) => {
            let detail = format!("{tool} did not run, but the model never read the reason");
            Check::failed(NAME, detail, Suspicion::AnswerIgnored)
        }
        (true, true) => {
            let detail = format!("{tool} ran although the bridge refused it");
            Check::failed(NAME, detail, Suspicion::AnswerIgnored)
        }
        (false, true) => {
            let detail = format!("{tool} ran, and the bridge was not asked");
            Check::failed(NAME, detail, Suspicion::NotStarted)
        }
        (false, false) => {
            let detail = format!("{tool} was stopped before the bridge was asked");
            Check::failed(NAME, detail, Suspicion::CallStopped)
        }
    }
}

fn context(model: &Probing, traces: &[Trace]) -> Check {
    const NAME: &str = "context";
    // On some hosts, context waits for the result of a call.
    let mut allowed = model.probes.iter().filter(|it| it.refuser.is_none());
    let suspicion = if allowed.all(|probe| probe.has_run(&model.heard)) {
        Suspicion::AnswerIgnored
    } else {
        Suspicion::CallStopped
    };
    let mut was_given = false;
    for trace in traces {
        if let Trace::Context(text) = trace {
            was_given = true;
            if !model.heard.contains(text) {
                let detail = format!("the model never read \"{text}\"");
                return Check::failed(NAME, detail, suspicion);
            }
        }
    }
    if was_given {
        Check::new(NAME, Status::Passed, "reached the model")
    } else {
        Check::new(NAME, Status::NotChecked, "no event could carry any")
    }
}

fn tools(model: &Probing) -> Check {
    const NAME: &str = "tools";
    let offered = model.offered.iter().map(String::as_str);
    let unknown: Vec<_> = offered.filter(|tool| !model.knows(tool)).collect();
    if unknown.is_empty() {
        let detail = format!("all {} on offer are in the tables", model.offered.len());
        return Check::new(NAME, Status::Passed, detail);
    }
    let detail = format!("the tables lack {}", unknown.join(", "));
    Check::failed(NAME, detail, Suspicion::UnknownTool)
}
