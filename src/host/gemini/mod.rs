//! Gemini CLI.

mod calls;
mod compaction;
mod config;
mod decode;
mod encode;
mod native;
mod paths;
mod subagents;
mod transcript;

use super::{EventEnvelope, Host, Loader, Payload, Protocol, Reply};
use crate::bridge::SessionState;
use crate::claude::{HookEvent, LoadedHook, Message, Program, ToolCall};
use crate::compat::Assessment;
use crate::json::Object;
use crate::jsonc::Group;
use crate::places::{self, PROGRAM};
use crate::tables::gemini::{HOOKS_OFF, TABLE};
use crate::tables::{HostTable, Reason};
use anyhow::Result;
use serde_json::Value;
use std::path::Path;

pub struct Gemini;

impl Host for Gemini {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }

    fn native_entries(
        &self,
        source: &LoadedHook,
        program: &Program,
        assessment: &mut Assessment,
    ) -> Vec<Group> {
        native::entries(source, program, assessment)
    }

    fn obstacles(&self, project: &Path) -> Vec<Reason> {
        let setup = self.setup(project);
        let all = setup
            .all_off
            .iter()
            .map(|span| (span, "hooksConfig.enabled"));
        let ours = setup
            .disabled
            .iter()
            .filter(|(name, _)| name == PROGRAM)
            .map(|(_, span)| (span, "hooksConfig.disabled"));
        all.chain(ours)
            .map(|(span, key)| {
                HOOKS_OFF.reason(&[("file", &places::shown(&span.file, project)), ("key", key)])
            })
            .collect()
    }
}

impl Protocol for Gemini {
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
        earlier: Option<Object>,
        shown: &ToolCall,
        updated: &Object,
    ) -> Result<Object> {
        calls::rewrite(&payload.0, earlier, shown, updated)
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
