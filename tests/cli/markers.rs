//! Grok's marker never stands without entries that serve its file.

use crate::sandbox::Host::Grok;
use crate::sandbox::*;
use fastrand::Rng;
use serde_json::json;

const MARKER: &str = "hookmigrate_serves_grok";
const SPARE: &str = ".grok/hooks/hookmigrate.local.json";

/// A real repository, with a first commit that has no hooks, on the branches `old` and `main`.
fn repository(ignored: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("~/.gitconfig", "[user]\nname = t\nemail = t@example.com\n");
    sandbox.write(".gitignore", ignored);
    // The tests that need more than a `.git` folder are left out under Wine.
    if !cfg!(wine) {
        sandbox
            .shell("git init -qb main && git add -A && git commit -qm first && git branch old")
            .exits(0);
    }
    sandbox
}

fn guard(command: &str) -> serde_json::Value {
    settings(&[("PreToolUse", "Bash", hook(command))])
}

fn assert_no_lone_marker(sandbox: &Sandbox, history: &[&str]) {
    let has_entries = sandbox.exists(GROK) || sandbox.exists(SPARE);
    for file in [SHARED, LOCAL] {
        let is_marked = sandbox.read(file).contains(MARKER);
        assert!(has_entries || !is_marked, "{file} after {history:?}");
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn no_sequence_of_whole_git_steps_parts_a_marker_from_its_entries() {
    let steps = [
        "git add -A && git commit -qm step",
        "git checkout -q old",
        "git checkout -q main",
        "git checkout -qf old",
        "git stash -qu",
        "git stash -qa",
        "git stash pop -q || git reset -q --hard",
        "git clone -q . ../clone && cd .. && rm -rf project && mv clone project",
        "hookmigrate --to grok --yes",
    ];
    for seed in 0..24 {
        let mut rng = Rng::with_seed(seed);
        let ignored = [
            "",
            ".claude/settings.local.json\n",
            ".claude/\n",
            ".grok/\n",
        ];
        let sandbox = repository(ignored[usize::try_from(seed).unwrap() % ignored.len()]);
        if rng.u8(..4) > 0 {
            sandbox.write_json(SHARED, &guard("true"));
        }
        if rng.bool() {
            sandbox.shell(steps[0]);
        }
        sandbox.write_json(LOCAL, &guard(DENY));
        sandbox.run("--to grok --yes").exits(0);
        let mut history = Vec::new();
        for _ in 0..8 {
            history.push(steps[rng.usize(..steps.len())]);
            sandbox.shell(history[history.len() - 1]);
            assert_no_lone_marker(&sandbox, &history);
        }
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_personal_guard_survives_a_checkout_and_undo_takes_its_spare() {
    let sandbox = repository(".claude/settings.local.json\n");
    sandbox.write_json(SHARED, &guard("true"));
    sandbox.write_json(LOCAL, &guard(DENY));
    sandbox.run("--to grok --yes").exits(0).says("is a spare");
    sandbox.run("--to grok --yes").exits(0).says("Up to date.");
    sandbox
        .shell("git add -A && git commit -qm all && git checkout -q old")
        .exits(0);
    assert!(!sandbox.exists(GROK));
    let call = json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } });
    let answer = sandbox.send_to(SPARE, &sandbox.payload(Grok, "PreToolUse", call));
    assert_eq!(answer["reason"], "refused");
    sandbox.run("undo --yes").exits(0);
    assert!(!sandbox.exists(".grok") && !sandbox.read(LOCAL).contains(MARKER));
}

#[test]
fn two_entries_run_a_hook_once() {
    let mut sandbox = repository("");
    sandbox.write_json(LOCAL, &guard("echo ran >> log"));
    sandbox.run("--to grok --yes").exits(0);
    for id in ["call_1", "call_2"] {
        let input = json!({ "command": "ls" });
        let call =
            json!({ "toolName": "run_terminal_command", "toolUseId": id, "toolInput": input });
        for file in [GROK, SPARE] {
            sandbox.env = vec![("GROK_HOOK_NAME", file.into())];
            sandbox.send_to(file, &sandbox.payload(Grok, "PreToolUse", call.clone()));
        }
    }
    assert_eq!(sandbox.read("log"), "ran\nran\n");
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_check_fails_when_a_commit_has_the_marker_and_not_the_entries() {
    let sandbox = repository("");
    sandbox.write_json(SHARED, &guard(DENY));
    sandbox.shell("git add -A && git commit -qm hooks").exits(0);
    sandbox.run("--to grok --yes").exits(0);
    sandbox.run("--check").exits(0);
    sandbox.shell("git commit -qam marker").exits(0);
    let index = sandbox.tree(".git/index");
    sandbox.run("--check").exits(1).says("git add .grok/hooks");
    assert_eq!(sandbox.tree(".git/index"), index);
    sandbox.shell("git add .grok").exits(0);
    sandbox.run("--check").exits(0);
}

#[test]
fn check_and_test_fail_on_a_marker_without_entries() {
    for file in [SHARED, LOCAL] {
        let sandbox = repository("");
        sandbox.write_json(file, &guard(DENY));
        sandbox
            .shell("hookmigrate --to grok --yes && rm -r .grok")
            .exits(0);
        for line in ["--check", "--to grok --check", "test Bash command=ls"] {
            sandbox.run(line).exits(1).says("Every hook is off");
        }
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn git_itself_says_what_it_ignores() {
    let ways = [
        "echo NAME > '../my list'; git config core.excludesFile \"$PWD/../my list\"",
        "echo NAME > ../list; printf '[core]\\nexcludesFile = ../list # mine\\n' > ../more
         git config --global include.path \"$PWD/../more\"",
        "echo NAME | tr a-z A-Z > .git/info/exclude; git config core.ignorecase true",
    ];
    for way in ways {
        let sandbox = repository("");
        sandbox.write_json(SHARED, &guard("./check SECRET"));
        sandbox.shell(&way.replace("NAME", ".grok/")).exits(0);
        sandbox.run("--to grok --yes").says("gets no marker");
        sandbox.shell(&way.replace("NAME", ".claude/")).exits(0);
        sandbox.run("--to gemini --native --yes").says("personal");
        assert!(!sandbox.read(GEMINI).contains("SECRET"), "{way}");
    }
}

#[test]
fn a_file_that_gains_its_first_hook_is_announced() {
    let sandbox = Sandbox::migrated(&[("Stop", "", hook("true"))]);
    assert_eq!(sandbox.begin(Grok), json!({}));
    sandbox.write_json(LOCAL, &guard(DENY));
    assert!(text(&sandbox.begin(Grok)["systemMessage"]).contains("has hooks and no marker"));

    // Grok shows no message of a session's start.
    let first = sandbox.prompt(Grok, "hello");
    assert!(text(&first["systemMessage"]).contains("has hooks and no marker"));
    assert_eq!(sandbox.prompt(Grok, "again"), json!({}));
}
