//! Reads what a hook answered, and combines answers, by Claude Code's rules.

mod lost;
mod schema;

pub use lost::LostRefusal;

use super::Hook;
use crate::json::{Object, parse_wire};
use crate::limits;
use crate::sys::{ExitStatus, ProcessOutput};
use crate::tables::Event;
use anstream::adapter::strip_str;
use schema::Reading;
use serde_json::Value;
use std::time::Duration;

/// Of the message that says why a hook failed.
const FAILURE_CHARS: usize = 500;

/// Ordered by which wins.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Decision {
    #[default]
    Pass,
    Ask(String),
    Block(String),
}

/// Whose words a hook answers in.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    Claude,
    /// A hook written for a host that also takes `decision: "deny"`, and needs no `hookEventName`.
    Relaxed,
}

#[derive(Debug, Default)]
pub struct Verdict {
    pub decision: Decision,
    pub updated_input: Option<Object>,
    pub updated_output: Option<Value>,
    /// For the model.
    pub context: Vec<String>,
    /// For the user.
    pub messages: Vec<String>,
    /// Why the turn must end.
    pub halt: Option<String>,
    pub has_failed: bool,
}

impl Verdict {
    pub fn of(hook: &Hook, event: Event, output: &ProcessOutput, dialect: Dialect) -> Self {
        let name = format!("The {} hook {}", event.name(), hook.label);
        let facts = event.facts();
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stdout = stdout.trim_start_matches('\u{feff}').trim();
        let stderr = String::from_utf8_lossy(&output.stderr);
        let has_exited = matches!(output.status, ExitStatus::Exited(_));
        let looks_like_json = stdout.starts_with('{');

        let mut reading = None;
        if has_exited
            && looks_like_json
            && let Ok(json) = parse_wire::<Value>(stdout.as_bytes())
        {
            reading = Some(schema::read(&json, event, dialect));
        }
        let is_plain_text = reading.is_none() && has_exited && !stdout.is_empty();
        let Reading {
            mut verdict,
            rejection,
        } = reading.unwrap_or_default();

        if output.status == ExitStatus::Exited(2) {
            if !matches!(&verdict.decision, Decision::Block(reason) if !reason.is_empty()) {
                verdict.decision = Decision::Block(stderr.trim().to_owned());
            }
        } else if output.is_cut && looks_like_json && facts.guards {
            let limit = limits::describe(limits::HOOK_OUTPUT_BYTES);
            verdict.decision = Decision::Block(format!(
                "{name} gave an answer longer than the limit of {limit}."
            ));
        } else if let Some(failure) = failure(&output.status, rejection, stderr.trim()) {
            let blocks = hook.handler.blocks_on_failure && !hook.handler.is_async && !facts.gates;
            verdict.add_failure(&format!("{name} {failure}"), blocks);
        } else if is_plain_text && facts.text_is_context {
            verdict.context.push(stdout.to_owned());
        }

        if let Decision::Block(reason) | Decision::Ask(reason) = &mut verdict.decision
            && reason.trim().is_empty()
        {
            *reason = format!("{name} objected, and gave no reason.");
        }
        verdict
    }

    pub(super) fn add_failure(&mut self, message: &str, blocks: bool) {
        let message = message.trim_end().chars().take(FAILURE_CHARS).collect();
        self.has_failed = true;
        if blocks {
            self.decision = Decision::Block(message);
        } else if self.decision == Decision::Pass {
            self.messages.push(message);
        }
    }

    /// Turns the warning about a failed hook into a refusal, with `why` after it.
    pub fn block_for_failure(&mut self, why: &str) {
        if !matches!(self.decision, Decision::Block(_)) {
            let warning = self.messages.pop().unwrap_or_default();
            self.decision = Decision::Block(format!("{warning}\n{why}"));
        }
    }

    pub fn is_empty(&self) -> bool {
        self.decision == Decision::Pass
            && self.halt.is_none()
            && self.context.is_empty()
            && self.messages.is_empty()
    }

    /// Of several rewrites the last to finish wins, and its index is returned.
    /// All else keeps the given order.
    pub fn combined(timed: impl Iterator<Item = (Duration, Self)>) -> (Self, Option<usize>) {
        let mut combined = Self::default();
        let mut rewrites = Vec::new();
        for (index, (took, verdict)) in timed.enumerate() {
            if verdict.updated_input.is_some() || verdict.updated_output.is_some() {
                rewrites.push((took, index, verdict));
            } else {
                combined.absorb(verdict);
            }
        }
        rewrites.sort_by_key(|(took, ..)| *took);
        let mut winner = None;
        for (_, index, verdict) in rewrites {
            combined.absorb(verdict);
            winner = Some(index);
        }
        (combined, winner)
    }

    /// Adds the verdict of a hook that finished later.
    pub fn absorb(&mut self, later: Self) {
        self.decision = match (std::mem::take(&mut self.decision), later.decision) {
            (Decision::Block(first), Decision::Block(second)) if first != second => {
                Decision::Block(format!("{first}\n{second}"))
            }
            (first, second) => first.max(second),
        };
        self.updated_input = later.updated_input.or(self.updated_input.take());
        self.updated_output = later.updated_output.or(self.updated_output.take());
        self.halt = self.halt.take().or(later.halt);
        self.context.extend(later.context);
        self.messages.extend(later.messages);
    }
}

/// What went wrong with a hook, as the end of a sentence about it.
fn failure(ending: &ExitStatus, rejection: Option<String>, stderr: &str) -> Option<String> {
    match (ending, rejection) {
        (ExitStatus::Backgrounded, _) | (ExitStatus::Exited(0), None) => None,
        (ExitStatus::TimedOut, _) => Some("timed out".to_owned()),
        (ExitStatus::Failed(cause), _) => Some(format!("failed: {cause}")),
        (ExitStatus::Exited(_), Some(cause)) => {
            Some(format!("gave an answer that Claude Code rejects: {cause}"))
        }
        (ExitStatus::Exited(status), None) => {
            // PowerShell colours its errors even in a pipe.
            let last_line = strip_str(stderr.lines().last().unwrap_or_default());
            Some(format!("exited with status {status}. {last_line}"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_strictest_decision_wins_and_blocks_keep_each_reason() {
        let decisions = [
            Decision::Block("one".into()),
            Decision::Ask("sure?".into()),
            Decision::Pass,
            Decision::Block("two".into()),
        ];
        let verdicts = decisions.map(|decision| Verdict {
            decision,
            ..Verdict::default()
        });
        let timed = verdicts.map(|verdict| (Duration::ZERO, verdict));
        let (combined, rewriter) = Verdict::combined(timed.into_iter());
        assert_eq!(combined.decision, Decision::Block("one\ntwo".into()));
        assert_eq!(rewriter, None);
    }

    #[test]
    fn the_rewrite_that_finishes_last_wins() {
        let timed = [1, 3, 2].map(|seconds| {
            let verdict = Verdict {
                updated_output: Some(seconds.into()),
                ..Verdict::default()
            };
            (Duration::from_secs(seconds), verdict)
        });
        let (combined, rewriter) = Verdict::combined(timed.into_iter());
        assert_eq!(combined.updated_output, Some(3.into()));
        assert_eq!(rewriter, Some(1));
    }
}
