//! The shell in which a host starts its hooks and the model's commands: PowerShell on Windows.

use crate::env::Env;
use crate::sys::{self, shell};
use std::process::Command;

/// PowerShell ends a string at any of these.
const SINGLE_QUOTES: [char; 5] = ['\'', '\u{2018}', '\u{2019}', '\u{201a}', '\u{201b}'];

/// `posix_shell` is the one that the host takes on other systems.
pub fn command(env: &Env, posix_shell: &str, line: &str) -> Result<Command, String> {
    if cfg!(windows) {
        let mut command = Command::new(sys::find_powershell(env).ok_or("it finds no PowerShell")?);
        command.args(["-NoProfile", "-NonInteractive", "-Command", line]);
        return Ok(command);
    }
    let mut command = Command::new(posix_shell);
    command.args(["-c", line]);
    Ok(command)
}

/// One word that stands for `text`.
pub fn quote(text: &str) -> String {
    if cfg!(windows) {
        return quote_for_powershell(text);
    }
    shell::quote(text)
}

fn quote_for_powershell(text: &str) -> String {
    let mut word = String::from('\'');
    for letter in text.chars() {
        if SINGLE_QUOTES.contains(&letter) {
            word.push(letter);
        }
        word.push(letter);
    }
    word + "'"
}

/// A command that starts the program in `words`, and runs `fallback` if that fails.
pub fn run_or_else(words: &[&str], fallback: &str) -> String {
    let run = Vec::from_iter(words.iter().map(|word| quote(word))).join(" ");
    if cfg!(windows) {
        return format!("& {run}; if (!$?) {{ {fallback} }}");
    }
    format!("{run} || {{ {fallback}; }}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_gets_every_kind_of_single_quote_doubled() {
        assert_eq!(
            quote_for_powershell(r"C:\O'Neil’s $x"),
            r"'C:\O''Neil’’s $x'"
        );
    }
}
