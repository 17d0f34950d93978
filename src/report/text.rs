//! Text for a terminal: styles, wrapping, and keeping users' text from acting as terminal control.

use crate::outcome::Outcome;
use anstyle::{AnsiColor, Style};
use std::borrow::Cow;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

const WIDTH: usize = 100;

fn is_unsafe(letter: char) -> bool {
    letter.is_control() && letter != '\t'
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Spells out control characters, line ends included.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    text.chars()
        .map(|letter| {
            if is_unsafe(letter) {
                letter.escape_default().to_string()
            } else {
                letter.into()
            }
        })
        .collect::<String>()
        .into()
}

/// JSON escapes only some control characters by itself.
pub fn safe_json(json: String) -> String {
    if !json.contains(|letter| letter > '~' && is_unsafe(letter)) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter > '~' && is_unsafe(letter) {
            escaped += &format!("\\u{:04x}", letter as u32)
        } else {
            escaped.push(letter)
        }
    }
    escaped
}

pub fn paint(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", safe(text))
}

pub fn clipped(text: &str, width: usize) -> String {
    let text = safe(text);
    if text.chars().nth(width).is_none() {
        text.into_owned()
    } else {
        text.chars().take(width - 1).chain(['…']).collect()
    }
}

pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn style_of(outcome: Outcome) -> Style {
    match outcome {
        Outcome::Same => GREEN,
        Outcome::Differs => YELLOW,
        Outcome::Unsupported => RED,
        Outcome::Dead | Outcome::Skipped => DIM,
    }
}

/// Lines of styled text. Every method makes what it is given safe, except `raw`.
#[derive(Default)]
pub struct Page(pub String);

impl Page {
    pub fn raw(&mut self, line: impl AsRef<str>) {
        self.0.extend([line.as_ref().trim_end_matches(' '), "\n"]);
    }

    pub fn line(&mut self, style: Style, text: impl AsRef<str>) {
        self.raw(paint(style, text.as_ref()));
    }

    /// One empty line between parts, never two.
    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    /// Text after a label, wrapped to stand clear of it.
    pub fn paragraph(&mut self, label: &str, label_style: Style, text: &str) {
        let indent = " ".repeat(label.chars().count());
        let text = clipped(text, 2000);
        let options = textwrap::Options::new(WIDTH - indent.len())
            .break_words(false)
            .word_splitter(textwrap::WordSplitter::NoHyphenation);
        for (index, line) in textwrap::wrap(&text, options).iter().enumerate() {
            self.raw(format!(
                "{}{line}",
                if index == 0 {
                    paint(label_style, label)
                } else {
                    indent.clone()
                }
            ));
        }
    }
}

/// Pads each column to its widest cell.
pub struct Columns<const N: usize>([usize; N]);

impl<const N: usize> Columns<N> {
    pub fn fitting<'a>(rows: impl IntoIterator<Item = &'a [String; N]>) -> Self {
        let widen = |widths: [usize; N], row: &[String; N]| {
            std::array::from_fn(|at| widths[at].max(safe(&row[at]).chars().count()))
        };
        Self(rows.into_iter().fold([0; N], widen))
    }

    pub fn row(&self, cells: &[String; N], styles: [Style; N]) -> String {
        let last = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
        let cell = |at: usize| {
            let padding = if at == last {
                0
            } else {
                self.0[at] - safe(&cells[at]).chars().count() + 2
            };
            paint(styles[at], &cells[at]) + &" ".repeat(padding)
        };
        (0..=last).filter(|at| self.0[*at] > 0).map(cell).collect()
    }
}
