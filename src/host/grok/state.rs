//! What the bridge remembers of a session for Grok alone.

use super::sent_context::SentContext;
use serde::{Deserialize, Serialize};

#[derive(Default, Serialize, Deserialize)]
pub struct GrokState {
    pub unshown_messages: Vec<String>,
    pub sent_context: Vec<SentContext>,
}
