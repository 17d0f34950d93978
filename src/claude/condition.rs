//! A handler's `if`: one permission rule, such as `Bash(git push *)` or `Edit(src/**)`.
//!
//! It leans the other way than `deny` does: when it cannot be told whether it holds, the hook runs.

use super::ToolCall;
use super::permissions::command_pattern::{CommandPattern, CommandText};
use super::permissions::path_pattern::{Glob, below, floats, folded, steps_to};
use super::permissions::syntax::RuleText;
use super::permissions::wildcards::fits;
use super::permissions::wrappers::wrapper_named;
use super::permissions::{Anchor, Folders, PathPattern};
use crate::json::Fields;
use crate::sys::paths;
use crate::sys::shell::{self, Script, SimpleCommand, Word};
use crate::tables::CLAUDE;
use std::path::Path;

/// A wrapper's own options end well before this word.
const MAX_WRAPPER_WORDS: usize = 32;

pub struct Condition<'a> {
    pub tool: &'a str,
    pattern: Option<String>,
}

impl<'a> Condition<'a> {
    #[must_use]
    pub fn parse(rule: &'a str) -> Option<Self> {
        let RuleText { tool, pattern } = RuleText::split(rule.trim())?;
        let pattern = match pattern {
            Some(pattern) if joins_rules(&pattern) => return None,
            Some(pattern) if pattern.is_empty() || pattern == "*" => None,
            other => other,
        };
        Some(Self { tool, pattern })
    }

    /// False if it has a pattern, and Claude Code is known to compare none with this tool's calls.
    pub fn can_hold(&self) -> bool {
        let tool = CLAUDE.tool(self.tool);
        self.pattern.is_none() || !tool.is_some_and(|tool| tool.if_takes_no_pattern)
    }

    pub fn holds(&self, call: &ToolCall, folders: Folders) -> bool {
        if self.tool != call.name {
            return false;
        }
        let Some(pattern) = &self.pattern else {
            return true;
        };
        let Some(field) = CLAUDE.tool(&call.name).and_then(|tool| tool.if_field) else {
            return false;
        };
        let value = call.input.text(field);
        if CLAUDE.runs_commands(&call.name) {
            may_run(pattern, value, call.script())
        } else if CLAUDE.path_fields.contains(&field) {
            covers_file(&PathPattern::parse(pattern), Path::new(value), folders)
        } else {
            fits(pattern, value)
        }
    }
}

/// `Bash(a)|Bash(b)` looks like one rule with the pattern `a)|Bash(b`.
fn joins_rules(pattern: &str) -> bool {
    pattern
        .split_once(')')
        .is_some_and(|(before, _)| !before.contains('('))
}

/// Whether any command in the script fits the pattern, or may do so when it runs.
fn may_run(pattern: &str, source: &str, script: &Script) -> bool {
    if !script.is_understood || script.has_open_document {
        return true;
    }
    let test = CommandTest::new(pattern, script);
    script
        .commands
        .iter()
        .any(|command| test.holds(command, source))
}

struct CommandTest {
    readings: Vec<CommandPattern>,
    /// The text before the first `*`.
    fixed: String,
    has_star: bool,
    /// The script has a value that only a run would tell.
    has_unknowns: bool,
}

impl CommandTest {
    fn new(pattern: &str, script: &Script) -> Self {
        let pattern = match pattern.strip_suffix(":*") {
            Some(prefix) => format!("{prefix} *"),
            None => pattern.to_owned(),
        };
        let mut readings = vec![CommandPattern::new(&pattern)];
        readings.extend(pattern.strip_suffix(" *").map(CommandPattern::new));
        Self {
            readings,
            fixed: pattern.split('*').next().unwrap_or_default().to_owned(),
            has_star: pattern.contains('*'),
            has_unknowns: script.inherited().next().is_some()
                || script.commands.iter().any(|command| command.is_nested),
        }
    }

    fn holds(&self, command: &SimpleCommand, source: &str) -> bool {
        if !command.is_nested && self.matches(&source[command.range.clone()]) {
            return true;
        }
        if wrapper_named(command.program()).is_none() {
            return self.may_fit(&command.words);
        }
        let starts = command.words.len().min(MAX_WRAPPER_WORDS);
        (0..starts).any(|start| self.may_fit(&command.words[start..]))
    }

    fn matches(&self, text: &str) -> bool {
        let text = CommandText::new(text);
        self.readings.iter().any(|reading| reading.matches(&text))
    }

    fn may_fit(&self, words: &[Word]) -> bool {
        if self.matches(&shell::joined(words)) {
            return true;
        }
        if let Some(count) = words.iter().position(|word| word.is_dynamic) {
            let known = shell::joined(&words[..count]);
            if self.fixed.starts_with(&known) || self.has_star && known.starts_with(&self.fixed) {
                return true;
            }
        }
        let names_arguments = self.fixed.trim().contains(' ');
        self.has_unknowns && names_arguments && words.iter().any(|word| word.is_split)
    }
}

/// A rule holds for a symlink and for its target.
fn covers_file(pattern: &PathPattern, path: &Path, folders: Folders) -> bool {
    if pattern.is_exception {
        return false;
    }
    let Some(glob) = Glob::new(&pattern.glob) else {
        return true;
    };
    let root = Path::new("/");
    let mut bases = match pattern.anchor {
        Anchor::Root => vec![root],
        Anchor::Home => vec![folders.home],
        Anchor::Settings | Anchor::WorkingFolder => vec![folders.project, folders.cwd],
    };
    bases.dedup();
    let matches_anywhere = floats(&pattern.glob) || pattern.glob.starts_with("**/");
    for base in bases {
        if covers(&glob, path, base, matches_anywhere)
            || covers(
                &glob,
                &paths::real(path),
                &paths::real(base),
                matches_anywhere,
            )
        {
            return true;
        }
    }
    false
}

fn covers(glob: &Glob, path: &Path, base: &Path, matches_anywhere: bool) -> bool {
    let path = folded(&path.to_string_lossy());
    let relative = match below(&path, &folded(&base.to_string_lossy())) {
        Some(relative) => relative,
        None if matches_anywhere => path.trim_start_matches('/'),
        None => return false,
    };
    steps_to(relative).any(|(step, is_on_the_way)| glob.matches(step, is_on_the_way))
}
