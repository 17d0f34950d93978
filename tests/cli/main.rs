//! Tests of the built program, each in a temporary home of its own.
#![cfg(unix)]

mod answers;
mod bad_input;
mod batch;
mod calls;
mod docs;
mod doctor;
mod failing;
mod gemini_calls;
mod grok_calls;
mod layers;
mod log;
mod migrate;
mod plugins;
mod processes;
mod properties;
mod rehearse;
mod sandbox;
mod secrets;
mod stored;
mod terminal;
mod turns;
mod undo;
