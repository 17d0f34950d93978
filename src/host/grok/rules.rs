//! Grok reads Claude's rules itself, with another meaning. No hook can bring back what it refuses.

use super::table::{
    ASK_REFUSES, RULE_ANYWHERE, RULE_APPLIED, RULE_EXCEPTION, RULE_LONGER_COMMANDS,
    RULE_LONGER_WORDS, RULE_QUESTION_MARK, RULE_SUBDOMAINS, RULE_WHOLE_KIND, TABLE,
};
use crate::claude::permissions::{CommandForm, Fault, List, LoadedRule, Rule, Target};
use crate::compat::RuleAssessment;
use crate::host::Incoming;
use crate::sys::paths::absolute;
use crate::tables::Gap;
use std::collections::BTreeSet;
use std::path::PathBuf;

pub fn assess(loaded: &LoadedRule) -> RuleAssessment {
    let mut assessment = RuleAssessment::of(loaded, &TABLE);
    match &loaded.parsed {
        Ok(rule) => {
            if let Some(gap) = wider_meaning(rule) {
                assessment.add(gap.reason(&[]));
            }
            if rule.list == List::Ask {
                assessment.add(ASK_REFUSES.reason(&[]));
            }
        }
        Err(fault) if is_applied_anyway(&loaded.label, fault) => {
            assessment.reasons.insert(0, RULE_APPLIED.reason(&[]));
        }
        Err(_) => {}
    }
    assessment
}

fn wider_meaning(rule: &Rule) -> Option<&'static Gap> {
    match &rule.target {
        Target::Command { form, pattern } if rule.tool == "Bash" => match form {
            CommandForm::Exact => Some(&RULE_LONGER_COMMANDS),
            CommandForm::Prefix => Some(&RULE_LONGER_WORDS),
            CommandForm::Wildcard if pattern.contains('?') => Some(&RULE_QUESTION_MARK),
            CommandForm::Wildcard => None,
        },
        Target::Path { pattern, .. } if pattern.is_exception => Some(&RULE_EXCEPTION),
        Target::Path { pattern, .. } if pattern.glob.starts_with("**/") => Some(&RULE_ANYWHERE),
        Target::Domain(host) if !host.contains('*') => Some(&RULE_SUBDOMAINS),
        Target::EveryCall if matches!(&*rule.tool, "Read" | "Edit" | "Write" | "Grep" | "Glob") => {
            Some(&RULE_WHOLE_KIND)
        }
        _ => None,
    }
}

fn is_applied_anyway(rule: &str, fault: &Fault) -> bool {
    match fault {
        Fault::WrongTool { .. } => rule.starts_with("Write("),
        Fault::EmptyPattern { .. } => rule == "Bash()",
        Fault::NotADomain { .. } => rule.starts_with("WebFetch(http"),
        Fault::AbsolutePath { .. } => true,
        _ => false,
    }
}

/// Grok attaches each file that a word names after an `@`, which may end in a range of lines.
pub fn attached_files(incoming: Incoming, prompt: &str) -> Vec<PathBuf> {
    let mut names = BTreeSet::new();
    for word in prompt.split_whitespace() {
        if let Some(name) = after_at_sign(word) {
            names.insert(name);
            names.extend(name.rsplit_once(':').map(|(file, _lines)| file));
        }
    }
    let files = names.iter().map(|it| absolute(&incoming.envelope.cwd, it));
    files.filter(|file| file.is_file()).collect()
}

/// The `@` of a mail address does not count.
fn after_at_sign(word: &str) -> Option<&str> {
    let (at, _) = word.match_indices('@').find(|(at, _)| {
        !word[..*at].ends_with(|letter: char| letter.is_alphanumeric() || letter == '_')
    })?;
    let name = &word[at + 1..];
    Some(name.strip_prefix('@').unwrap_or(name))
}
