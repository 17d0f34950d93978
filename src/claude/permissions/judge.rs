//! Finds the rule that stops a tool call.

use super::command_pattern::has_words_of;
use super::files::{files_of_call, sets_variables, unquoted};
use super::path_pattern::resolve;
use super::powershell::PowerShellSpellings;
use super::rule_set::{Entry, Kind};
use super::spellings::Spellings;
use super::wildcards::fits;
use super::{
    Access, BASH, Folders, List, POWERSHELL, PastLimits, PathKind, PathRules, RuleSet, domain,
};
use crate::claude::ToolCall;
use crate::json::Fields;
use crate::sys::paths::Style;
use crate::tables::{CLAUDE, forward};
use serde_json::Value;
use std::path::{PathBuf, is_separator};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ruling {
    pub list: List,
    /// The caller's index of the deciding rule.
    pub index: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Matched,
    /// The rule may concern a command that is too long or too deeply nested to be read.
    PastLimits,
}

impl RuleSet {
    /// `None` lets the call through. A `deny` beats an `ask`.
    #[must_use]
    pub fn judge(&self, call: &ToolCall, folders: Folders) -> Option<Ruling> {
        if self.is_empty() {
            return None;
        }
        [List::Deny, List::Ask].into_iter().find_map(|list| {
            let judge = Judge {
                set: self,
                list,
                call,
                folders,
            };
            judge.ruling()
        })
    }
}

/// Holds one call against one list.
struct Judge<'a> {
    set: &'a RuleSet,
    list: List,
    call: &'a ToolCall,
    folders: Folders<'a>,
}

impl<'a> Judge<'a> {
    fn ruling(&self) -> Option<Ruling> {
        let index = self
            .by_name()
            .or_else(|| self.by_field())
            .or_else(|| self.by_main_field());
        if let Some(index) = index {
            return Some(self.because(Cause::Matched, index));
        }
        if !CLAUDE.runs_commands(&self.call.name) {
            return None;
        }
        self.by_bash_command()
            .or_else(|| self.by_powershell_command())
            .or_else(|| self.by_files_of_command())
    }

    fn because(&self, cause: Cause, index: usize) -> Ruling {
        Ruling {
            list: self.list,
            index,
            cause,
        }
    }

    fn first(&self, kind: Kind, test: impl Fn(&Entry) -> bool) -> Option<usize> {
        let entry = self.set.entries(self.list, kind).find(test)?;
        Some(entry.index())
    }

    fn paths(&self, kind: PathKind) -> PathRules<'a> {
        PathRules::new(self.set, self.list, kind, self.folders)
    }

    fn by_name(&self) -> Option<usize> {
        self.first(Kind::Tool, |entry| fits(&entry.pattern(), &self.call.name))
    }

    fn by_field(&self) -> Option<usize> {
        self.first(Kind::Field, |entry| match entry.subject().split_once(' ') {
            Some((tool, field)) if tool == self.call.name => match self.call.input.field(field) {
                Value::String(text) => fits(&entry.pattern(), text.trim()),
                value @ (Value::Bool(_) | Value::Number(_)) => {
                    fits(&entry.pattern(), &value.to_string())
                }
                _ => false,
            },
            _ => false,
        })
    }

    fn by_main_field(&self) -> Option<usize> {
        let facts = &CLAUDE.permissions;
        let tool = self.call.name.as_str();
        let field = forward(facts.main_fields, tool)?;
        match tool {
            "WebFetch" => {
                let host = domain::host_of(self.call.input.text(field))?;
                self.first(Kind::Domain, |entry| {
                    domain::matches(&entry.pattern(), &host)
                })
            }
            "Agent" => {
                let name = self
                    .call
                    .input
                    .field(field)
                    .as_str()
                    .unwrap_or(facts.default_agent);
                self.first(Kind::Agent, |entry| entry.pattern() == name)
            }
            "Skill" => {
                let name = self.call.input.text(field).trim().trim_start_matches('/');
                self.first(Kind::Skill, |entry| fits(&entry.pattern(), name))
            }
            "Glob" => {
                let (rules, folder) = (self.paths(PathKind::Read), self.path_in(field));
                let start = fixed_folder(self.call.input.text("pattern"));
                let start = resolve(start, &folder, self.folders.home);
                rules.rule_for(&folder).or_else(|| rules.rule_for(&start))
            }
            _ if tool == "Read" || facts.search_tools.contains(&tool) => {
                self.paths(PathKind::Read).rule_for(&self.path_in(field))
            }
            _ if facts.edit_tools.contains(&tool) => {
                let path = self.path_in(field);
                match self.paths(PathKind::Edit).rule_for(&path) {
                    None if self.list == List::Deny => self.paths(PathKind::Read).rule_for(&path),
                    found => found,
                }
            }
            _ => None,
        }
    }

    fn path_in(&self, field: &str) -> PathBuf {
        resolve(
            self.call.input.text(field).trim(),
            self.folders.cwd,
            self.folders.home,
        )
    }

    fn by_bash_command(&self) -> Option<Ruling> {
        if self.call.name == POWERSHELL {
            return None;
        }
        let mut entries = self.set.entries(self.list, Kind::Command).peekable();
        entries.peek()?;
        let source = self.call.input.text("command");
        let is_opaque = sets_variables(source);
        let mut letters = format!("{source} {}", unquoted(source));
        if Style::HERE.ignores_case() {
            letters += &letters.to_ascii_lowercase();
        }
        let mut spellings = None;
        for entry in entries {
            let pattern = entry.pattern();
            if !(is_opaque || has_words_of(&pattern, &letters)) || entry.subject() != BASH {
                continue;
            }
            match spellings.get_or_insert_with(|| Spellings::of(source, self.call.script())) {
                Err(PastLimits) => return Some(self.because(Cause::PastLimits, entry.index())),
                Ok(spellings) if spellings.fit(&pattern) => {
                    return Some(self.because(Cause::Matched, entry.index()));
                }
                Ok(_) => {}
            }
        }
        None
    }

    /// A `Bash` rule is read as PowerShell too, where a host's shell takes that.
    fn by_powershell_command(&self) -> Option<Ruling> {
        let script = self.call.powershell_script()?;
        let source = self.call.input.text("command");
        let tool = if self.call.name == POWERSHELL {
            POWERSHELL
        } else {
            BASH
        };
        let mut spellings = None;
        let entries = self.set.entries(self.list, Kind::Command);
        for entry in entries.filter(|entry| entry.subject() == tool) {
            match spellings.get_or_insert_with(|| PowerShellSpellings::of(source, script)) {
                Err(PastLimits) => return Some(self.because(Cause::PastLimits, entry.index())),
                Ok(spellings) if spellings.fit(tool, &entry.pattern()) => {
                    return Some(self.because(Cause::Matched, entry.index()));
                }
                Ok(_) => {}
            }
        }
        None
    }

    fn by_files_of_command(&self) -> Option<Ruling> {
        // `ask` on a path holds for the file tools only.
        if self.list == List::Ask {
            return None;
        }
        let mut rules = self
            .set
            .paths(self.list, PathKind::Read)
            .chain(self.set.paths(self.list, PathKind::Edit));
        let first_rule = rules.find(|entry| !matches!(entry.kind, Kind::Exception(_)))?;
        let Ok(files) = files_of_call(self.call, self.folders) else {
            return Some(self.because(Cause::PastLimits, first_rule.index()));
        };
        let (mut reads, mut edits) = (None, None);
        for file in files.iter().filter(|file| !file.is_in_argument) {
            let rules = match file.access {
                Access::Read | Access::List => {
                    reads.get_or_insert_with(|| self.paths(PathKind::Read))
                }
                Access::Write => edits.get_or_insert_with(|| self.paths(PathKind::Edit)),
            };
            if let Some(index) = rules.rule_for(&file.path) {
                return Some(self.because(Cause::Matched, index));
            }
        }
        None
    }
}

/// `a/b/` of `a/b/*.rs`.
fn fixed_folder(glob: &str) -> &str {
    let fixed = glob.split(['*', '?', '[', '{']).next().unwrap_or_default();
    &fixed[..fixed.rfind(is_separator).map_or(0, |slash| slash + 1)]
}
