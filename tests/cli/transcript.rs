//! The copy of a transcript in Claude Code's format, after the host has rewritten its own.

use crate::sandbox::{Host, Sandbox, hook, text};
use serde_json::{Value, json};

/// Has Grok write each version of its history in turn, and returns the replies in our copy.
fn copy_after(versions: &[&[&str]]) -> Vec<String> {
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Bash", hook("cat > payload.json"))]);
    for replies in versions {
        let mut history = String::new();
        for reply in *replies {
            history += &json!({ "type": "assistant", "content": reply }).to_string();
            history.push('\n');
        }
        sandbox.write("~/grok/chat_history.jsonl", history);
        sandbox.before_shell(Host::Grok, "ls");
    }
    let payload: Value = serde_json::from_str(&sandbox.read("payload.json")).expect("JSON");
    let copy = std::fs::read_to_string(text(&payload["transcript_path"])).expect("a copy");
    let mut replies = Vec::new();
    for line in copy.lines() {
        let line: Value = serde_json::from_str(line).expect("JSON");
        replies.push(text(&line["message"]["content"][0]["text"]).to_owned());
    }
    replies
}

#[test]
fn nothing_is_skipped_between_lines_that_end_alike() {
    let ending = "x".repeat(20_000);
    let first = format!("first {ending}");
    let second = format!("second {ending}");
    let copy = copy_after(&[&["dropped", &first], &[&first, "between", &second]]);
    assert_eq!(copy, ["dropped", &first, "between", &second]);
}

#[test]
fn a_rewrite_that_keeps_the_length_is_noticed() {
    let ending = "x".repeat(600);
    let [one, two, three] = [1, 2, 3].map(|number| format!("{number} {ending}"));
    assert_eq!(
        copy_after(&[&[&one, &two], &[&two, &three]]),
        [one, two, three]
    );
}

#[test]
fn nothing_is_skipped_between_equal_lines() {
    let copy = copy_after(&[&["dropped", "done"], &["done", "in between", "done"]]);
    assert_eq!(copy, ["dropped", "done", "in between", "done"]);
}

#[test]
fn nothing_is_copied_twice_between_equal_lines() {
    let copy = copy_after(&[
        &["dropped", "done", "kept", "done"],
        &["done", "kept", "done", "new"],
    ]);
    assert_eq!(copy, ["dropped", "done", "kept", "done", "new"]);
}
