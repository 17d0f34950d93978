//! Printing and asking. A reader that has gone away is no error.

use crate::report::text::{BOLD, Page, RED, YELLOW, paint, safe, safe_json};
use serde::Serialize;
use std::io::{self, IsTerminal, Write};

/// False once nobody reads any more.
pub fn print(page: &Page) -> bool {
    let stdout = io::stdout();
    let is_plain = anstream::AutoStream::choice(&stdout) == anstream::ColorChoice::Never;
    // Stripping the styles first takes one write. The stream would write each styled piece apart.
    if is_plain {
        raw(anstream::adapter::strip_str(&page.0).to_string().as_bytes())
    } else {
        anstream::stdout().write_all(page.0.as_bytes()).is_ok()
    }
}

pub fn say(text: &str) {
    let mut page = Page::default();
    page.raw(safe(text));
    print(&page);
}

pub fn raw(bytes: &[u8]) -> bool {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(bytes).and_then(|()| stdout.flush()) {
        Err(failure) if failure.kind() != io::ErrorKind::BrokenPipe => {
            error(&format!("cannot write the output: {failure}"));
            std::process::exit(super::Exit::Error as i32);
        }
        written => written.is_ok(),
    }
}

/// Exact for a file or a pipe, and safe for a terminal.
pub fn patch(text: &str) {
    if io::stdout().is_terminal() {
        for line in text.lines() {
            say(line);
        }
    } else {
        raw(text.as_bytes());
    }
}

pub fn json(document: &impl Serialize) {
    let json = serde_json::to_string_pretty(document).expect("reports are plain data");
    raw((safe_json(json) + "\n").as_bytes());
}

/// False once nobody reads any more.
pub fn json_lines(items: &[impl Serialize]) -> bool {
    let lines = items
        .iter()
        .map(|item| serde_json::to_string(item).expect("reports are plain data") + "\n");
    raw(safe_json(lines.collect()).as_bytes())
}

pub fn error(text: &str) {
    writeln!(
        anstream::stderr(),
        "{} {}",
        paint(RED.bold(), "error:"),
        safe(text)
    )
    .ok();
}

pub fn warn(text: &str) {
    writeln!(
        anstream::stderr(),
        "{} {}",
        paint(YELLOW.bold(), "warning:"),
        safe(text)
    )
    .ok();
}

pub fn aside(text: &str) {
    writeln!(io::stderr(), "{}", safe(text)).ok();
}

pub fn can_ask() -> bool {
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Reads whole lines and never changes the terminal's mode, so Ctrl-C leaves it as it was.
/// Enter takes `default`. `None` is the end of input.
pub fn ask(
    question: &str,
    choices: &[&'static str],
    default: &'static str,
) -> Option<&'static str> {
    let menu: Vec<_> = choices
        .iter()
        .map(|choice| format!("[{}]{}", &choice[..1], &choice[1..]))
        .collect();
    loop {
        print(&Page(format!(
            "{} {} ({default}): ",
            paint(BOLD, question),
            menu.join(", ")
        )));
        io::stdout().flush().ok();
        let mut answer = String::new();
        if io::stdin().read_line(&mut answer).ok()? == 0 {
            return None;
        }
        let answer = answer.trim().to_lowercase();
        if answer.is_empty() {
            return Some(default);
        }
        if let Some(choice) = choices.iter().find(|choice| choice.starts_with(&answer)) {
            return Some(choice);
        }
    }
}
