//! Finds out why a hook does not fire. It reads every layer of every host, and runs nothing.

mod context;
mod rules;
mod source_text;

pub use context::{DoctorContext, Live};

use crate::jsonc::Span;
use crate::places;
use crate::report::sarif::Level;
use crate::tables::Reason;
use std::path::Path;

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

pub struct Rule {
    pub id: &'static str,
    stage: Stage,
    check: fn(&DoctorContext, &mut Findings),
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
struct Findings {
    rule: &'static Rule,
    found: Vec<Finding>,
}

impl Findings {
    fn add(
        &mut self,
        level: Level,
        span: &Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) {
        self.found.push(Finding {
            stage: self.rule.stage,
            level,
            rule: self.rule.id,
            span: span.clone(),
            message: message.into(),
            help: help.into(),
        });
    }

    fn error(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Error, span, message, help);
    }

    fn warning(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Warning, span, message, help);
    }

    fn note(&mut self, span: &Span, message: impl Into<String>, help: impl Into<String>) {
        self.add(Level::Note, span, message, help);
    }

    fn reason(&mut self, level: Level, span: &Span, reason: &Reason) {
        self.add(level, span, &reason.why, &reason.fix);
    }
}

pub fn rule_ids() -> impl Iterator<Item = &'static str> {
    rules::ALL.iter().map(|rule| rule.id)
}

pub fn examine(context: &DoctorContext) -> Vec<Finding> {
    let mut found = Vec::new();
    for rule in rules::ALL {
        let mut findings = Findings {
            rule,
            found: Vec::new(),
        };
        (rule.check)(context, &mut findings);
        found.append(&mut findings.found);
    }
    found.sort();
    found.dedup();
    found
}

impl Finding {
    /// By `RULE`, `RULE@FILE` or `RULE@FILE:LINE`.
    pub fn is_silenced_by(&self, entry: &str, project: &Path) -> bool {
        let Some((rule, place)) = entry.split_once('@') else {
            return entry == self.rule;
        };
        if rule != self.rule {
            return false;
        }
        let file = places::shown(&self.span.file, project);
        place == file || place == format!("{file}:{}", self.span.line)
    }
}
