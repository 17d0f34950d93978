//! Grok.

mod calls;
mod config;
mod decode;
mod encode;
mod files;
mod markers;
mod transcript;

pub use config::unset_variable;
pub use files::{project_entries, repository_root};

use super::{EventEnvelope, Host, Payload, Protocol, Reply, Served};
use crate::bridge::SessionState;
use crate::claude::{HookEvent, Message, Settings, ToolCall};
use crate::json::{Fields, Object};
use crate::jsonc::Span;
use crate::places::Scope;
use crate::tables::grok::TABLE;
use crate::tables::{HostTable, Reason};
use anyhow::Result;
use serde_json::Value;
use std::path::{Path, PathBuf};

pub struct Grok;

impl Host for Grok {
    fn table(&self) -> &'static HostTable {
        &TABLE
    }

    fn served(&self, project: &Path, cwd: &Path, settings: &Settings, scope: Scope) -> Served {
        markers::served(project, cwd, settings, scope)
    }

    fn event_id(&self, payload: &Payload) -> Option<String> {
        let keys = ["hook_event_name", "sessionId", "toolUseId", "timestamp"];
        Some(keys.map(|key| payload.0.text(key)).join(" "))
    }

    fn spare_entries(&self, project: &Path, scope: Scope) -> Option<PathBuf> {
        let is_package = files::repository_root(project).is_some_and(|root| root != project);
        if scope == Scope::Project && is_package {
            return None;
        }
        Some(files::spare_entries(project, scope))
    }

    fn lone_markers(&self, project: &Path, scope: Scope) -> Vec<(Span, Reason)> {
        markers::alone(project, scope)
    }

    fn lone_marker_in_git(&self, project: &Path) -> Option<(Span, Reason)> {
        markers::staged_alone(project)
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
