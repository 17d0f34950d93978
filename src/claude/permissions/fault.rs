//! Why a rule stops nothing in Claude Code.

use super::label;
use crate::tables::{Reason, claude as gaps};

/// `instead` is a whole rule that works.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// It is not `Tool` or `Tool(pattern)`.
    Malformed,
    /// `Bash()` or `Bash(:*)`.
    EmptyPattern { instead: String },
    /// `bash`, or a tool that is gone.
    UnknownTool { instead: Option<String> },
    /// `Write(path)` or `Monitor(command)`: the pattern counts only under another tool's name.
    WrongTool { instead: String },
    /// The tool takes no such pattern, as in `Bash(command:x)` or `Agent(Ex*)`.
    IgnoredPattern { instead: String },
    /// `Read(/home/me/x)`, which counts from the project.
    AbsolutePath { instead: String },
    /// `Read(../x)`, `Read($HOME/x)` or `Read([x)`.
    UnmatchablePath { instead: Option<String> },
    /// `WebFetch(https://a.test)` or `WebFetch(domain:a.test:80)`.
    NotADomain { instead: String },
}

impl Fault {
    #[must_use]
    pub fn instead(&self) -> Option<&str> {
        match self {
            Self::Malformed => None,
            Self::UnknownTool { instead } | Self::UnmatchablePath { instead } => instead.as_deref(),
            Self::EmptyPattern { instead }
            | Self::WrongTool { instead }
            | Self::IgnoredPattern { instead }
            | Self::AbsolutePath { instead }
            | Self::NotADomain { instead } => Some(instead),
        }
    }

    /// Whether Claude Code skips the rule as it loads the file.
    #[must_use]
    pub fn is_of_syntax(&self) -> bool {
        matches!(self, Self::Malformed | Self::EmptyPattern { .. })
    }

    /// `rule` is the rule's label.
    #[must_use]
    pub fn reason(&self, rule: &str) -> Reason {
        let gap = match self {
            Self::Malformed => &gaps::RULE_MALFORMED,
            Self::EmptyPattern { .. } => &gaps::RULE_EMPTY,
            Self::UnknownTool { instead: None } => &gaps::RULE_UNKNOWN_TOOL,
            Self::UnknownTool { .. } => &gaps::RULE_MISNAMED_TOOL,
            Self::WrongTool { .. } => &gaps::RULE_WRONG_TOOL,
            Self::IgnoredPattern { .. } => &gaps::RULE_IGNORED_PATTERN,
            Self::AbsolutePath { .. } => &gaps::RULE_ABSOLUTE_PATH,
            Self::UnmatchablePath { instead: None } => &gaps::RULE_UNMATCHABLE_PATH,
            Self::UnmatchablePath { .. } => &gaps::RULE_MISWRITTEN_PATH,
            Self::NotADomain { .. } => &gaps::RULE_NOT_A_DOMAIN,
        };
        gap.reason(&[
            ("rule", rule),
            ("instead", &label(self.instead().unwrap_or_default())),
        ])
    }
}
