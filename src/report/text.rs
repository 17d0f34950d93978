//! Text for a terminal: styles, wrapping, and keeping users' text from acting as terminal control.

use crate::compat::Outcome;
use anstyle::{AnsiColor, Style};
use std::borrow::Cow;
use std::fmt::Write;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const CYAN: Style = AnsiColor::Cyan.on_default();

const WIDTH: usize = 100;

/// Whether a terminal would act on the character, hide it, or reorder the text around it.
fn is_unsafe(letter: char) -> bool {
    letter.is_control() && letter != '\t'
        || matches!(letter, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// Spells out control characters, line ends included.
pub fn safe(text: &str) -> Cow<'_, str> {
    if !text.contains(is_unsafe) {
        return text.into();
    }
    let mut escaped = String::with_capacity(text.len());
    for letter in text.chars() {
        if is_unsafe(letter) {
            escaped.extend(letter.escape_default());
        } else {
            escaped.push(letter);
        }
    }
    escaped.into()
}

/// JSON escapes only some control characters by itself.
pub fn safe_json(json: String) -> String {
    if !json.contains(|letter| letter > '~' && is_unsafe(letter)) {
        return json;
    }
    let mut escaped = String::with_capacity(json.len());
    for letter in json.chars() {
        if letter > '~' && is_unsafe(letter) {
            write!(escaped, "\\u{:04x}", u32::from(letter)).ok();
        } else {
            escaped.push(letter);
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
        self.0.push_str(line.as_ref().trim_end_matches(' '));
        self.0.push('\n');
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
            if index == 0 {
                self.raw(paint(label_style, label) + line);
            } else {
                self.raw(format!("{indent}{line}"));
            }
        }
    }
}

/// Pads each column to its widest cell.
pub struct Columns<const N: usize>([usize; N]);

impl<const N: usize> Columns<N> {
    pub fn fitting<'a>(rows: impl IntoIterator<Item = &'a [String; N]>) -> Self {
        let mut widths = [0; N];
        for row in rows {
            widen(&mut widths, row);
        }
        Self(widths)
    }

    pub fn row(&self, cells: &[String; N], styles: [Style; N]) -> String {
        aligned(&self.0, cells, &styles)
    }
}

/// Makes room in each column for its cell.
pub fn widen(widths: &mut [usize], cells: &[String]) {
    for (width, cell) in widths.iter_mut().zip(cells) {
        *width = shown_width(cell).max(*width);
    }
}

/// The cells, each padded to the width of its column.
pub fn aligned(widths: &[usize], cells: &[String], styles: &[Style]) -> String {
    let last = cells.iter().rposition(|cell| !cell.is_empty()).unwrap_or(0);
    let mut line = String::new();
    for (index, cell) in cells.iter().enumerate().take(last + 1) {
        let width = widths[index];
        // A column that is empty in every row takes no room.
        if width == 0 {
            continue;
        }
        line += &paint(styles[index], cell);
        if index < last {
            line += &" ".repeat(width - shown_width(cell) + 2);
        }
    }
    line
}

fn shown_width(text: &str) -> usize {
    safe(text).chars().count()
}
