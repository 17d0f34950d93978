//! What the bridge remembers of a session for Grok alone.

use super::sent_context::SentContext;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GrokState {
    pub unshown_messages: Vec<String>,
    /// A wait for a call to reach the history was in vain, so none waits until the history moves.
    pub history_is_stuck: bool,
    pub sent_context: Vec<SentContext>,
}
