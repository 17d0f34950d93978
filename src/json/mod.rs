//! JSON that programs send to each other: payloads, answers and transcripts.

mod lazy;
mod typed;
mod verbatim;
mod wire;

pub use lazy::{Lazy, LazyObject, decoded_object, lazy_object, parse_object};
pub use typed::read_fields;
pub use verbatim::{Verbatim, write_line};
pub use wire::{Fields, Object, ascii_only, object, parse_wire, salvage};
