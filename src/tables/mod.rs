//! The facts in `mappings/`, as static data. A host's table is compiled into that host's folder.

mod lookups;
mod reason;
mod schema;

pub use lookups::{backward, forward};
pub use reason::{Reason, fill, short_list};
pub use schema::*;

include!(concat!(env!("OUT_DIR"), "/event.rs"));

/// Claude Code's table, and a static for each of its gaps.
pub mod claude {
    #![allow(clippy::wildcard_imports, reason = "the code is generated")]
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/claude.rs"));
}

pub static CLAUDE: &ClaudeTable = &claude::TABLE;

impl Event {
    pub fn name(self) -> Text {
        EVENT_NAMES[self as usize]
    }
}
