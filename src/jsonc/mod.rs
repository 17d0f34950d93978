//! Settings files of any host: reading them with line numbers, and editing them in place.

mod document;
mod edit;
mod items;
mod listing;

pub use document::{Document, FlawKind, Rejection, Span, Unreadable, read_bytes};
pub use edit::{Editor, Group};
pub use listing::{RawHook, Shape};
