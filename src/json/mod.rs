//! JSON that programs send to each other: payloads, answers and transcripts.

mod lazy;
mod wire;

pub use lazy::{Lazy, LazyObject, decoded_object, lazy_object};
pub use wire::{Fields, Object, object, parse_wire, salvage};
