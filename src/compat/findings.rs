//! What a rule of `doctor` finds. Hosts have rules of their own, so this lies below them.

use crate::jsonc::Span;
use crate::tables::Reason;
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Note,
}

/// How far a hook gets before it fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    NeverLoaded,
    NeverMatched,
    Ignored,
}

impl Stage {
    pub fn name(self) -> &'static str {
        match self {
            Self::NeverLoaded => "Never loaded",
            Self::NeverMatched => "Never matched",
            Self::Ignored => "Ran but was ignored",
        }
    }
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Finding {
    pub stage: Stage,
    pub level: Level,
    pub rule: &'static str,
    pub span: Span,
    pub message: String,
    pub help: String,
}

/// Collects what one rule finds.
pub struct Findings {
    rule: &'static str,
    stage: Stage,
    found: Vec<Finding>,
}

impl Findings {
    pub fn new(rule: &'static str, stage: Stage) -> Self {
        Self {
            rule,
            stage,
            found: Vec::new(),
        }
    }

    pub fn add(
        &mut self,
        level: Level,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.found.push(Finding {
            stage: self.stage,
            level,
            rule: self.rule,
            span: span.clone(),
            message: message.into(),
            help: help.into(),
        });
    }

    pub fn error(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Error, span, message, help);
    }

    pub fn warning(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Warning, span, message, help);
    }

    pub fn note(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Note, span, message, help);
    }

    pub fn reason(&mut self, level: Level, span: &Span, reason: &Reason) {
        self.add(level, span, &reason.why, &reason.fix);
    }

    pub fn into_vec(self) -> Vec<Finding> {
        self.found
    }
}
