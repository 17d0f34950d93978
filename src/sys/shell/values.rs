//! The variables that a script has set so far.

use super::Word;
use super::script::Assignment;
use std::collections::HashMap;

/// No path is longer. Without a bound, a run of `a=$a$a` would grow exponentially.
const MAX_VALUE_BYTES: usize = 4096;

#[derive(Default)]
pub struct Values(HashMap<String, String>);

impl Values {
    pub fn set(&mut self, name: &str, value: &str) {
        if value.len() > MAX_VALUE_BYTES {
            self.0.remove(name);
        } else {
            self.0.insert(name.to_owned(), value.to_owned());
        }
    }

    pub fn assign(&mut self, assignment: &Assignment) {
        let value = self.fill(&assignment.value);
        let mut text = self.0.remove(&assignment.name).unwrap_or_default();
        if !assignment.appends {
            text.clear();
        }
        if !value.has_variable() {
            self.set(&assignment.name, &(text + &value.text));
        }
    }

    /// The word with the known variables filled in. The others stay as they are written.
    pub fn fill(&self, word: &Word) -> Word {
        let mut filled = Word::default();
        let mut copied_to = 0;
        for (name, range) in &word.variables {
            filled.text.push_str(&word.text[copied_to..range.start]);
            let start = filled.text.len();
            match self.0.get(name) {
                Some(value) if start <= MAX_VALUE_BYTES => filled.text.push_str(value),
                _ => {
                    filled.text.push_str(&word.text[range.clone()]);
                    filled
                        .variables
                        .push((name.clone(), start..filled.text.len()));
                }
            }
            copied_to = range.end;
        }
        filled.text.push_str(&word.text[copied_to..]);
        filled.is_dynamic = filled.has_variable() || word.is_dynamic && !word.has_variable();
        filled
    }

    pub fn fill_all(&self, words: &[Word]) -> Vec<Word> {
        words.iter().map(|word| self.fill(word)).collect()
    }
}
