//! Runs `cases.toml` on the real agent CLIs against a scripted model. `tests/real_hosts/run` starts it.
//! Claude Code is the oracle, and runs each case after the migration too.
#![cfg(unix)]

mod case;
mod cli;
mod codex;
mod model;
mod verify;

use cli::Cli;
use std::collections::BTreeMap;

fn run_all(cli: Cli) {
    assert!(
        std::env::var_os("HOOKMIGRATE_ISOLATED").is_some(),
        "start this with tests/real_hosts/run, which cuts off the network"
    );
    let cases: BTreeMap<String, case::Case> = toml::from_str(include_str!("cases.toml")).unwrap();
    let wanted = std::env::var("CASE").unwrap_or_default();
    let due = cases
        .iter()
        .filter(|(name, case)| name.contains(&wanted) && case.is_for(cli));
    let faults: Vec<_> = due
        .flat_map(|(name, case)| {
            case.run(cli)
                .into_iter()
                .map(move |fault| format!("{name}: {fault}"))
        })
        .collect();
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
#[ignore = "needs the real CLI"]
fn claude() {
    run_all(Cli::Claude);
}

#[test]
#[ignore = "needs the real CLI"]
fn gemini() {
    run_all(Cli::Gemini);
}

#[test]
#[ignore = "needs the real CLI"]
fn grok() {
    run_all(Cli::Grok);
}
