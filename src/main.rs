use hookmigrate::env::Env;
use std::process::ExitCode;

fn main() -> ExitCode {
    hookmigrate::cli::main(&Env::of_process())
}
