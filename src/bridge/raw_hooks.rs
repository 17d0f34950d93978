//! Hooks that were written for the host's own payload. They skip the translation both ways.

use super::launch::Run;
use super::select::Taken;
use super::serve::Call;
use super::snapshot::Section;
use super::{combine, execute};
use crate::claude::{Decision, Dialect, Hook, HookEvent, Matcher};
use crate::host::Reply;
use crate::json::Lazy;
use crate::tables::Event;
use anyhow::Result;

/// False if there are none. `translated` is the first Claude event that the payload amounts to.
pub(super) fn serve(
    call: &Call,
    translated: Option<&HookEvent>,
    taken: &mut Taken,
    reply: &mut Reply,
) -> Result<bool> {
    let (payload, envelope) = (call.incoming.payload, call.incoming.envelope);
    let section = Section::Raw(&envelope.event);
    let mut hooks = call.snapshot.hooks(section, |it| call.host_matches(it))?;
    hooks
        .retain(|it| !runs_translated(&it.hook, translated, &envelope.subject) && taken.insert(it));
    let kind = call.host.table().main_event_in(&envelope.event);
    let (Some(kind), false) = (kind, hooks.is_empty()) else {
        return Ok(false);
    };

    let event = HookEvent::new(kind).by(translated.and_then(|it| it.agent.clone()));
    let input = serde_json::to_vec(payload)?;
    let mut runs = Vec::new();
    for hook in &hooks {
        let launcher = &call.snapshot.header.launchers[hook.launcher];
        runs.push(Run {
            hook: &hook.hook,
            launcher,
            cwd: launcher.project.clone(),
            input: &input,
            view: 0,
        });
    }
    let mut results = execute::launch(call, &event, runs, Dialect::Relaxed);
    let is_whole = !envelope.is_cut_off && payload.values().all(Lazy::is_readable);
    if !is_whole && kind == Event::PreToolUse {
        results.verdict.decision = Decision::Block(
            "This call is too long or deep for its guard to see whole. Make it smaller.".into(),
        );
    }
    reply.input = results.verdict.updated_input.take();
    if !results.verdict.is_empty() {
        combine::apply(call, &event, results.verdict, reply);
    }
    call.log(&envelope.event, &envelope.subject, results.entries, reply);
    Ok(true)
}

/// Whether the hook also matches the call under a Claude name, and so gets Claude's payload.
fn runs_translated(hook: &Hook, event: Option<&HookEvent>, host_tool: &str) -> bool {
    let matcher = Matcher::parse(&hook.matcher);
    let mut views = event.into_iter().flat_map(|event| &event.views);
    hook.event().is_some() && views.any(|it| it.name != host_tool && matcher.matches(&it.name))
}
