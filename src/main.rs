// On Windows nothing runs hooks, so what only running them needs goes unused.
#![cfg_attr(windows, allow(dead_code))]

mod bridge;
mod claude;
mod cli;
mod doctor;
mod git;
mod hosts;
mod json;
mod limits;
mod migrate;
mod outcome;
mod places;
mod platform;
mod rehearsal;
mod report;
mod shell;
mod tables;

fn main() -> std::process::ExitCode {
    cli::main()
}
