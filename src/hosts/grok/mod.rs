//! Grok.

mod calls;
mod decode;
mod encode;
mod loader;
mod transcript;

pub use loader::unset_variable;

use super::{Arrival, Host, Payload, Protocol, Reply};
use crate::bridge::Memory;
use crate::claude::{Message, Moment, ToolCall};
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
    fn arrival(&self, payload: &Payload) -> Result<Arrival> {
        decode::arrival(&payload.0)
    }

    fn decode(
        &self,
        payload: &Payload,
        arrival: &Arrival,
        memory: &mut Memory,
    ) -> Result<Vec<Moment>> {
        decode::moments(&payload.0, arrival, memory)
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
        arrival: &Arrival,
        reply: Reply,
        memory: &mut Memory,
    ) -> Value {
        encode::answer(&payload.0, arrival, reply, memory)
    }

    fn messages(&self, line: &[u8], cwd: &Path) -> Vec<Message> {
        transcript::messages(line, cwd)
    }
}
