//! The fields of Grok's payloads. A tool's input and result are not here: they stay undecoded.

use crate::json::{LazyObject, Object};
use anyhow::Result;
use serde::de::value::MapDeserializer;
use serde::de::{self, Deserializer, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use std::path::Path;

/// What every event has.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Common<'a> {
    #[serde(rename = "hook_event_name")]
    pub event: &'a str,
    pub session_id: &'a str,
    pub cwd: &'a Path,
    pub workspace_root: &'a Path,
    /// Absent until Grok has written the file.
    pub transcript_path: Option<&'a Path>,
    pub permission_mode: Option<&'a str>,
    pub subagent_type: Option<&'a str>,
    pub subagent_id: Option<&'a str>,
    #[serde(default)]
    pub tool_input_truncated: bool,
}

/// The fields that Grok's own matchers test. Each event has its own.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Subjects<'a> {
    pub tool_name: Option<&'a str>,
    pub notification_type: Option<&'a str>,
    pub source: Option<&'a str>,
    pub reason: Option<&'a str>,
    pub error: Option<&'a str>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct ToolUse<'a> {
    pub tool_name: &'a str,
    pub tool_use_id: Option<&'a str>,
    pub duration_ms: Option<u64>,
    pub error: Option<&'a str>,
    #[serde(default)]
    pub tool_result_truncated: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Submission<'a> {
    pub prompt: &'a str,
    pub prompt_id: Option<&'a str>,
}

#[derive(Deserialize)]
pub struct StopReason<'a> {
    pub reason: &'a str,
}

/// Any end of a turn: `Stop`, `SubagentStop`, `StopFailure` or `StopCancelled`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct TurnEnd<'a> {
    pub last_assistant_message: Option<&'a str>,
    pub error_details: Option<&'a str>,
    pub cancelled_by: Option<&'a str>,
    #[serde(default)]
    pub stop_hook_active: bool,
    #[serde(default)]
    pub background_tasks: Vec<Object>,
    #[serde(default)]
    pub session_crons: Vec<Object>,
}

#[derive(Deserialize)]
pub struct Notification<'a> {
    pub message: Option<&'a str>,
}

/// Decodes the fields that `T` names, and no others.
pub fn read<'a, T: Deserialize<'a>>(payload: &'a LazyObject) -> Result<T> {
    Ok(T::deserialize(NamedFields(payload))?)
}

struct NamedFields<'a>(&'a LazyObject);

impl<'a> Deserializer<'a> for NamedFields<'a> {
    type Error = serde_json::Error;

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _name: &'static str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> serde_json::Result<V::Value> {
        let fields = keys
            .iter()
            .filter_map(|key| Some((*key, self.0.get(*key)?.value())));
        visitor.visit_map(MapDeserializer::new(fields))
    }

    fn deserialize_any<V: Visitor<'a>>(self, _visitor: V) -> serde_json::Result<V::Value> {
        Err(de::Error::custom("a payload is read as a struct"))
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit
        unit_struct newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}
