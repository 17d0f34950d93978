//! Claude Code's verdict on a tool call, from `permissions.deny` and `permissions.ask`.
//!
//! Parse each rule with [`Rule::parse`], gather the live ones in a [`RuleSet`], and ask it to
//! [`judge`](RuleSet::judge) a call. Nothing here starts a process or reads the environment.
//! `tests/permissions_oracle` compares the verdicts with those of the real Claude Code.

mod arguments;
pub(super) mod command_pattern;
mod domain;
mod fault;
mod files;
mod judge;
mod label;
mod loaded;
pub(super) mod path_pattern;
mod path_rules;
pub(super) mod powershell;
mod rule;
mod rule_set;
mod search;
mod spellings;
pub(super) mod syntax;
#[cfg(test)]
mod tests;
pub(super) mod wildcards;
pub(super) mod wrappers;

pub use command_pattern::CommandForm;
pub use fault::Fault;
pub use files::{Access, FileUse, files_of_call};
pub use judge::{Cause, Ruling};
pub use label::label;
pub use loaded::LoadedRule;
pub use path_pattern::{Anchor, PathPattern};
pub use path_rules::PathRules;
pub use powershell::plain_program;
pub(super) use rule::is_mcp_server;
pub use rule::{List, PathKind, Rule, Source, Target};
pub use rule_set::RuleSet;
pub use search::{IgnoredFiles, MAX_WALKED, TooManyFiles};
pub use wildcards::fits;
pub use wrappers::layers as command_layers;

use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const BASH: &str = "Bash";
pub const POWERSHELL: &str = "PowerShell";

/// Where a call happens. Each path is absolute.
#[derive(Clone, Copy, Debug)]
pub struct Folders<'a> {
    pub home: &'a Path,
    /// Where the session started.
    pub project: &'a Path,
    /// Where the call runs. A relative pattern counts from here and from the project.
    pub cwd: &'a Path,
    pub monorepo: Option<&'a Monorepo>,
}

/// What else a relative pattern counts from, in a session that has the rules of several projects.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Monorepo {
    /// Where the host was started.
    pub start: PathBuf,
    /// By the number of a settings file, the project that takes the place of `Folders::project`.
    pub projects: BTreeMap<usize, PathBuf>,
}

/// A command that is too long or too deeply nested to be read to its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PastLimits;
