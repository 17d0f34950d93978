//! Serves one event of a host: decode, select, run, combine, encode.

use super::log::{self, HookEntry};
use super::select::{SelectedHook, Taken, select};
use super::served::Delivery;
use super::session::Session;
use super::snapshot::{HookSnapshot, Section};
use super::working_folder::CallPlace;
use super::{
    HookResults, Run, SessionState, background, editor, launch, settle, shell_env, transcript,
};
use crate::claude::{
    self, Decision, Dialect, Hook, HookEvent, Matcher, Program, Surroundings, Verdict,
};
use crate::host::{EventEnvelope, Host, Payload, Reply, Role};
use crate::json::{Lazy, Object, decoded_object};
use crate::places::{self, PROGRAM, Scope};
use crate::sys::HostProcess;
use crate::tables::Event;
use anyhow::{Context, Result};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

/// A hook has the large parts of the host's payload already, in Claude's fields.
const LARGEST_HOST_FIELD: usize = 64 * 1024;

struct Call<'a> {
    host: &'static dyn Host,
    scope: Scope,
    payload: &'a Payload,
    envelope: &'a EventEnvelope,
    snapshot: &'a HookSnapshot,
    session: Session,
    reply: Reply,
}

pub fn serve(
    host: &'static dyn Host,
    scope: Scope,
    payload: &Payload,
    envelope: &EventEnvelope,
) -> Result<Value> {
    let mut session = Session::join(host.table(), scope, envelope);
    let entry_name = std::env::var(host.table().variables.hook_name).unwrap_or_default();
    let delivery = host
        .event_id(payload)
        .map(|id| Delivery::new(&id, &entry_name));
    if delivery
        .as_ref()
        .is_some_and(|it| it.was_served_by_another(&session))
    {
        return Ok(json!({}));
    }
    take_turn(host, envelope, &mut session);
    let snapshot = HookSnapshot::of_session(host, scope, envelope, &session)
        .inspect_err(|_| log::failure(host.table(), scope, envelope, &session))?;
    let mut call = Call {
        host,
        scope,
        payload,
        envelope,
        snapshot: &snapshot,
        session,
        reply: Reply {
            is_contested: snapshot.header.contested.contains(&envelope.event),
            messages: snapshot.notices.clone(),
            ..Reply::default()
        },
    };
    call.serve_events()?;

    let Call {
        mut session, reply, ..
    } = call;
    let answer = session.update(|state| host.encode(payload, envelope, reply, state));
    if let Some(delivery) = delivery
        && snapshot.header.has_several_entries
    {
        delivery.record(&session).ok();
    }
    Ok(answer)
}

/// Some hosts go on without waiting for a start, so its hooks make the session's other events wait.
fn take_turn(host: &dyn Host, envelope: &EventEnvelope, session: &mut Session) {
    let table = host.table();
    let event = table.first_event_in(&envelope.event);
    if matches!(envelope.role, Role::Starts | Role::Restarts) {
        let process = host_process_id();
        session.hold();
        session.update(|state| *state = SessionState::of_process(process));
        return;
    }
    if !table.starts_without_waiting {
        return;
    }
    if matches!(event, Some(Event::SubagentStart | Event::PostCompact)) {
        session.hold();
    } else if event == Some(Event::UserPromptSubmit)
        && envelope.role == Role::Ordinary
        && !places::is_rehearsal()
    {
        // The first prompt can even overtake the start.
        let process = host_process_id();
        for _ in 0..50 {
            if session.update(|state| state.process == process) {
                return;
            }
            std::thread::sleep(Duration::from_millis(4));
        }
        session.update(|state| state.process = process);
    }
}

fn host_process_id() -> u32 {
    HostProcess::find().map_or(1, |process| process.id)
}

impl<'a> Call<'a> {
    fn serve_events(&mut self) -> Result<()> {
        let (host, payload, envelope) = (self.host, self.payload, self.envelope);
        let keeps_calls = self.snapshot.has(Section::Hooks(Event::PermissionRequest));
        let events = self.session.update(|state| {
            let mut events = Vec::new();
            for mut event in host.decode(payload, envelope, state)? {
                events.push((settle::prepare(&mut event, state, keeps_calls), event));
            }
            anyhow::Ok(events)
        });
        let events = events.context("the payload is not understood")?;
        let first = events.first().map(|(_, event)| event);
        let agent = first.and_then(|event| event.agent.as_ref());
        self.reply.agent_id = agent.map(|agent| agent.id.clone());

        self.refuse_unguardable()?;
        if matches!(self.reply.decision, Decision::Block(_)) {
            self.log(&envelope.event, &envelope.subject, Vec::new());
            return Ok(());
        }
        let mut taken = self.taken_by_host()?;
        let had_raw_hooks = self.run_raw_hooks(first, &mut taken)?;
        if events.is_empty() && !had_raw_hooks {
            self.log(&envelope.event, "", Vec::new());
        }
        for (early_decision, mut event) in events {
            if matches!(self.reply.decision, Decision::Block(_)) {
                break;
            }
            if let Some(decision) = early_decision {
                self.reply.decision = decision;
                self.log(event.event.name(), "", Vec::new());
            } else {
                self.run_hooks(&mut event, taken.clone())?;
            }
        }
        Ok(())
    }

    /// Refuses what should meet a guard that cannot run.
    fn refuse_unguardable(&mut self) -> Result<()> {
        let table = self.host.table();
        match table.first_event_in(&self.envelope.event) {
            Some(Event::UserPromptSubmit) => {
                editor::check_prompt(table, self.snapshot, &mut self.reply)?;
            }
            Some(Event::PreToolUse) => {
                let mut lost = self.snapshot.header.lost_guards.iter();
                if let Some(lost) = lost.find(|lost| lost.tools.matches(&self.envelope.subject)) {
                    self.reply.decision = Decision::Block(format!(
                        "{PROGRAM} cannot run this call's guard. {}",
                        lost.reason
                    ));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn host_matches(&self, matcher: &str) -> bool {
        let EventEnvelope { event, subject, .. } = self.envelope;
        self.host.matches(matcher, event, subject)
    }

    fn taken_by_host(&self) -> Result<Taken> {
        let section = Section::InHost(&self.envelope.event);
        let mut taken = Taken::default();
        for hook in self.snapshot.hooks(section, |it| self.host_matches(it))? {
            taken.insert(&hook);
        }
        Ok(taken)
    }

    fn select(&self, event: &HookEvent, mut taken: Taken) -> Result<Vec<SelectedHook<'a>>> {
        let mut subjects: Vec<_> = event.views.iter().map(|view| view.name.as_str()).collect();
        if subjects.is_empty() {
            subjects.extend(event.subject());
        }
        let (snapshot, cwd) = (self.snapshot, self.cwd_of(event));
        let launchers = &snapshot.header.launchers;
        let of_user = snapshot.candidates(Section::OfUser(event.event), &subjects)?;
        select(of_user, launchers, event, cwd, &mut taken);
        let hooks = snapshot.candidates(Section::Hooks(event.event), &subjects)?;
        Ok(select(hooks, launchers, event, cwd, &mut taken))
    }

    fn cwd_of<'b>(&'b self, event: &'b HookEvent) -> &'b Path {
        event.cwd.as_deref().unwrap_or(&self.envelope.cwd)
    }

    fn run_hooks(&mut self, event: &mut HookEvent, taken: Taken) -> Result<()> {
        if event.event != Event::PreToolUse {
            for view in &mut event.views {
                shell_env::hide(view, &self.session.folder);
            }
        }
        for server in &self.snapshot.header.plugin_servers {
            server.add_view(&mut event.views);
        }
        let selected = self.select(event, taken)?;

        // Compaction may drop what a later hook would want to read.
        if selected.is_empty() && event.event == Event::PreCompact && !self.snapshot.is_empty() {
            self.convert_transcript(&self.envelope.transcript);
        }
        let is_guarded =
            event.event == Event::PreToolUse && selected.iter().any(|it| it.hook.is_guard());
        let mut results = HookResults::default();
        if is_guarded && let Some(flaw) = event.why_unseen() {
            results.verdict.decision = Decision::Block(flaw);
        } else if !selected.is_empty() {
            results = self.execute(event, &selected);
        }

        if event.event == Event::SessionStart {
            shell_env::gather(&self.session.folder);
        }
        self.carry_over(event, results.view, &mut results.verdict);
        self.withhold_unseen(event, &selected);
        self.settle(event, results.verdict);
        let tool = event.views.first().map_or("", |view| &view.name);
        self.log(event.event.name(), tool, results.entries);
        Ok(())
    }

    fn convert_transcript(&self, source: &Path) -> std::path::PathBuf {
        transcript::refresh(self.host, source, &self.session, &self.envelope.cwd)
    }

    fn execute(&self, event: &mut HookEvent, selected: &[SelectedHook]) -> HookResults {
        let own_transcript = self.convert_transcript(&self.envelope.transcript);
        if event.event == Event::SubagentStop {
            let source = event.agent_transcript.as_deref().unwrap_or(Path::new(""));
            let path = self.convert_transcript(source);
            event.set("agent_transcript_path", path.to_string_lossy());
        }
        let original: Object = (self.payload.0.iter())
            .filter(|(_, field)| field.json().len() <= LARGEST_HOST_FIELD && field.is_readable())
            .map(|(key, field)| (key.clone(), field.value().clone()))
            .collect();
        let original = json!({ "host": self.host.table().id, "payload": original });
        let around = Surroundings {
            session_id: &self.session.id,
            transcript: &own_transcript,
            cwd: &self.envelope.cwd,
            permission_mode: &self.envelope.permission_mode,
            extra: &[(PROGRAM, &original)],
        };
        let mut inputs = BTreeMap::new();
        for SelectedHook { view, .. } in selected {
            inputs
                .entry(*view)
                .or_insert_with(|| event.payload(&around, event.views.get(*view)));
        }
        let place = CallPlace::of(
            &self.session.cwd,
            &self.envelope.cwd,
            self.cwd_of(event),
            &self.host.table().home(),
        );
        let runs = selected.iter().map(|selected| Run {
            hook: &selected.hook,
            launcher: selected.launcher,
            cwd: place.start_folder(&selected.hook, &selected.launcher.project),
            input: &inputs[&selected.view],
            view: selected.view,
        });
        self.launch(event, runs.collect(), Dialect::Claude)
    }

    fn launch(&self, event: &HookEvent, runs: Vec<Run>, dialect: Dialect) -> HookResults {
        let (mut started, mut awaited) = (Vec::new(), Vec::new());
        for run in runs {
            if run.hook.handler.is_async {
                let (table, header) = (self.host.table(), &self.snapshot.header);
                let session = &self.session;
                started.push(background::start(
                    &run, event, table, self.scope, session, header,
                ));
            } else {
                awaited.push(run);
            }
        }
        let (id, folder) = (&self.session.id, &self.session.folder);
        let mut results = launch::run_and_combine(&awaited, event.event, dialect, id, folder);
        results.entries.extend(started);
        results
    }

    /// Turns a hook's rewrite of the input or output into the host's form.
    fn carry_over(&mut self, event: &HookEvent, view: usize, verdict: &mut Verdict) {
        let Some(shown) = event.views.get(view) else {
            return;
        };
        if let Some(output) = verdict.updated_output.take() {
            let text = claude::output_text(&shown.name, &output);
            let result = event.result.as_ref();
            if result.is_none_or(|result| result.text_for(shown) != text) {
                self.reply.output = Some(text);
            }
        }
        if event.event != Event::PreToolUse
            || event.flaw.is_some()
            || matches!(verdict.decision, Decision::Block(_))
        {
            return;
        }
        let mut updated = verdict.updated_input.take();
        updated.take_if(|updated| *updated == decoded_object(&shown.input));
        // The host keeps one entry's rewrite only, and a needless one would displace the user's.
        if updated.is_some() || !self.snapshot.header.user_entry_sees_shell {
            updated = shell_env::applied(shown, updated.as_ref(), &self.session.folder).or(updated);
        }
        let Some(updated) = updated else { return };
        let earlier = self.reply.input.take();
        match self.host.rewrite(self.payload, earlier, shown, &updated) {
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
    fn withhold_unseen(&mut self, event: &HookEvent, selected: &[SelectedHook]) {
        if let Some(result) = &event.result
            && result.is_partial
            && selected.iter().any(may_redact)
        {
            let shown = self.reply.output.as_ref().unwrap_or(&result.text);
            self.reply.output = Some(format!(
                "{shown}\n[The rest is left out: it is too long for a hook to check. Ask for less.]"
            ));
        }
    }

    fn settle(&mut self, event: &HookEvent, verdict: Verdict) {
        if event.event.facts().gates || !verdict.is_empty() {
            let (can_count, folder) = (self.session.is_lasting(), self.session.folder.clone());
            self.session.update(|state| {
                settle::settle(event, verdict, state, can_count, &folder, &mut self.reply);
            });
        }
    }

    /// Hooks that name the host's own event or tool get its own payload, as before the marker.
    fn run_raw_hooks(&mut self, first: Option<&HookEvent>, taken: &mut Taken) -> Result<bool> {
        let EventEnvelope { event, subject, .. } = self.envelope;
        let section = Section::Raw(event);
        let mut hooks = self.snapshot.hooks(section, |it| self.host_matches(it))?;
        hooks.retain(|it| !runs_translated(&it.hook, first, subject) && taken.insert(it));
        let Some(as_event) = self.host.table().first_event_in(event) else {
            return Ok(false);
        };
        if hooks.is_empty() {
            return Ok(false);
        }

        let hook_event = HookEvent::new(as_event).by(first.and_then(|it| it.agent.clone()));
        let input = serde_json::to_vec(&self.payload.0)?;
        let runs = hooks.iter().map(|it| {
            let launcher = &self.snapshot.header.launchers[it.launcher];
            Run {
                hook: &it.hook,
                launcher,
                cwd: launcher.project.clone(),
                input: &input,
                view: 0,
            }
        });
        let mut results = self.launch(&hook_event, runs.collect(), Dialect::Relaxed);
        let is_whole = !self.envelope.is_cut_off && self.payload.0.values().all(Lazy::is_readable);
        if !is_whole && as_event == Event::PreToolUse {
            results.verdict.decision = Decision::Block(
                "This call is too long or deep for its guard to see whole. Make it smaller.".into(),
            );
        }
        self.reply.input = results.verdict.updated_input.take();
        if !results.verdict.is_empty() {
            self.settle(&hook_event, results.verdict);
        }
        self.log(event, subject, results.entries);
        Ok(true)
    }

    fn log(&self, event: &str, tool: &str, hooks: Vec<HookEntry>) {
        let table = self.host.table();
        log::Entry::new(table, self.scope, &self.session.id, event, tool, hooks)
            .decided(&self.reply)
            .append_to(&self.session.state_folder, &self.snapshot.header.log_name);
    }
}

fn may_redact(selected: &SelectedHook) -> bool {
    Program::of_hook(&selected.hook, &selected.launcher.project).mentions("ToolOutput")
}

/// Whether the hook also matches the call under a Claude name, and so gets Claude's payload.
fn runs_translated(hook: &Hook, event: Option<&HookEvent>, host_tool: &str) -> bool {
    let matcher = Matcher::parse(&hook.matcher);
    let mut views = event.into_iter().flat_map(|event| &event.views);
    hook.event().is_some() && views.any(|it| it.name != host_tool && matcher.matches(&it.name))
}
