//! JSON that programs send to each other: payloads, answers and transcripts.

mod lazy;
mod typed;
mod wire;

pub use lazy::{Lazy, LazyObject, decoded_object, lazy_object};
pub use typed::read_fields;
pub use wire::{Fields, Object, ascii_only, object, parse_wire, salvage};
