//! Stage 4: works the hooks' combined verdict into the reply and the session's state.

use super::select::SelectedHook;
use super::serve::Call;
use super::shell_env;
use crate::claude::{self, Decision, HookEvent, Program, ToolCall, Verdict};
use crate::env::PROGRAM;
use crate::host::{Reply, SessionState};
use crate::json::decoded_object;
use crate::sys::{self, OrLog, digest};
use crate::tables::{CLAUDE, Event};
use std::path::Path;

/// `view` is the view of the tool call that any rewrite is of.
pub(super) fn add_to_reply(
    call: &Call,
    event: &HookEvent,
    selected: &[SelectedHook],
    mut verdict: Verdict,
    view: usize,
    reply: &mut Reply,
) {
    if let Some(shown) = event.views.get(view) {
        replace_output(event, shown, &mut verdict, reply);
        let may_run = !matches!(verdict.decision, Decision::Block(_));
        if event.kind == Event::PreToolUse && event.why_unknown.is_none() && may_run {
            rewrite_input(call, shown, &mut verdict, reply);
        }
    }
    withhold_unseen(call, event, selected, reply);
    if event.kind.facts().gates || !verdict.is_empty() {
        apply(call, event, verdict, reply);
    }
}

fn replace_output(event: &HookEvent, shown: &ToolCall, verdict: &mut Verdict, reply: &mut Reply) {
    let Some(output) = verdict.updated_output.take() else {
        return;
    };
    let text = claude::output_text(&shown.name, &output);
    let result = event.result.as_ref();
    if result.is_none_or(|result| result.text_for(shown) != text) {
        reply.output = Some(text);
    }
}

fn rewrite_input(call: &Call, shown: &ToolCall, verdict: &mut Verdict, reply: &mut Reply) {
    let mut updated = verdict.updated_input.take();
    updated.take_if(|updated| *updated == decoded_object(&shown.input));
    // The host keeps one entry's rewrite only, and a needless one would displace the user's.
    if updated.is_some() || !call.snapshot.header.user_entry_sees_shell {
        let folder = &call.session.place.folder;
        updated = shell_env::applied(shown, updated.as_ref(), folder).or(updated);
    }
    let Some(updated) = updated else { return };
    let earlier = reply.input.take();
    match call.host.rewrite(call.incoming, earlier, shown, &updated) {
        Ok(input) => reply.input = Some(input),
        Err(cause) => {
            let host = call.host.table().title;
            verdict.decision = Decision::Block(format!(
                "A hook rewrote this call in a way that {host} cannot carry out: {cause}."
            ));
        }
    }
}

/// Where a hook may redact, the model gets no more of a result than the hook could be shown.
fn withhold_unseen(call: &Call, event: &HookEvent, selected: &[SelectedHook], reply: &mut Reply) {
    let Some(result) = event.result.as_ref().filter(|result| result.is_partial) else {
        return;
    };
    let may_redact = selected.iter().any(|it| {
        Program::of_hook(call.incoming.env, &it.hook, &it.launcher.project).mentions("ToolOutput")
    });
    if may_redact {
        let shown = reply.output.as_ref().unwrap_or(&result.text);
        reply.output = Some(format!(
            "{shown}\n[The rest is left out: it is too long for a hook to check. Ask for less.]"
        ));
    }
}

/// Gives the decision and the context the meaning that they have on this kind of event.
pub(super) fn apply(call: &Call, event: &HookEvent, mut verdict: Verdict, reply: &mut Reply) {
    let (facts, folder) = (event.kind.facts(), &call.session.place.folder);
    let is_remembered = call.session.is_lasting();
    reply.messages.append(&mut verdict.messages);
    call.session.update(|state| {
        match decide(event, &mut verdict, state, is_remembered) {
            Decision::Block(reason) if facts.blocks => {
                reply.decision = Decision::Block(shortened(reason, folder));
            }
            Decision::Block(reason) if facts.complains => {
                let complaint = format!("A {} hook objects:\n{reason}", event.kind.name());
                verdict.context.insert(0, complaint);
            }
            Decision::Block(reason) => reply.messages.push(shortened(reason, folder)),
            Decision::Ask(reason) if event.kind == Event::PreToolUse => {
                reply.decision = Decision::Ask(shortened(reason, folder));
            }
            _ => {}
        }
        if event.kind == Event::UserPromptSubmit && reply.is_refusal() {
            return;
        }
        let has_context = event.kind == Event::PreToolUse && !verdict.context.is_empty();
        if has_context && reply.lacks_entry_after && !reply.is_refusal() {
            reply.messages.push(format!(
                "{PROGRAM}: a hook gave context, which needs an entry after this tool. Run \
                 `{PROGRAM} --to {}{}`, then restart.",
                call.host.table().id,
                call.scope.flag(),
            ));
        }
        let is_due = event.kind != Event::PreCompact;
        for context in verdict.context {
            state.add_context(event.agent_id(), shortened(context, folder), is_due);
        }
    });
}

/// The decision, once a halt and the rules for a blocked stop are taken into account.
fn decide(
    event: &HookEvent,
    verdict: &mut Verdict,
    state: &mut SessionState,
    is_remembered: bool,
) -> Decision {
    let (facts, stop) = (event.kind.facts(), state.stop_state(event.agent_id()));
    if facts.gates {
        if event.is_past {
            verdict.decision = Decision::Pass;
            verdict.context.clear();
        }
        return stop.decide(verdict, is_remembered);
    }
    if let Some(reason) = verdict.halt.take() {
        if event.kind == Event::UserPromptSubmit {
            return Decision::Block(reason);
        }
        if facts.complains || event.kind == Event::PreToolUse {
            stop.halt(reason);
        }
    }
    std::mem::take(&mut verdict.decision)
}

/// Like Claude Code, gives the model the start of a very long text, and a file with all of it.
pub(super) fn shortened(text: String, session_folder: &Path) -> String {
    if text.chars().nth(CLAUDE.max_context_chars).is_none() {
        return text;
    }
    let file = session_folder.join(format!("output-{}.txt", digest(&text)));
    let whereabouts = match sys::write_private(&file, text.as_bytes()).or_log("keep a long output")
    {
        Some(()) => format!(" All of it is in {}.", file.display()),
        None => String::new(),
    };
    let start: String = text
        .chars()
        .take(CLAUDE.max_context_chars * 4 / 5)
        .collect();
    format!("{start}\n[The hook's output is too long to show.{whereabouts}]")
}
