//! Runs the parser with a bound on its work, so that no command can stall a call.

use std::ops::ControlFlow;
use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

/// The parser reports its progress once in 100 operations.
const MAX_PROGRESS_REPORTS: usize = 10_000;
/// The lexer rereads a here-document's line for each `$` in it, and reports no progress meanwhile.
/// It gets the text in small pieces, so that this can be counted.
const PIECE_BYTES: usize = 256;
const MAX_PASSES: usize = 8;
const SPARE_BYTES: usize = 16 * 1024 * 1024;
/// The parser's time grows with the square of the here-documents that are open at once.
const MAX_DOCUMENTS_PER_LINE: usize = 1000;

/// `None` if the text takes too much work.
pub fn syntax_tree(source: &str) -> Option<Tree> {
    if source
        .lines()
        .any(|line| line.matches("<<").count() > MAX_DOCUMENTS_PER_LINE)
    {
        return None;
    }
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_bash::LANGUAGE.into())
        .ok()?;
    let mut bytes_left = SPARE_BYTES + MAX_PASSES * source.len();
    let mut reports = 0;
    let tree = parser.parse_with_options(
        &mut |at, _| next_piece(source, at, &mut bytes_left),
        None,
        Some(
            ParseOptions::new().progress_callback(&mut |_: &ParseState| {
                reports += 1;
                if reports > MAX_PROGRESS_REPORTS {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                }
            }),
        ),
    );
    if bytes_left == 0 { None } else { tree }
}

/// Once the allowance is spent, the text seems to end.
fn next_piece<'a>(source: &'a str, at: usize, bytes_left: &mut usize) -> &'a [u8] {
    let rest = source.as_bytes().get(at..).unwrap_or_default();
    let size = rest.len().min(PIECE_BYTES).min(*bytes_left);
    *bytes_left -= size;
    &rest[..size]
}
