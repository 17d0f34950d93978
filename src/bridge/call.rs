//! Serves one event of a host: decode, select, run, combine, encode.

use super::log::{self, HookEntry};
use super::session::{self, Session};
use super::snapshot::{HookSnapshot, Part};
use super::{
    HookResults, Run, SelectedHook, SessionState, background, choose, settle, shell_env, transcript,
};
use crate::claude::{
    self, Decision, Dialect, Hook, HookEvent, Matcher, Program, Surroundings, Verdict,
};
use crate::hosts::{EventEnvelope, Host, Payload, Reply, Role};
use crate::json::{Lazy, Object, decoded_object};
use crate::places::{self, PROGRAM, Scope};
use crate::platform;
use crate::tables::Event;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

/// A hook has the large parts of the host's payload already, in Claude's fields.
const LARGEST_HOST_FIELD: usize = 64 * 1024;

struct Call<'a> {
    host: &'static dyn Host,
    scope: Scope,
    payload: &'a Payload,
    envelope: &'a EventEnvelope,
    session: Session,
    snapshot: HookSnapshot,
    reply: Reply,
}

pub fn serve(
    host: &'static dyn Host,
    scope: Scope,
    payload: Payload,
    envelope: &EventEnvelope,
) -> Result<Value> {
    let mut session = Session::join(host.table(), scope, envelope);
    take_turn(host, envelope, &mut session);
    let snapshot = HookSnapshot::of_run(host, scope, envelope, &session)
        .inspect_err(|_| log::failure(host.table(), scope, envelope))?;
    let reply = Reply {
        is_contested: snapshot.header.contested.contains(&envelope.event),
        ..Reply::default()
    };
    let mut call = Call {
        host,
        scope,
        payload: &payload,
        envelope,
        session,
        snapshot,
        reply,
    };
    if envelope.role == Role::Starts {
        call.reply
            .messages
            .clone_from(&call.snapshot.header.notices);
        session::remove_expired();
    }

    let keeps_calls = call.snapshot.has(Part::Hooks(Event::PermissionRequest));
    let moments = call.session.update(|memory| {
        let moments = host.decode(&payload, envelope, memory)?;
        let prepared = |mut moment| (settle::prepare(&mut moment, memory, keeps_calls), moment);
        anyhow::Ok(moments.into_iter().map(prepared).collect::<Vec<_>>())
    });
    let moments = moments.context("the payload is not understood")?;
    let first = moments.first().map(|(_, moment)| moment);
    call.reply.agent_id = first
        .and_then(|moment| moment.agent.as_ref())
        .map(|agent| agent.id.clone());

    let mut taken = HashSet::new();
    let had_own_hooks = call.run_own_hooks(first, &mut taken)?;
    if moments.is_empty() && !had_own_hooks {
        call.log(&envelope.event, "", Vec::new());
    }
    for (early_decision, mut moment) in moments {
        match early_decision {
            _ if matches!(call.reply.decision, Decision::Block(_)) => break,
            Some(decision) => {
                call.reply.decision = decision;
                call.log(moment.event.name(), "", Vec::new());
            }
            None => call.run_hooks(&mut moment, taken.clone())?,
        }
    }
    let Call {
        mut session, reply, ..
    } = call;
    Ok(session.update(|memory| host.encode(&payload, envelope, reply, memory)))
}

/// Some hosts go on without waiting for a start, so its hooks make the session's other events wait.
fn take_turn(host: &dyn Host, envelope: &EventEnvelope, session: &mut Session) {
    let (table, process) = (host.table(), platform::parent_id());
    let is = |event| table.host_event(event) == Some(&envelope.event);
    if matches!(envelope.role, Role::Starts | Role::Restarts) {
        session.hold();
        session.update(|memory| *memory = SessionState::of_process(process));
    } else if table.starts_without_waiting && (is(Event::SubagentStart) || is(Event::PostCompact)) {
        session.hold();
    } else if table.starts_without_waiting
        && is(Event::UserPromptSubmit)
        && envelope.role == Role::Ordinary
        && !places::is_rehearsal()
    {
        // The first prompt can even overtake the start.
        for _ in (0..50).take_while(|_| !session.update(|memory| memory.process == process)) {
            std::thread::sleep(Duration::from_millis(4));
        }
        session.update(|memory| memory.process = process);
    }
}

impl Call<'_> {
    fn run_hooks(&mut self, moment: &mut HookEvent, mut taken: HashSet<String>) -> Result<()> {
        if moment.event != Event::PreToolUse {
            moment
                .views
                .iter_mut()
                .for_each(|view| shell_env::hide(view, &self.session.folder));
        }
        let subjects: Vec<_> = moment.views.iter().map(|view| view.name.as_str()).collect();
        let subjects = if subjects.is_empty() {
            moment.subject().into_iter().collect()
        } else {
            subjects
        };
        let mut pick = |part| {
            anyhow::Ok(choose(
                self.snapshot.candidates(part, &subjects)?,
                moment,
                &self.snapshot.header.launcher.project,
                &mut taken,
            ))
        };
        pick(Part::Elsewhere(moment.event))?;
        let chosen = pick(Part::Hooks(moment.event))?;
        let tool = moment
            .views
            .first()
            .map(|view| view.name.clone())
            .unwrap_or_default();

        // Compaction may drop what a later hook would want to read.
        if chosen.is_empty() && moment.event == Event::PreCompact && !self.snapshot.is_empty() {
            transcript::refresh(
                self.host,
                &self.envelope.transcript,
                &self.session,
                &self.envelope.cwd,
            );
        }
        let is_guarded = moment.event == Event::PreToolUse
            && chosen.iter().any(|chosen| !chosen.hook.handler.is_async);
        let HookResults {
            mut verdict,
            mut view,
            mut entries,
        } = HookResults::default();
        if let Some(flaw) = is_guarded.then(|| moment.why_unseen()).flatten() {
            verdict.decision = Decision::Block(format!(
                "This call has a guard and cannot be shown to it whole: {flaw}. Make it smaller."
            ));
        } else if !chosen.is_empty() {
            HookResults {
                verdict,
                view,
                entries,
            } = self.execute(moment, &chosen);
        }

        if moment.event == Event::SessionStart {
            shell_env::gather(&self.session.folder);
        }
        self.carry_over(moment, view, &mut verdict);
        self.withhold_unseen(moment, &chosen);
        self.settle(moment, verdict);
        self.log(moment.event.name(), &tool, entries);
        Ok(())
    }

    fn execute(&self, moment: &mut HookEvent, chosen: &[SelectedHook]) -> HookResults {
        let converted =
            |source| transcript::refresh(self.host, source, &self.session, &self.envelope.cwd);
        let own_transcript = converted(&self.envelope.transcript);
        if moment.event == Event::SubagentStop {
            let path = converted(
                moment
                    .agent_transcript
                    .as_deref()
                    .unwrap_or(std::path::Path::new("")),
            );
            moment.set("agent_transcript_path", path.to_string_lossy());
        }
        let original: Object = (self.payload.0.iter())
            .filter(|(_, field)| field.json().len() <= LARGEST_HOST_FIELD && field.is_readable())
            .map(|(key, field)| (key.clone(), field.value().clone()))
            .collect();
        let around = Surroundings {
            session_id: &self.session.id,
            transcript: &own_transcript,
            cwd: &self.envelope.cwd,
            permission_mode: &self.envelope.permission_mode,
            extra: &[(
                PROGRAM,
                &json!({ "host": self.host.table().id, "payload": original }),
            )],
        };
        let mut inputs = BTreeMap::new();
        for SelectedHook { view, .. } in chosen {
            inputs
                .entry(*view)
                .or_insert_with(|| moment.payload(&around, moment.views.get(*view)));
        }
        let runs = chosen.iter().map(|SelectedHook { hook, view }| Run {
            hook,
            input: &inputs[view],
            view: *view,
        });
        self.launch(moment, runs.collect(), Dialect::Claude)
    }

    fn launch(&self, moment: &HookEvent, runs: Vec<Run>, dialect: Dialect) -> HookResults {
        let (detached, awaited): (Vec<_>, Vec<_>) =
            runs.into_iter().partition(|run| run.hook.handler.is_async);
        let detach = |run| {
            background::start(
                run,
                moment,
                self.host.table(),
                self.scope,
                &self.session,
                &self.snapshot.header,
            )
        };
        let started: Vec<_> = detached.into_iter().map(detach).collect();
        let mut heard = self.snapshot.header.launcher.hear(
            &awaited,
            moment.event,
            dialect,
            &self.session.id,
            &self.session.folder,
        );
        heard.entries.extend(started);
        heard
    }

    /// Turns a hook's rewrite of the input or output into the host's form.
    fn carry_over(&mut self, moment: &HookEvent, view: usize, verdict: &mut Verdict) {
        let Some(shown) = moment.views.get(view) else {
            return;
        };
        if let Some(output) = verdict.updated_output.take() {
            let text = claude::output_text(&shown.name, &output);
            let is_changed = moment
                .result
                .as_ref()
                .is_none_or(|result| result.text_for(shown) != text);
            self.reply.output = is_changed.then_some(text).or(self.reply.output.take());
        }
        if moment.event != Event::PreToolUse
            || moment.flaw.is_some()
            || matches!(verdict.decision, Decision::Block(_))
        {
            return;
        }
        let updated = verdict
            .updated_input
            .take()
            .filter(|updated| *updated != decoded_object(&shown.input));
        // The host keeps one entry's rewrite only, and a needless one here would displace the user's.
        let adds_variables = updated.is_some() || !self.snapshot.header.user_entry_sees_shell;
        let with_variables = adds_variables
            .then(|| shell_env::applied(shown, updated.as_ref(), &self.session.folder));
        let Some(updated) = with_variables.flatten().or(updated) else {
            return;
        };
        match self
            .host
            .rewrite(self.payload, self.reply.input.take(), shown, &updated)
        {
            Ok(input) => self.reply.input = Some(input),
            Err(cause) => {
                let host = self.host.table().title;
                verdict.decision = Decision::Block(format!(
                    "A hook rewrote this call in a way that {host} cannot carry out: {cause}."
                ));
            }
        }
    }

    /// Where a hook may redact, the model gets no more of a result than the hook could be shown.
    fn withhold_unseen(&mut self, moment: &HookEvent, chosen: &[SelectedHook]) {
        let project = &self.snapshot.header.launcher.project;
        let may_redact =
            |chosen: &SelectedHook| Program::of_hook(&chosen.hook, project).mentions("ToolOutput");
        if let Some(result) = moment
            .result
            .as_ref()
            .filter(|result| result.is_partial && chosen.iter().any(may_redact))
        {
            let shown = self.reply.output.as_ref().unwrap_or(&result.text);
            self.reply.output = Some(format!(
                "{shown}\n[The rest is left out: it is too long for a hook to check. Ask for less.]"
            ));
        }
    }

    fn settle(&mut self, moment: &HookEvent, verdict: Verdict) {
        if moment.event.facts().gates || !verdict.is_empty() {
            let (can_count, folder) = (self.session.is_lasting(), self.session.folder.clone());
            self.session.update(|memory| {
                settle::settle(moment, verdict, memory, can_count, &folder, &mut self.reply)
            });
        }
    }

    /// Hooks that name the host's own event or tool get the host's own payload, as they did before the marker.
    fn run_own_hooks(
        &mut self,
        first: Option<&HookEvent>,
        taken: &mut HashSet<String>,
    ) -> Result<bool> {
        let (table, EventEnvelope { event, subject, .. }) = (self.host.table(), self.envelope);
        let mut hooks = self.snapshot.hooks(Part::Own(event), |matcher| {
            self.host.matches(matcher, event, subject)
        })?;
        let translated = || {
            first
                .into_iter()
                .flat_map(|moment| &moment.views)
                .filter(|view| view.name != *subject)
        };
        let is_bridged = |hook: &Hook| {
            hook.event().is_some()
                && translated().any(|view| Matcher::parse(&hook.matcher).matches(&view.name))
        };
        hooks.retain(|hook| !is_bridged(hook) && taken.insert(hook.identity.clone()));
        let Some(as_event) = table.first_event_in(event).filter(|_| !hooks.is_empty()) else {
            return Ok(false);
        };

        let moment = HookEvent::new(as_event).by(first.and_then(|moment| moment.agent.clone()));
        let input = serde_json::to_vec(&self.payload.0)?;
        let runs = hooks.iter().map(|hook| Run {
            hook,
            input: &input,
            view: 0,
        });
        let HookResults {
            mut verdict,
            entries,
            ..
        } = self.launch(&moment, runs.collect(), Dialect::Relaxed);
        let is_whole = !self.envelope.is_cut_off && self.payload.0.values().all(Lazy::is_readable);
        if !is_whole && as_event == Event::PreToolUse {
            verdict.decision = Decision::Block(
                "This call is too long or deep for its guard to see whole. Make it smaller.".into(),
            );
        }
        self.reply.input = verdict.updated_input.take();
        if !verdict.is_empty() {
            self.settle(&moment, verdict);
        }
        self.log(event, subject, entries);
        Ok(true)
    }

    fn log(&self, event: &str, tool: &str, hooks: Vec<HookEntry>) {
        let entry = log::Entry::new(
            self.host.table(),
            self.scope,
            &self.session.id,
            event,
            tool,
            hooks,
        );
        entry
            .decided(&self.reply)
            .append_to(&self.snapshot.header.log_name);
    }
}
