//! The texts that Claude Code holds a `Bash(…)` pattern against, for one line of shell.

use super::PastLimits;
use super::command_pattern::{CommandPattern, CommandText, has_words_of};
use super::wrappers::{layers, program_name, usual_spelling};
use crate::sys::paths::Style;
use crate::sys::shell::{Action, Script, Values, Word, joined};
use std::collections::HashSet;

pub struct Spellings {
    whole_line: CommandText,
    texts: HashSet<CommandText>,
    /// All of the texts in one, to rule out most patterns without compiling them.
    all: String,
}

impl Spellings {
    pub fn of(source: &str, script: &Script) -> Result<Self, PastLimits> {
        if script.is_past_limits {
            return Err(PastLimits);
        }
        let mut spellings = Self {
            whole_line: CommandText::new(source),
            texts: HashSet::new(),
            all: source.to_owned(),
        };
        let has_unknowns = spellings.add_commands(source, script)?;
        // A `*` spans several commands only in a line with a pipe or a redirection, or an unclear one.
        let has_pipe = script.commands.iter().any(|command| command.is_piped);
        let has_redirect = !script.redirects.is_empty();
        let is_unclear = has_unknowns || script.has_group || !script.is_understood;
        if has_pipe || is_unclear || has_redirect && script.has_block {
            spellings.add(&script.without_prose(source));
        }
        if has_pipe || is_unclear || has_redirect {
            spellings.add_rejoined(script)?;
        }
        if let Some(guess) = script.guess_at_unread(source) {
            spellings.add_commands(source, &guess)?;
        }
        Ok(spellings)
    }

    pub fn fit(&self, pattern: &str) -> bool {
        if !has_words_of(pattern, &self.all) {
            return false;
        }
        let pattern = CommandPattern::new(pattern);
        let is_the_whole_line = match &pattern {
            CommandPattern::Exact(text) | CommandPattern::Prefix(text) => {
                text == self.whole_line.as_str()
            }
            CommandPattern::Wildcard(_) => false,
        };
        is_the_whole_line || self.texts.iter().any(|text| pattern.matches(text))
    }

    fn add(&mut self, text: &str) {
        if self.texts.insert(CommandText::new(text)) {
            self.all.extend(["\n", text]);
        }
    }

    /// Returns whether any word's value is unknown.
    fn add_commands(&mut self, source: &str, script: &Script) -> Result<bool, PastLimits> {
        let mut values = Values::default();
        let mut has_unknowns = false;
        for step in &script.steps {
            match &step.action {
                Action::Assign(assignment) => values.assign(assignment),
                Action::Run(index) => {
                    let command = &script.commands[*index];
                    let filled = values.fill_all(&command.words);
                    has_unknowns |= command.is_nested || filled.iter().any(|word| word.is_dynamic);
                    self.add(&source[command.range.clone()]);
                    if command.words.iter().any(Word::has_variable) {
                        self.add_words(source, without_unknowns(&filled))?;
                        self.add_words(source, filled)?;
                    }
                    self.add_words(source, command.words.clone())?;
                }
                Action::Read(_) | Action::Write(_) => {}
            }
        }
        Ok(has_unknowns)
    }

    /// Behind each wrapper, with and without the program's folder and the arguments' quotes.
    fn add_words(&mut self, source: &str, words: Vec<Word>) -> Result<(), PastLimits> {
        for layer in layers(words)? {
            let Some((program, arguments)) = layer.split_first() else {
                continue;
            };
            let written: Vec<_> = arguments
                .iter()
                .map(|word| word.as_written(source))
                .collect();
            let mut programs = vec![
                program.as_written(source),
                &program.text,
                program_name(&program.text),
            ];
            let usual = usual_spelling(Style::HERE, &program.text);
            programs.extend(usual.as_deref());
            programs.dedup();
            let mut tails = vec![written.join(" "), joined(arguments)];
            tails.dedup();
            for program in programs {
                for tail in &tails {
                    self.add(&format!("{program} {tail}"));
                }
            }
        }
        Ok(())
    }

    /// The line without quotes, redirections and a leading wrapper, with one space around operators.
    fn add_rejoined(&mut self, script: &Script) -> Result<(), PastLimits> {
        let mut commands = script.commands.iter().filter(|command| !command.is_nested);
        let Some(first) = commands.next() else {
            return Ok(());
        };
        let mut rest = String::new();
        for command in commands {
            if command.is_piped {
                rest.push_str(" | ");
            } else if command.is_conditional {
                rest.push_str(" && ");
            } else {
                rest.push_str("; ");
            }
            rest.push_str(&joined(&command.words));
        }
        for layer in layers(first.words.clone())? {
            self.add(&(joined(&layer) + &rest));
        }
        Ok(())
    }
}

/// An argument that is an unknown variable may be empty. An unknown program stays unknown.
fn without_unknowns(words: &[Word]) -> Vec<Word> {
    let mut known = Vec::new();
    for word in words {
        if known.is_empty() || !word.is_only_a_variable() {
            known.push(word.clone());
        }
    }
    known
}
