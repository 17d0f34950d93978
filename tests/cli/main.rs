//! Tests of the built program, each in a temporary home of its own.
#![allow(
    clippy::needless_pass_by_value,
    reason = "`&json!(…)` at every call would be noise"
)]
#![allow(
    clippy::unused_self,
    reason = "a test reaches everything through its sandbox"
)]

mod answers;
mod bad_input;
mod batch;
mod calls;
mod codex;
mod codex_judges;
mod codex_places;
mod codex_trust;
mod copies;
mod debug_log;
mod docs;
mod doctor;
mod doctor_truth;
mod entries;
mod failing;
mod gemini_calls;
mod grok_calls;
mod growth;
mod host_files;
mod judges;
mod layers;
mod layout;
mod log;
mod markers;
mod migrate;
mod permission_rules;
mod places;
mod plugins;
mod policy;
mod processes;
mod properties;
mod rehearse;
mod reports;
mod sandbox;
mod secrets;
mod sessions;
mod spellings;
mod starts;
mod stored;
mod system;
// rexpect has no pseudo-terminal for Windows.
#[cfg(unix)]
mod terminal;
mod transcript;
mod turns;
mod undo;
mod unmigrated;
mod verify;
mod verify_codex;
#[cfg(windows)]
mod windows;
#[cfg(wine)]
mod wine;
