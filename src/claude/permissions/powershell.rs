//! Holds a command pattern against PowerShell text: without case, and with aliases resolved.

use super::PastLimits;
use super::arguments::{Argument, Arguments};
use super::command_pattern::{CommandPattern, CommandText, has_words_of};
use super::files::program_named;
use super::wrappers::layers;
use crate::sys::shell::{Action, Script, Values, Word, joined};
use crate::tables::{CLAUDE, ClaudeFileProgram};
use std::collections::HashSet;

/// Every text is in lower case.
pub struct PowerShellSpellings {
    commands: HashSet<CommandText>,
    whole_line: CommandText,
    /// All of the texts in one, to rule out most patterns without compiling them.
    all: String,
}

impl PowerShellSpellings {
    pub fn of(source: &str, script: &Script) -> Result<Self, PastLimits> {
        if script.is_past_limits {
            return Err(PastLimits);
        }
        let all = source.to_lowercase();
        let mut spellings = Self {
            commands: HashSet::new(),
            whole_line: CommandText::new(&all),
            all,
        };
        let mut values = Values::default();
        for step in &script.steps {
            match &step.action {
                Action::Assign(assignment) => values.assign(assignment),
                Action::Run(index) => {
                    let command = &script.commands[*index];
                    spellings.add(&source[command.range.clone()]);
                    spellings.add_words(source, command.words.clone())?;
                    if command.words.iter().any(Word::has_variable) {
                        spellings.add_words(source, values.fill_all(&command.words))?;
                    }
                }
                Action::Read(_) | Action::Write(_) => {}
            }
        }
        if script.commands.iter().any(|command| command.is_piped) {
            spellings
                .commands
                .insert(CommandText::new(&source.to_lowercase()));
        }
        Ok(spellings)
    }

    /// Claude Code holds a `PowerShell` pattern against the whole line too, and a `Bash` pattern
    /// only where the line has a pipe.
    pub fn fit(&self, tool: &str, pattern: &str) -> bool {
        let pattern = pattern.to_lowercase();
        let mut readings = vec![with_plain_program(&pattern.replace('\\', "/")), pattern];
        readings.dedup();
        for reading in readings.iter().filter(|it| has_words_of(it, &self.all)) {
            let reading = CommandPattern::new(reading);
            if tool == super::POWERSHELL && reading.matches(&self.whole_line)
                || self.commands.iter().any(|text| reading.matches(text))
            {
                return true;
            }
        }
        false
    }

    fn add(&mut self, text: &str) {
        let text = text.to_lowercase();
        if text.contains('\\') {
            self.add(&text.replace('\\', "/"));
        }
        if self.commands.insert(CommandText::new(&text)) {
            self.all.extend(["\n", &text]);
        }
    }

    fn add_words(&mut self, source: &str, words: Vec<Word>) -> Result<(), PastLimits> {
        for layer in layers(words)? {
            let Some((program, arguments)) = layer.split_first() else {
                continue;
            };
            let name = plain_program(&program.text);
            let written: Vec<_> = arguments.iter().map(|it| it.as_written(source)).collect();
            let mut tails = vec![written.join(" "), joined(arguments)];
            tails.extend(from_subcommand(&name, arguments));
            tails.dedup();
            for tail in tails {
                self.add(&format!("{} {tail}", program.text));
                self.add(&format!("{name} {tail}"));
            }
        }
        Ok(())
    }
}

/// `push x` for the arguments of `git -C . push x`.
fn from_subcommand(program: &str, arguments: &[Word]) -> Option<String> {
    let program = program_named(program).filter(|it| it.has_subcommands)?;
    let mut arguments = Arguments::new(arguments, &[program.valued]);
    loop {
        if let Argument::Operand(word) = arguments.next()? {
            return Some(format!("{} {}", word.text, joined(arguments.rest)));
        }
    }
}

/// In lower case, without a folder, a module or an ending, and an alias as its cmdlet.
pub fn plain_program(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word);
    let name = name.to_lowercase();
    let mut endings = CLAUDE.powershell_commands.program_endings.iter();
    let name = endings
        .find_map(|ending| name.strip_suffix(ending))
        .unwrap_or(&name);
    cmdlet_named(name).map_or(name, |it| it.names[0]).to_owned()
}

pub fn cmdlet_named(name: &str) -> Option<&'static ClaudeFileProgram> {
    CLAUDE.cmdlets.iter().find(|it| it.names.contains(&name))
}

/// The pattern with its first word as [`plain_program`] gives it.
fn with_plain_program(pattern: &str) -> String {
    let pattern = pattern.trim_start();
    let end = pattern
        .find(' ')
        .or(pattern.strip_suffix(":*").map(str::len));
    let (program, rest) = pattern.split_at(end.unwrap_or(pattern.len()));
    // Without its folder, `./scripts/*` would be every command.
    if program.contains(['*', '/']) {
        return pattern.to_owned();
    }
    plain_program(program) + rest
}
