//! Finds programs as a shell would.

use crate::env::Env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// Windows PowerShell is the one that every Windows has.
const POWERSHELLS: [&str; 2] = ["pwsh", "powershell"];

/// A relative folder on `PATH` does not count, since the project could put a program there.
pub fn find_program(env: &Env, name: impl AsRef<OsStr>) -> Option<PathBuf> {
    let mut found = which::which_in_global(name, env.path("PATH")).ok()?;
    found.find(|path| path.is_absolute())
}

pub fn find_powershell(env: &Env) -> Option<PathBuf> {
    POWERSHELLS.iter().find_map(|name| find_program(env, name))
}

/// Windows itself would miss npm's `.cmd` files, and look in its own folders before `PATH`.
pub fn command_named(env: &Env, program: &str) -> Command {
    let is_bare = Path::new(program).components().count() == 1;
    if cfg!(windows)
        && is_bare
        && let Some(path) = find_program(env, program)
    {
        return Command::new(path);
    }
    Command::new(program)
}
