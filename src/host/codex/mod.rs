//! Codex.

mod assess;
mod calls;
mod config;
mod decode;
mod encode;
mod entries;
mod files;
mod headless;
mod importer;
mod inline_hooks;
mod lints;
mod mcp;
mod nested_run;
mod rejection;
mod responses;
mod review;
mod rewrite;
mod rules;
mod schema;
mod shell_patch;
mod simulator;
mod table;
mod transcript;

use super::{Answer, EventEnvelope, Incoming, Payload, Protocol, Reply, SessionState};
use crate::claude::{HookEvent, Message, ToolCall};
use crate::env::Env;
use crate::json::Object;
use anyhow::Result;
use encode::Output;
use std::path::Path;

pub struct Codex;

impl Protocol for Codex {
    fn envelope(&self, env: &Env, payload: &Payload) -> Result<EventEnvelope> {
        decode::envelope(env, &payload.0)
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
        rewrite::input(incoming, earlier, shown, updated)
    }

    fn encode(&self, incoming: Incoming, reply: Reply, session: &mut SessionState) -> Answer {
        Answer::new(&encode::output(incoming, reply, session))
    }

    fn messages(&self, _env: &Env, line: &[u8], _cwd: &Path) -> Vec<Message> {
        transcript::messages(line)
    }

    fn refusal(&self, reason: &str) -> Answer {
        Answer::new(&Output::block(reason.to_owned()))
    }

    fn go_on(&self, message: Option<&str>) -> Answer {
        Answer::new(&Output::message(message))
    }

    fn nested_run(&self) -> Option<&dyn super::NestedRunner> {
        Some(self)
    }

    fn reads_through_shell(&self) -> bool {
        true
    }
}
