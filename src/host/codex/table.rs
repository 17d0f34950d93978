//! `mappings/codex.toml`, compiled: `TABLE`, `OWN`, and a static for each gap.
#![allow(
    clippy::wildcard_imports,
    clippy::unreadable_literal,
    reason = "the code is generated"
)]

use super::schema::*;
use crate::tables::*;

include!(concat!(env!("OUT_DIR"), "/codex.rs"));
