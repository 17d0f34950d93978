//! A hook's JSON answer, checked as Claude Code checks it.

use super::{Decision, Dialect, Verdict};
use crate::json::{Fields, Object};
use crate::tables::Event;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

/// A `hookSpecificOutput` that names one of these is invalid.
const EVENTS_WITHOUT_OUTPUT: &[&str] = &[
    "ConfigChange",
    "DirectoryAdded",
    "InstructionsLoaded",
    "Interrupt",
    "PostCompact",
    "PreCompact",
    "SessionEnd",
    "StopFailure",
    "TaskCompleted",
    "TaskCreated",
    "TeammateIdle",
    "WorktreeRemove",
];
/// A `hookSpecificOutput` that names one of these is invalid without the field.
const REQUIRED_FIELDS: &[(&str, &str)] = &[
    ("PermissionRequest", "decision"),
    ("WorktreeCreate", "worktreePath"),
];

#[derive(Default)]
pub struct Reading {
    /// What Claude Code acts on.
    pub verdict: Verdict,
    /// Why it takes the answer for an error.
    pub rejection: Option<String>,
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
    // These two have no effect here, but a wrong type voids the answer.
    #[serde(rename = "suppressOutput")]
    _suppress_output: bool,
    #[serde(rename = "terminalSequence")]
    _terminal_sequence: String,
}

/// The fields of `hookSpecificOutput` for any event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Specific {
    additional_context: String,
    updated_tool_output: Option<Value>,
    #[serde(rename = "updatedMCPToolOutput")]
    updated_mcp_tool_output: Option<Value>,
}

/// The fields of `hookSpecificOutput` that are checked only if it names `PreToolUse`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct BeforeTool {
    #[serde(deserialize_with = "present")]
    permission_decision: Option<String>,
    permission_decision_reason: String,
    #[serde(deserialize_with = "present")]
    updated_input: Option<Object>,
}

/// Claude Code rejects `null` where it accepts an absent key.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    value: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(value).map(Some)
}

pub fn read(json: &Value, event: Event, dialect: Dialect) -> Reading {
    // This announces work in the background, and nothing beside it counts.
    if dialect == Dialect::Claude && json.is_true("async") {
        return Reading::default();
    }
    check(json, event, dialect).unwrap_or_else(|cause| Reading {
        verdict: Verdict::default(),
        rejection: Some(cause),
    })
}

/// An error means that the answer does not fit the schema, which voids all of it.
fn check(json: &Value, event: Event, dialect: Dialect) -> Result<Reading, String> {
    let answer: Answer = typed(json)?;
    let mut verdict = answer.verdict(dialect)?;
    let mut rejection = None;
    if let Some(output) = json.get("hookSpecificOutput") {
        let named = match dialect {
            Dialect::Claude => named_event(output).ok_or_else(|| needs_name(event))?,
            Dialect::Relaxed => event,
        };
        let specific = specific_verdict(output, named, &answer.reason)?;
        if named == event {
            verdict = merged(verdict, specific);
        } else if verdict.decision == Decision::Pass {
            // Only a block, and what stands beside it, survives another event's name.
            verdict = Verdict::default();
            rejection = Some(needs_name(event));
        }
    }
    Ok(Reading { verdict, rejection })
}

fn typed<'a, T: Deserialize<'a>>(json: &'a Value) -> Result<T, String> {
    match T::deserialize(json) {
        Ok(value) if json.is_object() => Ok(value),
        _ => Err("a field has the wrong type".into()),
    }
}

fn named_event(output: &Value) -> Option<Event> {
    let name = output.text("hookEventName");
    let lacks_field = REQUIRED_FIELDS
        .iter()
        .any(|(event, field)| *event == name && output.get(field).is_none());
    if lacks_field || EVENTS_WITHOUT_OUTPUT.contains(&name) {
        return None;
    }
    Event::named(name)
}

fn needs_name(event: Event) -> String {
    let name = event.name();
    if EVENTS_WITHOUT_OUTPUT.contains(&name) {
        return format!("{name} takes no `hookSpecificOutput`");
    }
    let needs = format!("`hookSpecificOutput` needs `\"hookEventName\": \"{name}\"`");
    match REQUIRED_FIELDS.iter().find(|(event, _)| *event == name) {
        Some((_, field)) => format!("{needs} and `{field}`"),
        None => needs,
    }
}

impl Answer {
    fn verdict(&self, dialect: Dialect) -> Result<Verdict, String> {
        let mut verdict = Verdict::default();
        match self.decision.as_deref() {
            None | Some("approve") => {}
            Some("block") => verdict.decision = Decision::Block(self.reason.clone()),
            Some(word) if dialect == Dialect::Relaxed => {
                verdict.decision = permission(word, &self.reason)?;
            }
            Some(_) => return Err("`decision` must be `approve` or `block`".into()),
        }
        if !self.system_message.is_empty() {
            verdict.messages.push(self.system_message.clone());
        }
        if self.r#continue == Some(false) {
            verdict.halt = Some(text_or(&self.stop_reason, "A hook ended the turn.").to_owned());
        }
        Ok(verdict)
    }
}

fn specific_verdict(output: &Value, event: Event, outer_reason: &str) -> Result<Verdict, String> {
    let specific: Specific = typed(output)?;
    let mut verdict = Verdict::default();
    if !specific.additional_context.is_empty() {
        verdict.context.push(specific.additional_context);
    }
    if event == Event::PreToolUse {
        let before: BeforeTool = typed(output)?;
        if let Some(word) = &before.permission_decision {
            let reason = text_or(&before.permission_decision_reason, outer_reason);
            verdict.decision = permission(word, reason)?;
        }
        verdict.updated_input = before.updated_input;
    } else if event == Event::PostToolUse {
        verdict.updated_output = specific
            .updated_tool_output
            .or(specific.updated_mcp_tool_output);
    }
    Ok(verdict)
}

/// The stricter decision wins. Of two blocks, the specific one gives the reason.
fn merged(general: Verdict, specific: Verdict) -> Verdict {
    let decision = match specific.decision {
        Decision::Block(reason) => Decision::Block(reason),
        other => other.max(general.decision),
    };
    Verdict {
        decision,
        messages: general.messages,
        halt: general.halt,
        ..specific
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

fn text_or<'a>(text: &'a str, default: &'a str) -> &'a str {
    if text.is_empty() { default } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;
    use serde_json::json;

    fn before_tool(answer: &Value) -> Reading {
        read(answer, Event::PreToolUse, Dialect::Claude)
    }

    fn blocks(answer: &Value) -> bool {
        matches!(before_tool(answer).verdict.decision, Decision::Block(_))
    }

    #[test]
    fn a_block_stands_beside_any_specific_output_that_fits_the_schema() {
        let cases = [
            (json!({ "hookEventName": "PostToolUse" }), true),
            (json!({ "hookEventName": "Stop" }), true),
            (
                json!({ "hookEventName": "PostToolUse", "permissionDecision": 5 }),
                true,
            ),
            (
                json!({ "hookEventName": "WorktreeCreate", "worktreePath": "x" }),
                true,
            ),
            (
                json!({ "hookEventName": "PreToolUse", "permissionDecision": "allow" }),
                true,
            ),
            (
                json!({ "hookEventName": "PreToolUse", "permissionDecision": "no" }),
                false,
            ),
            (
                json!({ "hookEventName": "PostToolUse", "additionalContext": 5 }),
                false,
            ),
            (json!({ "hookEventName": "WorktreeCreate" }), false),
            (json!({ "hookEventName": "SessionEnd" }), false),
            (json!({ "hookEventName": "Nope" }), false),
            (json!({}), false),
            (json!(null), false),
        ];
        for (output, expected) in cases {
            let answer = json!({ "decision": "block", "hookSpecificOutput": output });
            assert_eq!(blocks(&answer), expected, "{answer}");
        }
    }

    #[test]
    fn a_mistyped_field_voids_the_answer_but_an_unknown_one_does_not() {
        let cases = [
            ("reason", json!(null), false),
            ("continue", json!("no"), false),
            ("stopReason", json!(5), false),
            ("systemMessage", json!(5), false),
            ("suppressOutput", json!("yes"), false),
            ("terminalSequence", json!(5), false),
            ("async", json!(true), false),
            ("async", json!("yes"), true),
            ("other", json!(5), true),
        ];
        for (key, value, expected) in cases {
            let answer = json!({ "decision": "block", key: value });
            assert_eq!(blocks(&answer), expected, "{answer}");
        }
    }

    #[test]
    fn beside_another_events_name_a_halt_needs_a_block_and_context_is_lost() {
        let output = json!({ "hookEventName": "Stop", "additionalContext": "note" });
        let mut answer = json!({ "continue": false, "hookSpecificOutput": output });
        let alone = before_tool(&answer);
        assert!(alone.verdict.is_empty() && alone.rejection.is_some());

        answer["decision"] = "block".into();
        let verdict = before_tool(&answer).verdict;
        assert!(verdict.halt.is_some() && verdict.context.is_empty());
    }

    #[test]
    fn a_denial_needs_its_events_name_except_in_a_hosts_own_hook() {
        let mut answer = json!({ "hookSpecificOutput": { "permissionDecision": "deny" } });
        assert!(!blocks(&answer));
        let relaxed = read(&answer, Event::PreToolUse, Dialect::Relaxed);
        assert_eq!(relaxed.verdict.decision, Decision::Block(String::new()));

        answer["hookSpecificOutput"]["hookEventName"] = "PostToolUse".into();
        assert!(!blocks(&answer));
    }
}
