//! Tells real compaction from the `PreCompress` that precedes every model request.

use super::table::OWN;
use super::{config, transcript};
use crate::claude::HookEvent;
use crate::host::{Incoming, SessionState};
use crate::json::Fields;
use crate::sys;
use crate::tables::Event;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Compaction {
    /// Set between the start of a compaction and the first request after it.
    trigger: Option<String>,
    /// The message whose token count last announced one.
    counted_at: String,
    has_seen_request: bool,
    /// A digest of the current summary.
    summary: String,
    message_count: usize,
    /// What hooks had to add to the current summary.
    context: Option<String>,
}

pub fn before(incoming: Incoming, compaction: &mut Compaction) -> Option<HookEvent> {
    let Incoming { env, envelope, .. } = incoming;
    let latest = transcript::last_usage(&envelope.transcript);
    if envelope.subject != "manual" {
        let (id, tokens) = latest.as_ref()?;
        let threshold = config::setting(env, &envelope.project, OWN.settings.compaction_threshold);
        let threshold = threshold.and_then(|value| value.as_f64());
        let is_full = f64::from(u32::try_from(*tokens).unwrap_or(u32::MAX))
            >= threshold.unwrap_or(OWN.compaction.threshold) * OWN.compaction.window_tokens;
        // A count says nothing more once it has led to a compaction.
        if !is_full || *id == compaction.counted_at {
            return None;
        }
    }
    compaction.counted_at = latest.unwrap_or_default().0;
    compaction.trigger = Some(envelope.subject.clone());
    Some(HookEvent::about(Event::PreCompact, &envelope.subject))
}

pub fn after(messages: &[Value], compaction: &mut Compaction) -> Vec<HookEvent> {
    let summary = summary_index(messages).map(|index| messages[index].text("content"));
    let is_first_request = !std::mem::replace(&mut compaction.has_seen_request, true);
    let trigger = compaction.trigger.take();
    let Some(summary) = summary else {
        return Vec::new();
    };

    // Two summaries can be equal, and one in the first request may be from before a resume.
    let digest = sys::digest(summary);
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
    message["role"] == "model" && message["content"] == OWN.compaction.acknowledgement
}

/// The request's opening messages, with the hooks' context joined to the summary. A change lasts for
/// one request, so each gets it. Later messages stay as they are.
pub fn with_context(
    messages: &[Value],
    compaction: &mut Compaction,
    session: &mut SessionState,
) -> Option<Vec<Value>> {
    let index = summary_index(messages)?;
    let context = compaction
        .context
        .get_or_insert_with(|| session.take_context(None, usize::MAX).unwrap_or_default());
    if context.is_empty() {
        return None;
    }
    let summary = format!("{}\n\n{context}", messages[index].text("content"));
    let mut opening = messages[..=index].to_vec();
    opening[index]
        .as_object_mut()?
        .insert("content".into(), summary.into());
    Some(opening)
}
