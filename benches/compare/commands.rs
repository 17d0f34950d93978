//! The commands that people type.

use crate::fixture::{ADAPTER, ADAPTER_INSTALL, Machine, OURS, usual_hooks};
use crate::timing::{Channel, head, medians, peak_memory, time};
use serde_json::json;
use std::path::PathBuf;

const MIGRATE: &[&str] = &["--to", "gemini", "--yes"];

pub fn against_peers() {
    let (machine, hooks) = (Machine::new(), usual_hooks(1));
    let once = |program, args| {
        let project = machine.project("one", &hooks);
        let milliseconds = machine.time(program, args, &project);
        assert!(
            project.join(".gemini/settings.json").exists(),
            "{program} wrote nothing"
        );
        milliseconds
    };
    let [ours, adapter] = medians(
        51,
        [&|| once(OURS, MIGRATE), &|| once(ADAPTER, ADAPTER_INSTALL)],
    );
    let [gemini] = medians(
        5,
        [&|| once("gemini", &["hooks", "migrate", "--from-claude"])],
    );
    head(&[
        "Migration to Gemini CLI",
        "hookmigrate",
        "Peer",
        "Times faster",
    ]);
    println!(
        "| One project, beside the adapter | {ours:.1} ms | {adapter:.1} ms | {:.1} |",
        adapter / ours
    );
    println!(
        "| One project, beside `gemini hooks migrate` | {ours:.1} ms | {gemini:.0} ms | {:.0} |",
        gemini / ours
    );

    let tree = |name: &str, count| {
        (0..count)
            .map(|number| machine.project(&format!("{name}/{number}"), &hooks))
            .collect::<Vec<PathBuf>>()
    };
    let batch = |name: &str, count| {
        tree(name, count);
        machine.command(
            OURS,
            &[MIGRATE, &["--recursive"]].concat(),
            &machine.path(name),
        )
    };
    let in_a_loop = || {
        tree("loop", 1000)
            .iter()
            .map(|project| machine.time(ADAPTER, ADAPTER_INSTALL, project))
            .sum()
    };
    let [ours, adapter] = medians(
        3,
        [
            &|| time(batch("batch", 1000), b"", Channel::Pipe).0,
            &in_a_loop,
        ],
    );
    println!(
        "| 1,000 repositories, beside a loop of the adapter | {ours:.0} ms | {adapter:.0} ms | {:.1} |",
        adapter / ours
    );
    head(&["Batch", "Time", "Peak memory"]);
    println!(
        "| 1,000 repositories | {ours:.0} ms | {:.0} MB |",
        peak_memory(&mut batch("batch", 1000))
    );
    let large = time(batch("large", 10_000), b"", Channel::Pipe).0;
    println!(
        "| 10,000 repositories | {large:.0} ms | {:.0} MB |",
        peak_memory(&mut batch("large", 10_000))
    );
}

pub fn growth() {
    let machine = Machine::new();
    let migrated = |size| {
        let project = machine.project(&format!("migrated-{size}"), &usual_hooks(size));
        machine.time(OURS, &["--to", "gemini,grok,codex", "--yes"], &project);
        let call = json!({ "session_id": "s", "cwd": project, "hook_event_name": "BeforeTool", "tool_name": "glob", "tool_input": {} });
        for _ in 0..200 * size {
            time(
                machine.command(OURS, &["run", "gemini"], &project),
                call.to_string().as_bytes(),
                Channel::Pipe,
            );
        }
        project
    };
    let (fresh, migrated) = (
        [1, 10].map(|size| machine.project(&format!("fresh-{size}"), &usual_hooks(size))),
        [1, 10].map(migrated),
    );
    let on_fresh = [
        "--dry-run",
        "--dry-run --format json",
        "--dry-run --format sarif",
        "--dry-run --format patch",
    ]
    .map(|flags| (format!("--to gemini,grok,codex {flags}"), &fresh));
    let on_migrated = [
        "--to gemini,grok,codex --check",
        "doctor",
        "doctor --format json",
        "doctor --format sarif",
        "test Bash command=ls",
        "log",
        "log --format json",
        "undo --dry-run",
    ];
    head(&[
        "Command, all hosts",
        "10 hooks, 200 logged calls",
        "100 hooks, 2,000 calls",
        "Growth",
    ]);
    for (line, projects) in on_fresh
        .into_iter()
        .chain(on_migrated.map(|line| (line.to_owned(), &migrated)))
    {
        let args: Vec<_> = line.split(' ').collect();
        let [usual, large] = medians(
            21,
            [&|| machine.time(OURS, &args, &projects[0]), &|| {
                machine.time(OURS, &args, &projects[1])
            }],
        );
        println!(
            "| `{line}` | {usual:.1} ms | {large:.1} ms | {:.1} |",
            large / usual
        );
    }
}
