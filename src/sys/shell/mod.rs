//! Shell text: its syntax, its quoting, and the `$NAME` that other programs fill in without a shell.

mod parser;
mod placeholders;
mod powershell;
mod reader;
mod rough;
mod script;
#[cfg(test)]
mod tests;
mod traits;
mod values;
mod word;

pub use placeholders::{Placeholder, placeholders, substitute};
pub use script::{Action, Script, SimpleCommand, Variable};
pub use traits::{commands_on_stdout, first_bashism};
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

/// Commands that a shell has without any program on `PATH`.
pub const BUILTINS: &[&str] = &[
    ":",
    "break",
    "builtin",
    "cd",
    "command",
    "continue",
    "declare",
    "disown",
    "echo",
    "exec",
    "exit",
    "export",
    "false",
    "getopts",
    "kill",
    "let",
    "local",
    "mapfile",
    "popd",
    "printf",
    "pushd",
    "pwd",
    "read",
    "readarray",
    "readonly",
    "return",
    "set",
    "shift",
    "shopt",
    "test",
    "time",
    "trap",
    "true",
    "ulimit",
    "umask",
    "unset",
    "wait",
];

/// The text as one word of a POSIX shell.
pub fn quote(text: &str) -> String {
    format!("'{}'", text.replace('\'', r"'\''"))
}
