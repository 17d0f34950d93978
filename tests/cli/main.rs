//! Tests of the built program, each in a temporary home of its own.
#![cfg(unix)]

mod answers;
mod bad_input;
mod batch;
mod calls;
mod copies;
mod docs;
mod doctor;
mod entries;
mod failing;
mod gemini_calls;
mod grok_calls;
mod layers;
mod log;
mod markers;
mod migrate;
mod places;
mod plugins;
mod processes;
mod properties;
mod rehearse;
mod sandbox;
mod secrets;
mod sessions;
mod stored;
mod terminal;
mod transcript;
mod turns;
mod undo;
