//! The line that a finding points at, without the user's values.

use super::mask::Masked;
use super::text::clipped;
use crate::jsonc::{Span, read_bytes};
use std::collections::HashMap;
use std::path::{Path, PathBuf};

/// A longer line is shown from the finding's column.
const LONG_LINE_BYTES: usize = 120;
/// Masking shortens a line, so more is taken than is shown.
const TAKEN_BYTES: usize = 4096;
const WIDTH: usize = 92;

/// Reads each file once.
#[derive(Default)]
pub struct Excerpts(HashMap<PathBuf, Source>);

impl Excerpts {
    /// `None` for a script, in which nothing tells a value from the code around it.
    pub fn at(&mut self, span: &Span) -> Option<String> {
        if span.file.extension()? != "json" {
            return None;
        }
        self.0
            .entry(span.file.clone())
            .or_insert_with(|| Source::read(&span.file))
            .excerpt(span)
    }
}

struct Source {
    masked: Masked,
    /// Where each line starts, and then where the text ends.
    bounds: Vec<usize>,
}

impl Source {
    fn read(file: &Path) -> Self {
        let bytes = read_bytes(file).unwrap_or_default().unwrap_or_default();
        let text = encoding_rs::UTF_8.decode(&bytes).0.into_owned();
        let mut bounds = vec![0];
        bounds.extend(text.match_indices('\n').map(|(index, _)| index + 1));
        bounds.push(text.len());
        let masked = Masked::json(text);
        Self { masked, bounds }
    }

    fn excerpt(&self, span: &Span) -> Option<String> {
        let text = &self.masked.text;
        let end = *self.bounds.get(span.line)?;
        let mut start = self.bounds[span.line.checked_sub(1)?];
        if end - start > LONG_LINE_BYTES {
            let mut letters = text[start..end].char_indices();
            start += letters.nth(span.column.saturating_sub(1))?.0;
        }
        let end = end.min(text.floor_char_boundary(start + TAKEN_BYTES));
        let shown = clipped(self.masked.show(start..end).trim(), WIDTH);
        (!shown.is_empty()).then_some(shown)
    }
}
