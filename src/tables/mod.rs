//! The facts in `mappings/`, as static data.

mod lookups;
mod reason;
mod schema;

pub use lookups::{backward, forward};
pub use reason::{Reason, fill};
pub use schema::*;

#[allow(clippy::needless_update)]
mod compiled {
    use super::*;
    include!(concat!(env!("OUT_DIR"), "/tables.rs"));

    impl Event {
        pub fn name(self) -> Text {
            EVENT_NAMES[self as usize]
        }
    }
}
pub use compiled::*;

pub static CLAUDE: &ClaudeTable = &claude::TABLE;
