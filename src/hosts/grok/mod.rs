//! Grok.

mod calls;
mod decode;
mod encode;
mod loader;
mod transcript;

pub use loader::unset_variable;

use super::{EventEnvelope, Host, Payload, Protocol, Reply};
use crate::bridge::SessionState;
use crate::claude::{HookEvent, Message, ToolCall};
use crate::json::Object;
use crate::tables::HostTable;
use crate::tables::grok::TABLE;
use anyhow::Result;
use serde_json::Value;
use std::path::Path;

pub struct Grok;

impl Host for Grok {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }
}

impl Protocol for Grok {
    fn envelope(&self, payload: &Payload) -> Result<EventEnvelope> {
        decode::envelope(&payload.0)
    }

    fn decode(
        &self,
        payload: &Payload,
        envelope: &EventEnvelope,
        memory: &mut SessionState,
    ) -> Result<Vec<HookEvent>> {
        decode::moments(&payload.0, envelope, memory)
    }

    fn rewrite(
        &self,
        payload: &Payload,
        _earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object> {
        calls::rewrite(&payload.0, shown, updated)
    }

    fn encode(
        &self,
        payload: &Payload,
        envelope: &EventEnvelope,
        reply: Reply,
        memory: &mut SessionState,
    ) -> Value {
        encode::answer(&payload.0, envelope, reply, memory)
    }

    fn messages(&self, line: &[u8], cwd: &Path) -> Vec<Message> {
        transcript::messages(line, cwd)
    }
}
