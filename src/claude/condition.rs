//! A handler's `if`: one permission rule, such as `Bash(git push *)` or `Edit(src/**)`.
//!
//! It leans the other way than `deny` does: when it cannot be told whether it holds, the hook runs.

use super::ToolCall;
use super::permissions::command_pattern::{CommandPattern, CommandText};
use super::permissions::path_pattern::{Glob, below, floats, key, steps_to};
use super::permissions::powershell::{PowerShellSpellings, plain_program};
use super::permissions::syntax::RuleText;
use super::permissions::wildcards::fits;
use super::permissions::wrappers::{usual_spelling, wrapper_named};
use super::permissions::{Anchor, Folders, POWERSHELL, PathPattern, is_mcp_server};
use crate::json::Fields;
use crate::sys::paths::{self, Style};
use crate::sys::shell::{self, Script, SimpleCommand, Word};
use crate::tables::CLAUDE;
use std::path::{Path, PathBuf};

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

    /// False if it has a pattern, and Claude Code compares none with this tool's calls.
    pub fn can_hold(&self) -> bool {
        let tool = CLAUDE.tool(self.tool);
        self.pattern.is_none() || tool.is_some_and(|tool| tool.if_field.is_some())
    }

    /// As `mcp__server` and `Web*` do in a permission rule. In an `if` they name none.
    pub fn names_several_tools(&self) -> bool {
        self.tool.contains('*') || is_mcp_server(self.tool)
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
            let in_powershell = call.powershell_script();
            in_powershell.is_some_and(|it| may_run_in_powershell(self.tool, pattern, value, it))
                || call.name != POWERSHELL && may_run(pattern, value, call.script())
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

fn may_run_in_powershell(tool: &str, pattern: &str, source: &str, script: &Script) -> bool {
    let Ok(spellings) = PowerShellSpellings::of(source, script) else {
        return true;
    };
    if !script.is_understood || spellings.fit(tool, pattern) {
        return true;
    }
    let fixed = pattern.split([':', '*']).next().unwrap_or_default();
    let mut wanted = fixed.split_whitespace();
    let program = plain_program(wanted.next().unwrap_or_default());
    let arguments: Vec<_> = wanted.collect();
    let mut commands = script.commands.iter();
    commands.any(|command| may_become(&command.words, &program, &arguments))
}

/// Whether a value that only a run would tell stands where the pattern has fixed words.
fn may_become(words: &[Word], program: &str, arguments: &[&str]) -> bool {
    let Some((first, rest)) = words.split_first() else {
        return false;
    };
    if first.is_dynamic {
        return true;
    }
    let mut pairs = rest.iter().zip(arguments);
    let other = pairs.find(|(word, wanted)| !word.text.eq_ignore_ascii_case(wanted));
    other.is_some_and(|(word, _)| word.is_dynamic) && plain_program(&first.text) == program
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
        if let Some((program, arguments)) = words.split_first()
            && let Some(program) = usual_spelling(Style::HERE, &program.text)
            && self.matches(&format!("{program} {}", shell::joined(arguments)))
        {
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
    let is_local = !paths::is_on_other_server(path, folders.project);
    for base in bases {
        if covers(&glob, path, base, matches_anywhere) {
            return true;
        }
        // On Windows the root is above all drives, and no folder of any.
        let real_base = if base == root {
            root.into()
        } else {
            paths::real(base)
        };
        if is_local
            && covers(
                &glob,
                &real_file(path, folders),
                &real_base,
                matches_anywhere,
            )
        {
            return true;
        }
    }
    // On macOS, `//etc/hosts` is also `/private/etc/hosts`.
    Style::HERE == Style::MacOs
        && pattern.anchor == Anchor::Root
        && covers(
            &glob,
            &real_file(path, folders),
            Path::new("/private"),
            false,
        )
}

fn real_file(path: &Path, folders: Folders) -> PathBuf {
    if Style::HERE == Style::Windows {
        return paths::real(&paths::as_stored(path, folders.project));
    }
    paths::real(path)
}

fn covers(glob: &Glob, path: &Path, base: &Path, matches_anywhere: bool) -> bool {
    let path = key(path);
    let relative = match below(&path, &key(base)) {
        Some(relative) => relative,
        None if matches_anywhere => path.trim_start_matches('/'),
        None => return false,
    };
    steps_to(relative).any(|(step, is_on_the_way)| glob.matches(step, is_on_the_way))
}
