//! Claude Code's rules for an agent that wants to stop, and for hooks that hold it back or halt it.

use super::{Decision, Verdict};
use crate::tables::CLAUDE;
use serde::{Deserialize, Serialize};

/// One agent's state in the current turn.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct StopState {
    /// A stop was blocked in this turn. Hooks see this as `stop_hook_active`.
    is_active: bool,
    blocks_in_a_row: u64,
    /// The last stop was held only to deliver context, which is no block.
    was_held: bool,
    /// Why the agent must end its turn at the next event that can end it.
    halt: Option<String>,
}

impl StopState {
    /// The host says that a hook sent the agent back, be it ours or another.
    pub fn note_retry(&mut self) {
        self.is_active = true;
    }

    /// A tool call starts the count of blocked stops anew.
    pub fn note_work(&mut self) {
        self.blocks_in_a_row = 0;
    }

    pub fn note_held_for_context(&mut self) {
        self.was_held = true;
    }

    /// Returns `stop_hook_active` for the hooks of this stop.
    pub fn begin_stop(&mut self) -> bool {
        if self.was_held {
            self.was_held = false;
            self.is_active = self.blocks_in_a_row > 0;
        }
        self.is_active
    }

    /// Whether the stop is blocked, and why. It takes the verdict's context, which also blocks.
    ///
    /// `is_remembered` is false when this state will not outlast the call. Blocks cannot be counted
    /// then, so only the first one holds.
    pub fn decide(&mut self, verdict: &mut Verdict, is_remembered: bool) -> Decision {
        let mut reasons = std::mem::take(&mut verdict.context);
        if let Decision::Block(reason) = std::mem::take(&mut verdict.decision) {
            reasons.insert(0, reason);
        }
        let may_block = verdict.halt.is_none()
            && self.blocks_in_a_row < CLAUDE.max_stop_blocks
            && (is_remembered || !self.is_active);
        if reasons.is_empty() || !may_block {
            // The host must still hear of a halt, since it outranks the other scope's block too.
            *self = Self {
                halt: verdict.halt.take(),
                ..Self::default()
            };
            return Decision::Pass;
        }
        self.is_active = true;
        self.blocks_in_a_row += 1;
        Decision::Block(reasons.join("\n"))
    }

    pub fn halt(&mut self, reason: String) {
        self.halt = Some(reason);
    }

    pub fn halt_reason(&self) -> Option<&str> {
        self.halt.as_deref()
    }

    pub fn take_halt(&mut self) -> Option<String> {
        self.halt.take()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn block(state: &mut StopState, is_remembered: bool) -> bool {
        let mut verdict = Verdict {
            decision: Decision::Block("more".into()),
            ..Verdict::default()
        };
        state.begin_stop();
        state.decide(&mut verdict, is_remembered) != Decision::Pass
    }

    #[test]
    fn the_ninth_block_in_a_row_lets_the_stop_through() {
        let mut state = StopState::default();
        assert!((0..8).all(|_| block(&mut state, true)));
        assert!(!block(&mut state, true));
        assert_eq!(state, StopState::default());
    }

    #[test]
    fn work_resets_the_count_and_not_the_flag() {
        let mut state = StopState::default();
        for _ in 0..20 {
            assert!(block(&mut state, true));
            state.note_work();
            assert!(state.begin_stop());
        }
    }

    #[test]
    fn a_stop_that_was_held_for_context_is_no_retry() {
        let mut state = StopState::default();
        state.note_held_for_context();
        state.note_retry();
        assert!(!state.begin_stop());
    }

    #[test]
    fn without_a_count_only_the_first_block_holds() {
        assert!(block(&mut StopState::default(), false));
        let mut retried = StopState::default();
        retried.note_retry();
        assert!(!block(&mut retried, false));
    }

    #[test]
    fn context_blocks_and_a_halt_outranks_it() {
        let mut state = StopState::default();
        let mut verdict = Verdict {
            context: vec!["read this".into()],
            ..Verdict::default()
        };
        let decision = state.decide(&mut verdict, true);
        assert_eq!(decision, Decision::Block("read this".into()));

        verdict.context.push("and this".into());
        verdict.halt = Some("enough".into());
        assert_eq!(state.decide(&mut verdict, true), Decision::Pass);
        assert_eq!(state.halt_reason(), Some("enough"));
    }
}
