//! Finds out why a hook does not fire. It reads every layer of every host, and runs nothing.

mod exam;
mod rules;
mod source_text;

pub use exam::{DoctorContext, Live};

use crate::json::Span;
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
        ["Never loaded", "Never matched", "Ran but was ignored"][self as usize]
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
        let Rule {
            id: rule, stage, ..
        } = *self.rule;
        self.found.push(Finding {
            stage,
            level,
            rule,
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

pub fn examine(exam: &DoctorContext) -> Vec<Finding> {
    let of_rule = |rule: &'static Rule| {
        let mut findings = Findings {
            rule,
            found: Vec::new(),
        };
        (rule.check)(exam, &mut findings);
        findings.found
    };
    let mut found: Vec<_> = rules::ALL.iter().copied().flat_map(of_rule).collect();
    found.sort();
    found.dedup();
    found
}

impl Finding {
    /// By `RULE`, `RULE@FILE` or `RULE@FILE:LINE`.
    pub fn is_silenced_by(&self, entry: &str, project: &Path) -> bool {
        let (rule, place) = entry
            .split_once('@')
            .map_or((entry, None), |(rule, place)| (rule, Some(place)));
        rule == self.rule
            && place.is_none_or(|place| {
                let file = places::shown(&self.span.file, project);
                place == file || place == format!("{file}:{}", self.span.line)
            })
    }
}
