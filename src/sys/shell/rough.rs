//! Splits shell text at its operators, for text that the parser does not understand.

use super::Word;
use super::script::{Action, Script, SimpleCommand, Step};
use std::ops::Range;

const SEPARATORS: [char; 7] = [';', '&', '|', '\n', '(', ')', '`'];
const KEYWORDS: [&str; 8] = ["{", "if", "then", "elif", "else", "while", "until", "do"];

pub fn split(source: &str, ranges: impl Iterator<Item = Range<usize>>) -> Script {
    let mut script = Script::default();
    for range in ranges {
        read_range(source, range, &mut script);
    }
    script
}

/// The outermost `$( )` in the text of a here-document, going by the parentheses alone.
pub fn substitutions(source: &str, document: Range<usize>) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let (mut start, mut depth) = (0, 0_usize);
    for at in document {
        let before = &source.as_bytes()[..at];
        match source.as_bytes()[at] {
            b'(' if depth > 0 => depth += 1,
            b'(' if before.ends_with(b"$") && !before.ends_with(b"\\$") => (start, depth) = (at, 1),
            b')' if depth > 0 => {
                depth -= 1;
                if depth == 0 {
                    found.push(start..at + 1);
                }
            }
            _ => {}
        }
    }
    found
}

fn read_range(source: &str, range: Range<usize>, script: &mut Script) {
    let mut start = range.start;
    for piece in source[range].split(SEPARATORS) {
        let words = read_piece(piece, script);
        if !words.is_empty() {
            push_step(&mut script.steps, Action::Run(script.commands.len()));
            script.commands.push(SimpleCommand {
                words,
                range: start..start + piece.len(),
                is_conditional: false,
                is_piped: source[..start].ends_with('|'),
                is_nested: false,
            });
        }
        start += piece.len() + 1;
    }
}

/// Adds the piece's redirections to the script, and returns its other words.
fn read_piece(piece: &str, script: &mut Script) -> Vec<Word> {
    let plain = piece
        .replace(['"', '\'', '\\'], "")
        .replace('>', " > ")
        .replace('<', " < ");
    let mut words = Vec::new();
    let mut previous = "";
    for token in plain.split_whitespace() {
        if token != "<" && token != ">" {
            if previous == "<" || previous == ">" {
                let index = script.redirects.len();
                let action = if previous == "<" {
                    Action::Read(index)
                } else {
                    Action::Write(index)
                };
                push_step(&mut script.steps, action);
                script.redirects.push(Word::literal(token));
            } else if !words.is_empty() || !(KEYWORDS.contains(&token) || token.contains('=')) {
                words.push(Word::literal(token));
            }
        }
        previous = token;
    }
    words
}

fn push_step(steps: &mut Vec<Step>, action: Action) {
    steps.push(Step {
        action,
        is_in_argument: false,
    });
}
