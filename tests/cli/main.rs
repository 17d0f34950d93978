//! Tests of the built program, each in a temporary home of its own.
#![cfg(unix)]

mod answers;
mod bad_input;
mod batch;
mod calls;
mod docs;
mod doctor;
mod failing;
mod layers;
mod log;
mod migrate;
mod properties;
mod rehearse;
mod sandbox;
mod stored;
mod terminal;
mod turns;
mod undo;
