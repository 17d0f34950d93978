//! Tells the files among a cmdlet's arguments from its other values.

use super::Named;
use crate::sys::shell::Word;
use crate::tables::{CLAUDE, ClaudeFileProgram, List};

/// A shorter start of a name may be that of a switch, as in `-r` and `-re` for `-Recurse`.
const SHORTEST_ABBREVIATION: usize = 3;
/// `FileSystem::C:\x` is `C:\x`.
const PROVIDER: &str = "filesystem::";

pub(super) fn named_by(cmdlet: &ClaudeFileProgram, mut words: &[Word]) -> Named<'static> {
    let facts = &CLAUDE.powershell_commands;
    let mut named = Named::default();
    let mut positional = Vec::new();
    let mut patterns = cmdlet.script_operands.unwrap_or(0);
    let mut switches = 0;
    while let Some(word) = words.split_off_first() {
        let Some(parameter) = word.text.strip_prefix('-') else {
            positional.push(word);
            continue;
        };
        let (name, attached) = parameter.split_once(':').unwrap_or((parameter, ""));
        let name = name.to_lowercase();
        let lists = [
            facts.path_parameters,
            cmdlet.destination_options,
            cmdlet.file_options,
            cmdlet.script_options,
            facts.valued_parameters,
        ];
        if !lists.iter().any(|list| is_among(&name, list)) {
            switches += 1;
            continue;
        }
        let value = match attached {
            "" => words.split_off_first().cloned().unwrap_or_default(),
            _ => Word::literal(attached),
        };
        if is_among(&name, facts.path_parameters) {
            named.operands.extend(files_in(&value));
        } else if is_among(&name, cmdlet.destination_options) {
            named.destination = Some(value);
        } else if is_among(&name, cmdlet.file_options) {
            named.option_files.push(value);
        } else if is_among(&name, cmdlet.script_options) {
            patterns = 0;
        }
    }
    if cmdlet.has_destination && named.destination.is_none() {
        let has_one = positional.len() > usize::from(named.operands.is_empty());
        let last = if has_one { positional.pop() } else { None };
        named.destination = Some(last.cloned().unwrap_or_else(|| Word::literal(".")));
    }
    if cmdlet.takes_content {
        // What looks like a switch may have taken a word for its value.
        positional.truncate(usize::from(named.operands.is_empty()) + switches);
    }
    let files = positional.into_iter().skip(patterns).flat_map(files_in);
    named.operands.extend(files);
    named
}

fn is_among(typed: &str, names: List) -> bool {
    names.iter().any(|name| {
        *name == typed || typed.len() >= SHORTEST_ABBREVIATION && name.starts_with(typed)
    })
}

/// A comma may separate the items of a list, or be part of a quoted name.
fn files_in(word: &Word) -> Vec<Word> {
    let mut files = Vec::new();
    if word.text.contains(',') {
        files.push(word.clone());
    }
    for item in word.text.split(',') {
        if word.has_variable() && item.contains('$') {
            continue;
        }
        let start = item.to_ascii_lowercase().find(PROVIDER);
        files.push(Word::literal(
            &item[start.map_or(0, |at| at + PROVIDER.len())..],
        ));
    }
    // The variable may name any file, so the cmdlet's default does not apply.
    if files.is_empty() {
        files.push(word.clone());
    }
    files
}
