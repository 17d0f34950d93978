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
