//! Settings files of any host: reading them with line numbers, and editing them in place.

mod document;
mod edit;
mod lazy;
mod listing;
mod wire;

pub use document::{Document, Flaw, FlawKind, Span, Unreadable, read_bytes};
pub use edit::{Editor, Group};
pub use lazy::{Lazy, LazyObject, decoded_object, lazy_object};
pub use listing::{RawHook, Shape};
pub use wire::{Fields, Object, object, parse_wire, salvage};
