//! What the bridge remembers of a session for Gemini CLI alone.

use crate::host::gemini::calls::CallIds;
use crate::host::gemini::paths::ListedFolders;
use serde::{Deserialize, Serialize};

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GeminiState {
    pub call_ids: CallIds,
    pub folders: ListedFolders,
    /// Only the first prompt can carry the context of the session's start.
    pub has_seen_prompt: bool,
    /// The serial number of the last reason for a blocked stop that has had its chance to come back.
    pub last_reason: u64,
}
