//! Grok.

mod calls;
mod config;
mod decode;
mod encode;
mod files;
mod headless;
mod hook_policy;
mod lints;
mod markers;
mod nested_run;
mod raw_hooks;
mod rules;
mod schema;
mod search;
mod sent_context;
mod simulator;
mod state;
mod system_file;
mod table;
mod transcript;

use super::{Answer, EventEnvelope, Incoming, Payload, Protocol, Reply, SessionState};
use crate::claude::permissions::PathRules;
use crate::claude::{HookEvent, Message, ToolCall};
use crate::env::Env;
use crate::json::Object;
use crate::sys::paths::Base;
use anyhow::Result;
use encode::Output;
use std::path::{Path, PathBuf};

pub struct Grok;

impl Protocol for Grok {
    fn envelope(&self, env: &Env, payload: &Payload) -> Result<EventEnvelope> {
        decode::envelope(env, &payload.0)
    }

    fn decode(&self, incoming: Incoming, session: &mut SessionState) -> Result<Vec<HookEvent>> {
        decode::events(incoming, session)
    }

    fn rewrite(
        &self,
        incoming: Incoming,
        _earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object> {
        calls::rewrite(incoming, shown, updated)
    }

    fn encode(&self, incoming: Incoming, reply: Reply, session: &mut SessionState) -> Answer {
        Answer::new(&encode::output(incoming, reply, session))
    }

    fn messages(&self, env: &Env, line: &[u8], cwd: &Path) -> Vec<Message> {
        transcript::messages(line, Base { env, folder: cwd })
    }

    fn narrow_search(
        &self,
        incoming: Incoming,
        call: &ToolCall,
        denied: &PathRules,
        input: &mut Option<Object>,
    ) -> Result<()> {
        search::narrow(incoming, call, denied, input)
    }

    fn attached_files(&self, incoming: Incoming, prompt: &str) -> Vec<PathBuf> {
        rules::attached_files(incoming, prompt)
    }

    fn nested_run(&self) -> Option<&dyn super::NestedRunner> {
        Some(self)
    }

    fn refusal(&self, reason: &str) -> Answer {
        Answer::new(&Output::denial(reason.to_owned()))
    }

    fn go_on(&self, message: Option<&str>) -> Answer {
        Answer::new(&Output::message(message))
    }
}
