//! Verdicts that the real Claude Code gives, unless a test says otherwise.

mod commands;
mod paths;
mod powershell;
mod rules;

use super::*;
use crate::claude::ToolCall;
use crate::json::Lazy;

const PROJECT: &str = "/nowhere/project";
const HOME: &str = "/nowhere/me";

fn folders() -> Folders<'static> {
    Folders {
        home: Path::new(HOME),
        project: Path::new(PROJECT),
        cwd: Path::new(PROJECT),
        monorepo: None,
    }
}

fn source(list: List, index: usize) -> Source<'static> {
    Source {
        list,
        index,
        file: 0,
        base: Path::new(PROJECT),
        home: Path::new(HOME),
    }
}

fn parsed(text: &str, source: Source) -> Rule {
    Rule::parse(text, source).unwrap_or_else(|fault| panic!("{text}: {fault:?}"))
}

fn set_of(list: List, texts: &[&str]) -> RuleSet {
    let mut rules = Vec::new();
    for (index, text) in texts.iter().enumerate() {
        rules.push(parsed(text, source(list, index)));
    }
    RuleSet::new(&rules)
}

fn deny(texts: &[&str]) -> RuleSet {
    set_of(List::Deny, texts)
}

fn call(tool: &str, field: &str, value: impl serde::Serialize) -> ToolCall {
    ToolCall::new(tool, [(field.to_owned(), Lazy::of(value))].into())
}

fn stops(set: &RuleSet, tool: &str, field: &str, value: &str) -> bool {
    set.judge(&call(tool, field, value), folders()).is_some()
}

/// The rule stops calls with each value of `hits`, and none of `misses`.
#[track_caller]
fn check(rule: &str, (tool, field): (&str, &str), hits: &[&str], misses: &[&str]) {
    let set = deny(&[rule]);
    for value in hits {
        assert!(
            stops(&set, tool, field, value),
            "{rule} should stop {value}"
        );
    }
    for value in misses {
        assert!(
            !stops(&set, tool, field, value),
            "{rule} should pass {value}"
        );
    }
}

const BASH: (&str, &str) = ("Bash", "command");
const READ: (&str, &str) = ("Read", "file_path");
