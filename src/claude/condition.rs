//! A handler's `if`: one permission rule, such as `Bash(git push *)` or `Edit(src/**)`.

use super::ToolCall;
use crate::json::Fields;
use crate::sys::paths;
use crate::sys::shell::{self, Script, Word};
use crate::tables::{CLAUDE, forward};
use ignore::gitignore::GitignoreBuilder;
use std::path::Path;
use wildmatch::WildMatchPattern;

/// Only `*` is special in a rule.
type Wildcards = WildMatchPattern<'*', '\0'>;

/// A wrapper's own options end well before this word.
const MAX_WRAPPER_WORDS: usize = 32;

pub struct Condition<'a> {
    pub tool: &'a str,
    pattern: Option<&'a str>,
}

impl<'a> Condition<'a> {
    pub fn parse(rule: &'a str) -> Option<Self> {
        let (tool, pattern) = match rule.trim().split_once('(') {
            Some((tool, rest)) => (tool, Some(rest.strip_suffix(')')?)),
            None => (rule.trim(), None),
        };
        let joins_rules = pattern.is_some_and(|pattern| {
            pattern
                .find(')')
                .is_some_and(|close| !pattern[..close].contains('('))
        });
        let is_name = !tool.is_empty() && !tool.contains([' ', '|', ',', ')']);
        let tool = forward(CLAUDE.old_tool_names, tool).unwrap_or(tool);
        (is_name && !joins_rules).then_some(Self {
            tool,
            pattern: pattern.filter(|pattern| !["", "*"].contains(pattern)),
        })
    }

    /// `cwd` is where the call runs. A relative path counts from there and from the project.
    pub fn holds(&self, call: &ToolCall, home: &Path, project: &Path, cwd: &Path) -> bool {
        if self.tool != call.name {
            return false;
        }
        let Some(pattern) = self.pattern else {
            return true;
        };
        let Some(field) = CLAUDE.tool(&call.name).and_then(|tool| tool.if_field) else {
            return false;
        };
        let value = call.input.text(field);
        if CLAUDE.runs_commands(&call.name) {
            runs(pattern, value, call.script())
        } else if CLAUDE.path_fields.contains(&field) {
            let path = Path::new(value);
            covers_file(pattern, path, home, project)
                || (cwd != project && covers_file(pattern, path, home, cwd))
        } else {
            Wildcards::new(pattern).matches(value)
        }
    }
}

/// Whether any command in the script fits the pattern. When that cannot be told, the hook runs.
fn runs(pattern: &str, source: &str, script: &Script) -> bool {
    let pattern = pattern
        .strip_suffix(":*")
        .map_or_else(|| pattern.to_owned(), |prefix| format!("{prefix} *"));
    let (wildcards, bare) = (
        Wildcards::new(&pattern),
        pattern.strip_suffix(" *").map(Wildcards::new),
    );
    let fixed = pattern.split('*').next().unwrap_or_default();
    let matches = |line: &str| {
        wildcards.matches(line) || bare.as_ref().is_some_and(|bare| bare.matches(line))
    };
    let has_unknowns = script.inherited().next().is_some()
        || script.commands.iter().any(|command| command.is_nested);
    let fits = |words: &[Word]| {
        let known = words
            .iter()
            .position(|word| word.is_dynamic)
            .map(|count| shell::joined(&words[..count]));
        matches(&shell::joined(words))
            || known.is_some_and(|known| {
                fixed.starts_with(&known) || pattern.contains('*') && known.starts_with(fixed)
            })
            || has_unknowns && fixed.trim().contains(' ') && words.iter().any(|word| word.is_split)
    };
    !script.is_understood
        || script.has_open_document
        || script.commands.iter().any(|command| {
            let is_wrapper = CLAUDE.command_wrappers.contains(&command.program());
            let starts = if is_wrapper {
                command.words.len().min(MAX_WRAPPER_WORDS)
            } else {
                1
            };
            let as_written = Some(&source[command.range.clone()]).filter(|_| !command.is_nested);
            as_written.is_some_and(matches)
                || (0..starts).any(|start| fits(&command.words[start..]))
        })
}

/// A rule holds for a symlink and for its target.
fn covers_file(pattern: &str, path: &Path, home: &Path, base: &Path) -> bool {
    covers(pattern, path, home, base)
        || covers(pattern, &paths::real(path), home, &paths::real(base))
}

/// Paths follow the rules of `.gitignore`, without case. `//` is the root, `~/` the home, `/` the project.
fn covers(pattern: &str, path: &Path, home: &Path, project: &Path) -> bool {
    let (base, pattern) = match pattern {
        _ if pattern.starts_with("//") => (Path::new("/"), &pattern[1..]),
        _ if pattern.starts_with("~/") => (home, &pattern[1..]),
        _ => (project, pattern.trim_start_matches("./")),
    };
    let floats = !pattern.trim_end_matches('/').contains('/') || pattern.starts_with("**/");
    let Ok(relative) = path.strip_prefix(base).or_else(|outside| {
        if floats {
            path.strip_prefix("/")
        } else {
            Err(outside)
        }
    }) else {
        return false;
    };
    let mut builder = GitignoreBuilder::new("");
    let rule = pattern
        .to_lowercase()
        .replace('{', "[{]")
        .replace('}', "[}]");
    let rules = builder
        .add_line(None, &rule)
        .and_then(|builder| builder.build());
    let relative = relative.to_string_lossy().to_lowercase();
    rules.map_or(true, |rules| {
        rules
            .matched_path_or_any_parents(relative, false)
            .is_ignore()
    })
}
