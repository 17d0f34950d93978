//! The CLIs that hooks move to. A host is one table in `mappings/` and one folder here.
//!
//! The rest of the program knows a host through three traits: `Config` for its settings files,
//! `Protocol` for its payloads and answers, and `Simulator` for `hookmigrate test`.

mod changes;
mod codex;
mod config;
pub mod entries;
mod gemini;
mod grok;
mod headless;
mod lint;
mod model_wire;
mod nested_run;
mod patch;
mod protocol;
mod search;
mod setup;
pub mod shell;
mod simulator;
mod state;
mod tail;
mod toml_file;
mod tools;
mod wider_entries;

pub use config::{
    Companions, Config, EntriesFormat, Mark, Migration, NativeEntries, Served, Target,
};
pub use headless::{Headless, Installation, SAMPLE_WORD, Stage};
pub use lint::{ClaudeHook, HostContext, Lint, OwnHook};
pub use model_wire::{ModelMove, ModelRequest, ModelResponse, ModelTurn, ModelWire, ToolUse};
pub use nested_run::{NestedRunner, Question, Reading};
pub use protocol::{
    Answer, BlindSpot, EventEnvelope, Incoming, NOBODY_TO_ASK, Payload, Protocol, Reply, Role, Turn,
};
pub use setup::{HostFile, Setup, Trust, name_of};
pub use simulator::Simulator;
pub use state::SessionState;
pub use tools::views;
pub use wider_entries::WiderEntries;

use crate::tables::HostTable;

pub static ALL: &[&dyn Host] = &[&gemini::Gemini, &grok::Grok, &codex::Codex];

pub trait Host: Config + Protocol + Simulator + Sync {}

impl<T: Config + Protocol + Simulator + Sync> Host for T {}

pub fn named(id: &str) -> Option<&'static dyn Host> {
    ALL.iter().copied().find(|host| host.table().id == id)
}

/// Every host's table.
pub fn tables() -> impl Iterator<Item = &'static HostTable> {
    ALL.iter().map(|host| host.table())
}
