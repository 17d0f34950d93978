//! Shell text: its syntax, its quoting, and the `$NAME` that other programs fill in without a shell.

mod placeholders;
mod syntax;

pub use placeholders::{Placeholder, placeholders, substitute};
pub use syntax::{Script, Variable, Word, joined};

pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
