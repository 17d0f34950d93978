//! Reads what a hook answered, and combines answers, by Claude Code's rules.

use super::Hook;
use crate::json::{Object, parse_wire};
use crate::limits;
use crate::tables::Event;
use serde::{Deserialize, Deserializer};
use serde_json::Value;
use std::time::Duration;

#[derive(Clone, Debug, PartialEq)]
pub enum ExitStatus {
    Exited(i32),
    TimedOut,
    /// It said `{"async": true}` and goes on alone.
    Backgrounded,
    Failed(String),
}

#[derive(Clone, Debug)]
pub struct ProcessOutput {
    pub ending: ExitStatus,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
    /// It printed more than we keep.
    pub is_cut: bool,
    pub took: Duration,
}

impl ProcessOutput {
    pub fn without_output(ending: ExitStatus, took: Duration) -> Self {
        Self {
            ending,
            stdout: Vec::new(),
            stderr: Vec::new(),
            is_cut: false,
            took,
        }
    }
}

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

/// Claude Code rejects `null` where it accepts an absent key.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Answer {
    #[serde(deserialize_with = "present")]
    r#continue: Option<bool>,
    stop_reason: String,
    #[serde(deserialize_with = "present")]
    decision: Option<String>,
    reason: String,
    system_message: String,
    #[serde(deserialize_with = "present")]
    hook_specific_output: Option<Specific>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specific {
    hook_event_name: String,
    #[serde(deserialize_with = "present")]
    permission_decision: Option<String>,
    permission_decision_reason: String,
    additional_context: String,
    #[serde(deserialize_with = "present")]
    updated_input: Option<Object>,
    updated_tool_output: Option<Value>,
    #[serde(rename = "updatedMCPToolOutput")]
    updated_mcp_tool_output: Option<Value>,
}

impl Verdict {
    pub fn of(hook: &Hook, event: Event, finished: &ProcessOutput, dialect: Dialect) -> Self {
        let name = format!("The {} hook {}", event.name(), hook.label);
        let stdout = String::from_utf8_lossy(&finished.stdout);
        let stdout = stdout.trim_start_matches('\u{feff}').trim();
        let stderr = String::from_utf8_lossy(&finished.stderr).trim().to_owned();
        let has_exited = matches!(finished.ending, ExitStatus::Exited(_));
        let json = (has_exited && stdout.starts_with('{'))
            .then(|| parse_wire::<Value>(stdout.as_bytes()).ok())
            .flatten();
        let answer = json.map(|json| Self::of_answer(json, event, dialect));

        let failure = match (&finished.ending, &answer) {
            (ExitStatus::Exited(2) | ExitStatus::Backgrounded, _) => None,
            (ExitStatus::TimedOut, _) => Some("timed out".to_owned()),
            (ExitStatus::Failed(cause), _) => Some(format!("failed: {cause}")),
            (_, Some(Err(cause))) => {
                Some(format!("gave an answer that Claude Code rejects: {cause}"))
            }
            (ExitStatus::Exited(0), _) => None,
            (ExitStatus::Exited(status), _) => Some(format!(
                "exited with status {status}. {}",
                stderr.lines().last().unwrap_or_default()
            )),
        };
        let is_plain = answer.is_none();
        let mut verdict = answer.and_then(Result::ok).unwrap_or_default();
        let facts = event.facts();

        if finished.ending == ExitStatus::Exited(2) {
            if !matches!(&verdict.decision, Decision::Block(reason) if !reason.is_empty()) {
                verdict.decision = Decision::Block(stderr);
            }
        } else if finished.is_cut && stdout.starts_with('{') && facts.guards {
            let limit = limits::describe(limits::HOOK_OUTPUT_BYTES);
            verdict.decision = Decision::Block(format!(
                "{name} gave an answer longer than the limit of {limit}."
            ));
        } else if let Some(failure) = failure {
            let text: String = format!("{name} {failure}")
                .trim_end()
                .chars()
                .take(500)
                .collect();
            verdict.has_failed = true;
            if hook.handler.blocks_on_failure && !hook.handler.is_async && !facts.gates {
                verdict.decision = Decision::Block(text);
            } else if verdict.decision == Decision::Pass {
                verdict.messages.push(text);
            }
        } else if is_plain && facts.text_is_context && has_exited && !stdout.is_empty() {
            verdict.context.push(stdout.to_owned());
        }

        if let Decision::Block(reason) | Decision::Ask(reason) = &mut verdict.decision
            && reason.trim().is_empty()
        {
            *reason = format!("{name} objected, and gave no reason.");
        }
        verdict
    }

    fn of_answer(json: Value, event: Event, dialect: Dialect) -> Result<Self, String> {
        let answer: Answer =
            serde_json::from_value(json).map_err(|_| "a field has the wrong type")?;
        let is_strict = dialect == Dialect::Claude;
        let mut decision = match answer.decision.as_deref() {
            None | Some("approve") => Decision::Pass,
            Some("block") => Decision::Block(answer.reason.clone()),
            Some(word) if !is_strict => permission(word, &answer.reason)?,
            Some(_) => return Err("`decision` must be `approve` or `block`".into()),
        };
        if is_strict
            && answer
                .hook_specific_output
                .as_ref()
                .is_some_and(|it| it.hook_event_name != event.name())
        {
            return Err(format!(
                "`hookSpecificOutput` needs `\"hookEventName\": \"{}\"`",
                event.name()
            ));
        }
        let specific = answer.hook_specific_output.unwrap_or_default();
        if let Some(word) = specific
            .permission_decision
            .filter(|_| event == Event::PreToolUse)
        {
            let reason = [specific.permission_decision_reason, answer.reason]
                .into_iter()
                .find(|reason| !reason.is_empty());
            let specific = permission(&word, &reason.unwrap_or_default())?;
            if matches!(specific, Decision::Block(_)) || specific > decision {
                decision = specific;
            }
        }
        let given = |text: String| Vec::from_iter((!text.is_empty()).then_some(text));
        let output = specific
            .updated_tool_output
            .or(specific.updated_mcp_tool_output);
        Ok(Self {
            decision,
            updated_input: specific
                .updated_input
                .filter(|_| event == Event::PreToolUse),
            updated_output: output.filter(|_| event == Event::PostToolUse),
            context: given(specific.additional_context),
            messages: given(answer.system_message),
            halt: (answer.r#continue == Some(false)).then(|| {
                given(answer.stop_reason)
                    .pop()
                    .unwrap_or_else(|| "A hook ended the turn.".into())
            }),
            has_failed: false,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.decision == Decision::Pass
            && self.halt.is_none()
            && self.context.is_empty()
            && self.messages.is_empty()
    }

    /// Of several rewrites the last to finish wins, and its index is returned. All else keeps the given order.
    pub fn combined(timed: impl Iterator<Item = (Duration, Self)>) -> (Self, Option<usize>) {
        let rewrites =
            |verdict: &Self| verdict.updated_input.is_some() || verdict.updated_output.is_some();
        let mut verdicts: Vec<_> = timed
            .enumerate()
            .map(|(index, (took, verdict))| (rewrites(&verdict).then_some(took), index, verdict))
            .collect();
        verdicts.sort_by_key(|(rewrote_after, ..)| *rewrote_after);
        let rewriter = verdicts
            .last()
            .and_then(|(rewrote_after, index, _)| rewrote_after.and(Some(*index)));
        let mut combined = Self::default();
        verdicts
            .into_iter()
            .for_each(|(.., verdict)| combined.absorb(verdict));
        (combined, rewriter)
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

fn permission(word: &str, reason: &str) -> Result<Decision, String> {
    match word {
        "allow" => Ok(Decision::Pass),
        // Deferring parks the call until someone decides, and asking is the nearest thing to that.
        "ask" | "defer" => Ok(Decision::Ask(reason.to_owned())),
        "deny" => Ok(Decision::Block(reason.to_owned())),
        _ => Err("`permissionDecision` must be `allow`, `deny`, `ask` or `defer`".into()),
    }
}
