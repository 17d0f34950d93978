//! `mappings/grok.toml`, compiled: `TABLE`, `OWN`, and a static for each gap.
#![allow(
    clippy::wildcard_imports,
    clippy::unreadable_literal,
    reason = "the code is generated"
)]

use super::schema::*;
use crate::tables::*;

include!(concat!(env!("OUT_DIR"), "/grok.rs"));

/// The `own` keys of each row of a tool.
pub fn own_rows(tool: &str) -> impl Iterator<Item = &'static OwnTool> {
    let rows = TABLE.tools.iter().zip(OWN_TOOLS);
    rows.filter(move |(row, _)| row.host == tool)
        .map(|(_, own)| own)
}
