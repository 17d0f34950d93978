//! Shell text: its syntax, its quoting, and the `$NAME` that other programs fill in without a shell.

mod placeholders;
mod syntax;

pub use placeholders::{Placeholder, placeholders, substitute};
pub use syntax::{Script, Variable, Word, joined};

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

pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
