//! Gemini CLI.

mod calls;
mod compaction;
mod config;
mod decode;
mod editor;
mod encode;
mod headless;
mod importer;
mod lints;
mod native;
mod nested_run;
mod notes;
mod paths;
mod rules;
mod schema;
mod simulator;
mod state;
mod subagents;
mod table;
mod transcript;

use super::{Answer, BlindSpot, EventEnvelope, Incoming, Payload, Protocol, Reply, SessionState};
use crate::claude::permissions::PathRules;
use crate::claude::{HookEvent, Message, ToolCall, ToolResult};
use crate::env::Env;
use crate::json::Object;
use anyhow::Result;
use encode::Output;
use std::path::{Path, PathBuf};

pub struct Gemini;

impl Protocol for Gemini {
    fn envelope(&self, _env: &Env, payload: &Payload) -> Result<EventEnvelope> {
        decode::envelope(&payload.0)
    }

    fn decode(&self, incoming: Incoming, session: &mut SessionState) -> Result<Vec<HookEvent>> {
        decode::events(incoming, session)
    }

    fn rewrite(
        &self,
        incoming: Incoming,
        earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object> {
        calls::rewrite(incoming.payload, earlier, shown, updated)
    }

    fn encode(&self, incoming: Incoming, reply: Reply, session: &mut SessionState) -> Answer {
        Answer::new(&encode::output(incoming, reply, session))
    }

    fn messages(&self, env: &Env, line: &[u8], cwd: &Path) -> Vec<Message> {
        transcript::messages(env, line, cwd)
    }

    /// The search runs as it is, and its result is filtered.
    fn narrow_search(
        &self,
        _incoming: Incoming,
        _call: &ToolCall,
        _denied: &PathRules,
        _input: &mut Option<Object>,
    ) -> Result<()> {
        Ok(())
    }

    fn filter_search(
        &self,
        incoming: Incoming,
        call: &ToolCall,
        result: &ToolResult,
        denied: &PathRules,
    ) -> Option<ToolResult> {
        rules::filter_search(incoming, call, result, denied)
    }

    fn attached_files(&self, incoming: Incoming, prompt: &str) -> Vec<PathBuf> {
        rules::attached_files(incoming, prompt)
    }

    fn nested_run(&self) -> Option<&dyn super::NestedRunner> {
        Some(self)
    }

    fn refusal(&self, reason: &str) -> Answer {
        Answer::new(&Output::shown_denial(reason))
    }

    fn go_on(&self, message: Option<&str>) -> Answer {
        Answer::new(&Output::message(message))
    }

    fn warns_of_new_hooks(&self) -> bool {
        true
    }

    fn blind_spot(&self, env: &Env) -> Option<BlindSpot> {
        editor::blind_spot(env)
    }
}
