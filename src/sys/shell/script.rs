//! What a piece of shell text does, as far as its syntax tells. Nothing here runs it.

use super::Word;
use std::collections::HashSet;
use std::ops::Range;

#[derive(Debug)]
pub struct SimpleCommand {
    pub words: Vec<Word>,
    /// Where it is written, with its quotes and assignments.
    pub range: Range<usize>,
    /// It follows `&&`, so a failure may be that of an earlier command.
    pub is_conditional: bool,
    /// It follows `|`.
    pub is_piped: bool,
    /// It is part of another command's argument.
    pub is_nested: bool,
}

impl SimpleCommand {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| &word.text)
    }
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    /// The whole expansion, as in `${NAME:-default}`.
    pub range: Range<usize>,
    /// The shell will split its value at spaces.
    pub is_split: bool,
    pub is_quoted: bool,
}

/// `NAME=value` or `NAME+=value`, where it outlasts one command.
#[derive(Debug)]
pub struct Assignment {
    pub name: String,
    pub value: Word,
    pub appends: bool,
}

#[derive(Debug)]
pub enum Action {
    /// An index of `Script::commands`.
    Run(usize),
    /// An index of `Script::redirects`.
    Read(usize),
    /// An index of `Script::redirects`.
    Write(usize),
    Assign(Assignment),
}

#[derive(Debug)]
pub struct Step {
    pub action: Action,
    /// It is inside an unquoted `$( )` or `<( )` that is an argument of another command.
    pub is_in_argument: bool,
}

#[derive(Debug, Default)]
#[allow(clippy::struct_excessive_bools)]
pub struct Script {
    pub commands: Vec<SimpleCommand>,
    pub variables: Vec<Variable>,
    pub assigned: Vec<String>,
    /// The files after `<`, `>` and their like.
    pub redirects: Vec<Word>,
    /// Commands, redirections and assignments, in the order in which they are written.
    pub steps: Vec<Step>,
    /// Comments and the text of here-documents, in order.
    pub prose: Vec<Range<usize>>,
    /// The `$( )` in here-documents that the grammar takes for text.
    pub(super) unread: Vec<Range<usize>>,
    pub is_understood: bool,
    /// It is too long or too deeply nested to be read to its end.
    pub is_past_limits: bool,
    /// It has a subshell, a `{ }` group, a function, a `case`, or a redirection of no command.
    pub has_group: bool,
    /// It has a loop, an `if` or a `$( )`.
    pub has_block: bool,
    /// It has a here-document that the shell expands, and that may be another script.
    pub has_open_document: bool,
}

impl Script {
    pub fn parse(source: &str) -> Self {
        super::reader::read(source)
    }

    /// Only `commands`, `redirects` and `steps` are filled in. Variables' names are in upper case.
    /// What is not understood has been guessed at already.
    pub fn parse_powershell(source: &str) -> Self {
        super::powershell::read(source)
    }

    /// A guess at what the parser could not read. It knows no quotes, so it finds too much.
    pub fn guess_at_unread(&self, source: &str) -> Option<Self> {
        if !self.is_understood {
            Some(super::rough::split(
                source,
                std::iter::once(0..source.len()),
            ))
        } else if self.unread.is_empty() {
            None
        } else {
            Some(super::rough::split(source, self.unread.iter().cloned()))
        }
    }

    /// Variables that the script reads and must get from its environment.
    pub fn inherited(&self) -> impl Iterator<Item = &Variable> {
        let mut own: HashSet<&String> = self.assigned.iter().collect();
        for command in &self.commands {
            if command.program() == "read" {
                own.extend(command.words.iter().map(|word| &word.text));
            }
        }
        self.variables.iter().filter(move |variable| {
            let is_positional = variable
                .name
                .starts_with(|first: char| first.is_ascii_digit());
            !is_positional && !own.contains(&variable.name)
        })
    }

    /// The source without its comments and the text of its here-documents.
    pub fn without_prose(&self, source: &str) -> String {
        let mut code = String::new();
        let mut copied_to = 0;
        for range in &self.prose {
            if range.start >= copied_to {
                code.push_str(&source[copied_to..range.start]);
                copied_to = range.end;
            }
        }
        code + &source[copied_to..]
    }
}
