//! Views of plans, findings and logs: for a terminal, as a patch, as JSON and as SARIF.

pub mod batch;
pub mod diff;
mod excerpt;
pub mod findings;
pub mod json;
pub mod log;
mod mask;
pub mod patch;
pub mod plan;
pub mod rules;
pub mod sarif;
pub mod simulation;
pub mod support;
pub mod text;
pub mod verification;

use crate::jsonc::Span;
use crate::migrate::Plan;
use std::path::PathBuf;

/// One project of a run.
pub struct Project {
    pub path: PathBuf,
    pub plan: Option<Plan>,
    pub error: Option<Failure>,
    pub is_applied: bool,
}

pub struct Failure {
    pub message: String,
    pub span: Option<Span>,
}

impl Project {
    pub fn has_changes(&self) -> bool {
        self.plan
            .as_ref()
            .is_some_and(|plan| plan.changes().next().is_some())
    }
}
