//! Times hookmigrate beside its peers in one run, and prints Markdown tables. `benches/run` starts it.

mod bridge;
mod call_growth;
#[path = "../../tests/real_hosts/cli.rs"]
#[expect(dead_code, reason = "the tests use the rest")]
mod cli;
mod commands;
mod entry;
mod fixture;
mod growth;
mod sessions;
mod timing;

fn main() {
    let wanted: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| !word.starts_with('-'))
        .collect();
    let parts: [(&str, fn()); 8] = [
        ("bridge", bridge::overhead),
        ("sessions", sessions::tool_calls),
        ("rules", bridge::rules),
        ("memory", bridge::memory),
        ("hooks", bridge::side_by_side),
        ("migrate", commands::against_peers),
        ("calls", call_growth::calls),
        ("growth", growth::commands),
    ];
    for (_, run) in parts
        .iter()
        .filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        run();
    }
}
