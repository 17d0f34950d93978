//! Makes Claude Code hooks work, unchanged, in other agent CLIs. `docs/architecture.md` is the map.
//!
//! The library exists for the program and its tests. It promises no stable interface.

// On Windows nothing runs hooks, so what only running them needs goes unused.
#![cfg_attr(windows, allow(dead_code))]

mod bridge;
pub mod claude;
pub mod cli;
mod compat;
mod doctor;
pub mod env;
mod host;
pub mod json;
mod jsonc;
mod limits;
mod migrate;
mod report;
mod simulate;
mod sys;
mod tables;
pub mod verify;
