// On Windows nothing runs hooks, so what only running them needs goes unused.
#![cfg_attr(windows, allow(dead_code))]

mod bridge;
mod claude;
mod cli;
mod compat;
mod doctor;
mod host;
mod json;
mod jsonc;
mod limits;
mod migrate;
mod places;
mod report;
mod simulate;
mod sys;
mod tables;

fn main() -> std::process::ExitCode {
    cli::main()
}
