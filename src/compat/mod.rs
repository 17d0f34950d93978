//! What becomes of a hook on a host. Reports, entries and the bridge are all views of this.

mod agreement;
mod assess;
mod copies;
mod findings;
mod known_effects;
mod local_guards;
mod matched_tools;
mod owners;
mod possible_needs;
mod powershell;
mod rules;
pub mod script_effects;
mod skips;
pub mod source_text;
mod subscriptions;
mod tool_list;

pub use agreement::{AGREED_KEYS, AgreedHook, Agreement, Change, DISABLE_ALL};
pub use assess::Assessment;
pub use copies::{Likeness, OwnHooks, OwnPrograms};
pub use findings::{Finding, Findings, Level, Stage};
pub use known_effects::KnownEffects;
pub use local_guards::LocalGuards;
pub use matched_tools::MatchedTools;
pub use owners::{owner_difference, unloaded_parts};
pub use possible_needs::PossibleNeeds;
pub use rules::RuleAssessment;
pub use skips::{ProjectConfig, Skips};
pub use subscriptions::{ANY_TOOL, Subscription, Subscriptions};
pub use tool_list::ToolList;

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It does what it did.
    Same,
    /// It runs, with a stated difference.
    Differs,
    /// It is not migrated.
    Unsupported,
    /// It never fired in Claude Code either.
    Dead,
    /// The user left it out.
    Skipped,
}

impl Outcome {
    pub const ALL: [Self; 5] = [
        Self::Same,
        Self::Differs,
        Self::Unsupported,
        Self::Dead,
        Self::Skipped,
    ];

    pub fn name(self) -> &'static str {
        ["same", "differs", "unsupported", "dead", "skipped"][self as usize]
    }

    pub fn runs(self) -> bool {
        self <= Self::Differs
    }

    pub fn is_gap(self) -> bool {
        matches!(self, Self::Differs | Self::Unsupported)
    }
}
