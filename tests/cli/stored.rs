//! What a release stored opens whole in this one. The samples are never regenerated.

use crate::sandbox::*;

fn sample(name: &str) -> String {
    std::fs::read_to_string(repository_file(&format!("golden/stored-v1/{name}"))).unwrap()
}

/// The samples are of a project at `/project`.
fn version_1() -> Sandbox {
    let sandbox = Sandbox::new();
    let project = sandbox.project.to_str().unwrap();
    let key = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(project.as_bytes()));
    let (record, log) = (
        format!("~/.local/share/hookmigrate/undo/{key}.json"),
        format!("~/.local/state/hookmigrate/logs/{key}.jsonl"),
    );
    let files = [
        ("claude.json", SHARED),
        ("local.json", LOCAL),
        ("skips.json", ".claude/hookmigrate.json"),
        ("gemini.json", GEMINI),
        ("grok.json", GROK),
        ("undo.json", &record),
        ("log.jsonl", &log),
    ];
    let in_json = sandbox.project_in_string() + "/";
    for (name, file) in files {
        sandbox.write(file, sample(name).replace("/project/", &in_json));
    }
    sandbox
}

#[test]
#[cfg_attr(
    windows,
    ignore = "entries of 0.1.0 need a POSIX shell, as `doctor` says there"
)]
fn entries_and_skips_still_work() {
    let sandbox = version_1();
    assert!(
        HOSTS
            .iter()
            .all(|host| sandbox.before_shell(*host, "ls")["reason"] == "refused")
    );
    sandbox.run("--check").exits(1).says("1 same, 1 skipped");
}

#[test]
fn the_next_migration_replaces_the_entries_and_keeps_what_they_held() {
    let sandbox = version_1();
    sandbox.migrate();
    for file in [GEMINI, GROK] {
        let entries = sandbox.read(file);
        assert!(!entries.contains("command -v") && entries.contains("a guard on read_file"));
    }
    sandbox
        .run("--check")
        .exits(0)
        .says(&format!("1 {SAME_IF_BASH}, 1 skipped"));
    // 0.1.0 stored no undo record on Windows.
    if cfg!(unix) {
        sandbox.run("undo --yes").exits(0);
        assert_eq!(sandbox.read(GEMINI), "{\"theme\": \"dark\",}");
    }
}

#[test]
#[cfg_attr(windows, ignore = "0.1.0 stored nothing on Windows")]
fn the_log_still_reads() {
    let sandbox = version_1();
    let idle_row = "gemini PreToolUse echo";
    let output = sandbox
        .run("log")
        .exits(0)
        .says("gemini PreToolUse Bash blocked")
        .out;
    let words: Vec<_> = output.split_whitespace().collect();
    assert!(!words.join(" ").contains(idle_row), "{output}");

    // Only the stored lines show that the hook has run.
    std::fs::remove_dir_all(sandbox.path("~/.local/state")).unwrap();
    sandbox.run("log").exits(0).says(idle_row);
}

#[test]
#[cfg_attr(windows, ignore = "0.1.0 stored nothing on Windows")]
fn undo_still_restores() {
    let sandbox = version_1();
    sandbox.run("undo --yes").exits(0);
    assert_eq!(sandbox.read(GEMINI), "{\"theme\": \"dark\",}");
    assert!(!sandbox.exists(".grok") && !sandbox.read(SHARED).contains("hookmigrate"));
}
