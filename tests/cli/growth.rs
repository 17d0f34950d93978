//! Many hooks on both sides of a migration.

use crate::sandbox::*;
use serde_json::Value;

fn numbered(
    event: &'static str,
    command: &str,
    count: usize,
) -> Vec<(&'static str, &'static str, Value)> {
    let commands = (0..count).map(|number| format!("{command} {number}"));
    commands.map(|it| (event, "", hook(&it))).collect()
}

fn own_copy_reasons(row: &Value) -> usize {
    let reasons = row["gaps"].as_array().unwrap().iter();
    reasons.filter(|it| *it == "own-copy").count()
}

#[test]
fn each_hook_is_told_of_only_a_few_entries_with_its_program() {
    let sandbox = Sandbox::with(&numbered("PreToolUse", "lint claude", 40));
    let own = numbered("BeforeTool", "lint gemini", 40);
    sandbox.write_json(GEMINI, &settings(&own));
    let plan = sandbox.plan("gemini");
    let rows = plan["hooks"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(own_copy_reasons)), [5; 40]);
}

#[test]
fn replaced_copies_hide_no_entry_that_stays() {
    let sandbox = Sandbox::with(&numbered("PreToolUse", "lint claude", 10));
    let mut own = numbered("BeforeTool", "lint claude", 10);
    own.push(("BeforeTool", "", hook("lint gemini")));
    sandbox.write_json(GEMINI, &settings(&own));
    let plan = sandbox.plan("gemini");
    let rows = plan["hooks"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(own_copy_reasons)), [1; 10]);
}

#[test]
fn every_repeat_of_a_copy_is_replaced() {
    let sandbox = Sandbox::with(&[("PreToolUse", "", hook("lint"))]);
    let own = vec![("BeforeTool", "", hook("lint")); 10];
    sandbox.write_json(GEMINI, &settings(&own));
    sandbox.run("--to gemini --yes").exits(0);
    assert!(!sandbox.read(GEMINI).contains("\"lint\""));
}

#[test]
fn one_command_is_judged_by_the_script_of_each_project() {
    let sandbox = Sandbox::new();
    let guard = settings(&[("PreToolUse", "Bash", hook("sh guard.sh"))]);
    for (project, script) in [("a", "exit 2"), ("b", "cat context.json"), ("c", "exit 2")] {
        sandbox.write_json(&format!("{project}/{SHARED}"), &guard);
        sandbox.write(&format!("{project}/guard.sh"), script);
    }
    sandbox.run("--to gemini --yes --recursive").exits(0);
    let has_entry_after_commands = ["a", "b", "c"].map(|project| {
        let file = format!("{project}/{GEMINI}");
        sandbox
            .entry(&file, "AfterTool", "run_shell_command")
            .is_some()
    });
    assert_eq!(has_entry_after_commands, [false, true, false]);
}
