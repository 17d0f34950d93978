//! Refusals that a hook printed, and that did not count.

use crate::json::parse_wire;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum LostRefusal {
    /// The output as a whole is not JSON.
    AmongText,
    /// It is JSON, but not what the host reads.
    WrongForm,
}

impl LostRefusal {
    /// For the output of a hook that let the call pass.
    pub fn in_output(stdout: &[u8]) -> Option<Self> {
        let text = String::from_utf8_lossy(stdout);
        let has_refusal = text.split("ecision\"").skip(1).any(|rest| {
            let value = rest.trim_start().trim_start_matches(':').trim_start();
            value.starts_with("\"deny\"") || value.starts_with("\"block\"")
        });
        if !has_refusal {
            return None;
        }
        Some(match parse_wire::<Value>(stdout) {
            Ok(_) => Self::WrongForm,
            Err(_) => Self::AmongText,
        })
    }

    pub fn cause(self) -> &'static str {
        match self {
            Self::AmongText => "text before or after the JSON voided it",
            Self::WrongForm => "its JSON is not in the form that this host reads",
        }
    }
}
