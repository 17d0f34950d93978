//! The URLs of a `web_fetch` call, which stand among the words of its prompt.

use crate::claude::ToolCall;
use crate::json::{Fields, LazyObject, Object};
use anyhow::{Result, ensure};
use indexmap::IndexSet;

/// JavaScript's `\s`, which differs from Rust's white space in two characters.
fn is_space(letter: char) -> bool {
    letter == '\u{feff}' || letter.is_whitespace() && letter != '\u{85}'
}

fn urls_in(prompt: &str) -> impl Iterator<Item = &str> {
    prompt.split(is_space).filter(|word| word.contains("://"))
}

/// A setting decides whether `url` or the prompt counts, so a guard sees the URLs of both.
pub fn of_call(input: &LazyObject) -> IndexSet<&str> {
    let direct = input.field("url").as_str();
    direct
        .into_iter()
        .chain(urls_in(input.text("prompt")))
        .collect()
}

/// Carries a hook's change over to every place that has the URL.
pub fn rewrite(mut input: Object, shown: &ToolCall, updated: &Object) -> Result<Object> {
    let (old, new) = (shown.input.text("url"), updated.text("url"));
    ensure!(urls_in(new).eq([new]), "the new `url` is not one");
    let is_reworded = !["", shown.input.text("prompt")].contains(&updated.text("prompt"));
    let wording = if is_reworded { updated } else { &input };

    let mut prompt = String::new();
    for word in wording.text("prompt").split_inclusive(is_space) {
        if word.trim_end_matches(is_space) == old {
            prompt.push_str(&word.replacen(old, new, 1));
        } else {
            prompt.push_str(word);
        }
    }
    if input.text("url") == old {
        input.insert("url".into(), new.into());
    } else if !urls_in(&prompt).any(|url| url == new) {
        prompt = format!("{new} {prompt}");
    }
    if !prompt.is_empty() {
        input.insert("prompt".into(), prompt.into());
    }
    Ok(input)
}
