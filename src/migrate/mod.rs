//! Plans a migration or its undoing as a list of edits, and applies them. Only `write` changes a file.

mod agreement;
mod companions;
mod copies;
mod discover;
mod edits;
mod entries_file;
mod idle;
mod notes;
mod outcomes;
mod plan;
mod policy;
mod record;
mod rules;
mod target;
mod undo;
mod write;

pub use discover::projects_under;
pub use edits::{Edit, Step};
pub use plan::{Plan, Planned, Request, Source};
pub use rules::PlannedRule;
pub use undo::plan_undo;
pub use write::{Changed, apply};
