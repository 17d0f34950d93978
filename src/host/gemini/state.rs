//! What the bridge remembers of a session for Gemini CLI alone.

use super::calls::CallIds;
use super::compaction::Compaction;
use super::paths::ListedFolders;
use super::subagents::RunningAgent;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GeminiState {
    pub has_ended: bool,
    pub agents: Vec<RunningAgent>,
    pub compaction: Compaction,
    pub call_ids: CallIds,
    pub folders: ListedFolders,
    /// Only the first prompt can carry the context of the session's start.
    pub has_seen_prompt: bool,
    /// The serial number of the last reason for a blocked stop that has had its chance to come back.
    pub last_reason: u64,
}
