//! Serves one event of a host, in five stages: decode, select, run, combine, encode.
//! Permission rules have their say before the hooks are selected, and after they are combined.

use super::decode::{self, Decoded};
use super::delivery::Delivery;
use super::log::{self, HookEntry};
use super::rules::Judge;
use super::select::{self, Taken};
use super::session::Session;
use super::snapshot::HookSnapshot;
use super::{combine, execute, raw_hooks};
use crate::claude::{HookEvent, Scope};
use crate::host::{Answer, EventEnvelope, Host, Incoming, Reply};
use crate::tables::Event;
use anyhow::Result;
use std::path::Path;

/// What every stage knows of the call.
pub struct Call<'a> {
    pub host: &'static dyn Host,
    pub scope: Scope,
    pub incoming: Incoming<'a>,
    pub session: &'a Session,
    pub snapshot: &'a HookSnapshot,
    /// Another entry that should run a guard or judge a rule has not shown that it does.
    pub stands_in: bool,
}

pub fn serve(host: &'static dyn Host, scope: Scope, incoming: Incoming) -> Result<Answer> {
    serve_with(host, scope, incoming, reply_to)
}

/// Finds the session and its hooks, gets the reply from `reply_to`, and encodes it.
pub(super) fn serve_with(
    host: &'static dyn Host,
    scope: Scope,
    incoming: Incoming,
    reply_to: impl FnOnce(&Call) -> Result<Reply>,
) -> Result<Answer> {
    let Incoming { env, envelope, .. } = incoming;
    let session = Session::join(env, host.table(), scope, envelope);
    let delivery = Delivery::of(envelope, &session);
    if delivery.was_served_by_another_entry() {
        return Ok(host.go_on(None));
    }
    session.take_turn(envelope);
    let snapshot = HookSnapshot::of_session(host, scope, incoming, &session)
        .inspect_err(|_| log::failure(host.table(), scope, envelope, &session))?;
    let call = Call {
        host,
        scope,
        incoming,
        session: &session,
        snapshot: &snapshot,
        stands_in: is_guarded(host, envelope)
            && !snapshot
                .header
                .leaves_to
                .iter()
                .all(|other| session.is_served_by(*other)),
    };

    let reply = reply_to(&call)?;
    let answer = session.update(|state| {
        state.is_serving = !snapshot.header.has_skipped_entry;
        host.encode(incoming, reply, state)
    });
    if snapshot.header.has_several_entries {
        delivery.record();
    }
    Ok(answer)
}

/// Whether a guard or a rule can stop this event. At a session's start each entry holds its state's
/// lock, so two that asked for each other's state there would wait for ever.
fn is_guarded(host: &dyn Host, envelope: &EventEnvelope) -> bool {
    let event = host.table().main_event_in(&envelope.event);
    matches!(event, Some(Event::PreToolUse | Event::UserPromptSubmit))
}

fn reply_to(call: &Call) -> Result<Reply> {
    let (envelope, header) = (call.incoming.envelope, &call.snapshot.header);
    let decoded = decode::decode(call)?;
    let first = decoded.first().map(|it| &it.event);
    let served_after = header.tools_served_after.as_ref();
    let mut reply = Reply {
        lacks_entry_after: served_after.is_some_and(|tools| !tools.matches(&envelope.subject)),
        agent_id: first.and_then(HookEvent::agent_id).map(str::to_owned),
        is_contested: header.contested.contains(&envelope.event),
        messages: call.snapshot.notices.clone(),
        ..Reply::default()
    };
    select::refuse_if_guards_cannot_run(call, &mut reply)?;
    if reply.is_refusal() {
        call.log(&envelope.event, &envelope.subject, Vec::new(), &reply);
        return Ok(reply);
    }

    let mut taken = select::taken_by_host(call)?;
    let had_raw_hooks = raw_hooks::serve(call, first, &mut taken, &mut reply)?;
    if decoded.is_empty() && !had_raw_hooks {
        call.log(&envelope.event, "", Vec::new(), &reply);
    }
    for Decoded {
        mut event,
        early_decision,
    } in decoded
    {
        if reply.is_refusal() {
            break;
        }
        if let Some(decision) = early_decision {
            reply.decision = decision;
            call.log(event.kind.name(), "", Vec::new(), &reply);
        } else {
            serve_event(call, &mut event, taken.clone(), &mut reply)?;
        }
    }
    Ok(reply)
}

fn serve_event(call: &Call, event: &mut HookEvent, taken: Taken, reply: &mut Reply) -> Result<()> {
    let mut judge = Judge::of(call, event);
    if let Some(judge) = &mut judge {
        judge.before_hooks(event, reply)?;
    }
    let (mut entries, mut rewritten) = (Vec::new(), None);
    if !reply.is_refusal() {
        let selected = select::for_event(call, event, taken)?;
        let results = execute::run(call, event, &selected);
        entries = results.entries;
        // A rewrite of a call that is not known whole is dropped.
        if judge.is_some() && event.why_unknown.is_none() {
            rewritten.clone_from(&results.verdict.updated_input);
        }
        combine::add_to_reply(call, event, &selected, results.verdict, results.view, reply);
    }
    if let Some(mut judge) = judge {
        judge.after_hooks(event, rewritten.as_ref(), reply)?;
        entries.extend(judge.entries);
    }
    reply.blocked_by = super::announce::blockers(&entries);
    let tool = event.views.first().map_or("", |view| &view.name);
    call.log(event.kind.name(), tool, entries, reply);
    Ok(())
}

impl Call<'_> {
    /// Where the call runs.
    pub fn cwd_of<'a>(&'a self, event: &'a HookEvent) -> &'a Path {
        event.cwd.as_deref().unwrap_or(&self.incoming.envelope.cwd)
    }

    /// Whether a matcher in the host's own terms takes this call.
    pub fn host_matches(&self, matcher: &str) -> bool {
        let EventEnvelope { event, subject, .. } = self.incoming.envelope;
        self.host.matches(matcher, event, subject)
    }

    pub fn log(&self, event: &str, tool: &str, hooks: Vec<HookEntry>, reply: &Reply) {
        let (host, place) = (self.host.table(), &self.session.place);
        log::Entry::new(host, self.scope, &place.id, event, tool, hooks)
            .decided(reply)
            .append_to(&place.state_folder, &self.snapshot.header.log_name);
    }
}
