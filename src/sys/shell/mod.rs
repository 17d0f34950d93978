//! Shell text: its syntax, its quoting, and the `$NAME` that other programs fill in without a shell.

mod parser;
mod placeholders;
mod reader;
mod rough;
mod script;
#[cfg(test)]
mod tests;
mod values;
mod word;

pub use placeholders::{Placeholder, placeholders, substitute};
pub use script::{Action, Script, SimpleCommand, Variable};
pub use values::Values;
pub use word::{Word, joined};

/// Variables that a shell sets by itself.
pub const OWN_VARIABLES: &[&str] = &[
    "EUID",
    "FUNCNAME",
    "HOSTNAME",
    "IFS",
    "LINENO",
    "OLDPWD",
    "OPTARG",
    "OPTIND",
    "OSTYPE",
    "PIPESTATUS",
    "PPID",
    "PWD",
    "RANDOM",
    "REPLY",
    "SECONDS",
    "UID",
];

/// The text as one word of a POSIX shell.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
