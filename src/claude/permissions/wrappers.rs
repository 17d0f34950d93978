//! Programs such as `sudo` and `timeout`, which start the command in their arguments.

use super::PastLimits;
use super::arguments::{Argument, Arguments, has_flag};
use crate::sys::paths::Style;
use crate::sys::shell::Word;
use crate::tables::{CLAUDE, ClaudeWrapper, List};

/// Each wrapper copies the words after it, so their number must be bounded.
const MAX_WRAPPERS: usize = 32;

/// `rm` for `/usr/bin/rm` and for `rm.exe`.
pub fn program_name(word: &str) -> &str {
    let name = word.rsplit('/').next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}

pub fn has_name(names: List, program: &str) -> bool {
    let mut names = names.iter();
    names.any(|name| Style::HERE.is_same_program(name, program))
}

/// The name in lower case, where that is another text that starts the same program.
pub fn usual_spelling(style: Style, word: &str) -> Option<String> {
    if !style.ignores_case() || !word.contains(|it: char| it.is_ascii_uppercase()) {
        return None;
    }
    Some(program_name(&word.to_ascii_lowercase()).to_owned())
}

pub fn wrapper_named(word: &str) -> Option<&'static ClaudeWrapper> {
    let name = program_name(word);
    CLAUDE
        .wrappers
        .iter()
        .find(|wrapper| has_name(wrapper.names, name))
}

/// The command, and then each command inside it: `sudo nice make`, `nice make`, `make`.
pub fn layers(words: Vec<Word>) -> Result<Vec<Vec<Word>>, PastLimits> {
    let mut layers = vec![words];
    while let Some(inner) = layers.last().and_then(|outer| wrapped_command(outer)) {
        if layers.len() > MAX_WRAPPERS {
            return Err(PastLimits);
        }
        layers.push(inner);
    }
    Ok(layers)
}

fn wrapped_command(words: &[Word]) -> Option<Vec<Word>> {
    let (program, rest) = words.split_first()?;
    let wrapper = wrapper_named(&program.text)?;
    let mut arguments = Arguments::new(rest, &[wrapper.valued, wrapper.command_options]);
    let mut own_operands = wrapper.operands.unwrap_or(0);
    let mut command: Vec<Word> = loop {
        match arguments.next()? {
            Argument::Flags(flags) if has_flag(flags, wrapper.starts_nothing) => return None,
            Argument::Option { name, value } if wrapper.command_options.contains(&name) => {
                break value.split_whitespace().map(Word::literal).collect();
            }
            Argument::Operand(_) if own_operands > 0 => own_operands -= 1,
            Argument::Operand(word) if !is_setting(&word.text, wrapper) => {
                break vec![word.clone()];
            }
            _ => {}
        }
    };
    command.extend_from_slice(arguments.rest);
    Some(command)
}

/// `A=1`, or a priority or mask that the wrapper takes before the command.
fn is_setting(word: &str, wrapper: &ClaudeWrapper) -> bool {
    let is_number = word.starts_with(|first: char| first.is_ascii_digit());
    let is_assignment = word
        .split_once('=')
        .is_some_and(|(name, _)| !name.contains([' ', '/']));
    is_assignment || wrapper.takes_number && is_number
}
