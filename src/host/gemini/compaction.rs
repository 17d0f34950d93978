//! Tells real compaction from the `PreCompress` that precedes every model request.

use super::{TABLE, config, transcript};
use crate::bridge::SessionState;
use crate::claude::HookEvent;
use crate::host::EventEnvelope;
use crate::json::Fields;
use crate::places;
use crate::tables::Event;
use serde_json::Value;

pub fn before(envelope: &EventEnvelope, memory: &mut SessionState) -> Option<HookEvent> {
    let latest = transcript::last_usage(&envelope.transcript);
    let compaction = &mut memory.compaction;
    if envelope.subject != "manual" {
        let (id, tokens) = latest.as_ref()?;
        let threshold =
            config::setting(&envelope.project, TABLE.compaction.threshold_setting).as_f64();
        let is_full = f64::from(u32::try_from(*tokens).unwrap_or(u32::MAX))
            >= threshold.unwrap_or(TABLE.compaction.threshold) * TABLE.compaction.window_tokens;
        // A count says nothing more once it has led to a compaction.
        if !is_full || *id == compaction.counted_at {
            return None;
        }
    }
    compaction.counted_at = latest.unwrap_or_default().0;
    compaction.trigger = Some(envelope.subject.clone());
    Some(HookEvent::about(Event::PreCompact, &envelope.subject))
}

pub fn after(messages: &[Value], memory: &mut SessionState) -> Vec<HookEvent> {
    let summary = summary_index(messages).map(|index| messages[index].text("content"));
    let compaction = &mut memory.compaction;
    let is_first_request = !std::mem::replace(&mut compaction.has_seen_request, true);
    let trigger = compaction.trigger.take();
    let Some(summary) = summary else {
        return Vec::new();
    };

    // Two summaries can be equal, and one in the first request may be from before a resume.
    let digest = places::digest(summary);
    let is_changed = digest != compaction.summary;
    let is_shorter = messages.len() <= compaction.message_count;
    compaction.summary = digest;
    compaction.message_count = messages.len();
    let has_compacted = if trigger.is_some() {
        is_changed || is_shorter
    } else {
        is_changed && !is_first_request
    };
    if !has_compacted {
        return Vec::new();
    }
    compaction.context = None;
    HookEvent::after_compaction(trigger.as_deref().unwrap_or("auto"), summary).into()
}

/// The summary comes first, or after the opening context.
fn summary_index(messages: &[Value]) -> Option<usize> {
    messages
        .iter()
        .take(4)
        .position(is_acknowledgement)?
        .checked_sub(1)
}

fn is_acknowledgement(message: &Value) -> bool {
    message["role"] == "model" && message["content"] == TABLE.compaction.acknowledgement
}

/// A change lasts for one request, so the context joins the summary in each. Later messages stay as they are.
pub fn with_context(messages: &[Value], memory: &mut SessionState) -> Option<Value> {
    let index = summary_index(messages)?;
    if memory.compaction.context.is_none() {
        memory.compaction.context = Some(memory.take_context(None, usize::MAX).unwrap_or_default());
    }
    let context = memory
        .compaction
        .context
        .as_ref()
        .filter(|context| !context.is_empty())?;
    let mut opening = messages[..=index].to_vec();
    opening[index].as_object_mut()?.insert(
        "content".into(),
        format!("{}\n\n{context}", messages[index].text("content")).into(),
    );
    Some(serde_json::json!({ "messages": opening }))
}
