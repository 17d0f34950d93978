use crate::sandbox::*;
use serde_json::Value;

/// The sandbox's project is only a folder here, with repositories below it.
fn organisation() -> Sandbox {
    let sandbox = Sandbox::new();
    std::fs::remove_dir(sandbox.path(".git")).unwrap();
    let hooks = settings(&[
        ("PreToolUse", "Bash", hook(DENY)),
        ("CwdChanged", "", hook("./reload.sh")),
    ]);
    let hidden = [
        "api/node_modules/x",
        "api/build",
        "api/.claude/worktrees/copy",
    ];
    for project in ["api", "api/packages/web", "my tools"]
        .iter()
        .chain(&hidden)
    {
        sandbox.write_json(&format!("{project}/{SHARED}"), &hooks);
    }
    for repository in ["api", "my tools", "broken", "plain"] {
        sandbox.write(&format!("{repository}/.git/HEAD"), "");
    }
    sandbox.write("api/.gitignore", "build/\n");
    sandbox.write(&format!("broken/{SHARED}"), "{ oops");
    sandbox.write(&format!("plain/{SHARED}"), "{}");
    crate::system::symlink("..", sandbox.path("api/loop")).unwrap();
    sandbox
}

#[test]
fn a_batch_goes_on_past_a_broken_repository_and_can_be_undone() {
    let sandbox = organisation();
    let before = sandbox.tree("");
    assert_matches_report(
        "golden/batch.report.txt",
        &sandbox
            .run("--to gemini,grok --recursive --yes")
            .exits(2)
            .out,
    );
    assert!(
        !sandbox.exists("broken/.gemini")
            && !sandbox.exists("api/build/.gemini")
            && !sandbox.exists("api/packages/web/.grok")
    );
    sandbox
        .run("--to gemini,grok --check api 'my tools' api/packages/web")
        .exits(0);
    sandbox.run("undo --recursive --yes").exits(0);
    assert!(sandbox.tree("") == before);
}

#[test]
fn json_is_all_that_standard_output_holds() {
    let sandbox = organisation();
    let document = sandbox
        .run("--to gemini --yes --format json api broken missing")
        .exits(2)
        .json();
    let states: Vec<_> = document["projects"]
        .as_array()
        .unwrap()
        .iter()
        .map(|project| (project["error"].is_null(), project["applied"].clone()))
        .collect();
    assert_eq!(
        states,
        [
            (true, Value::Bool(true)),
            (false, Value::Bool(false)),
            (false, Value::Bool(false))
        ]
    );
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn git_applies_the_patch() {
    let (patched, written) = (organisation(), organisation());
    for sandbox in [&patched, &written] {
        sandbox.write(
            &format!("my tools/{GEMINI}"),
            "\u{feff}{\r\n  \"a\": 1\r\n}",
        );
    }
    patched
        .shell("hookmigrate --to gemini,grok -r --dry-run --format patch | git apply")
        .exits(0);
    written.run("--to gemini,grok -r --yes");
    assert!(patched.tree("").values().eq(written.tree("").values()));
}

#[test]
fn a_patch_leaves_the_personal_file_out() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(
        LOCAL,
        settings(&[("Stop", "", hook("notify --token SECRET"))]).to_string(),
    );
    let output = sandbox
        .run("--to grok --dry-run --format patch")
        .exits(0)
        .says("the patch leaves it out");
    assert!(
        output.out.contains(SHARED) && !output.out.contains("SECRET"),
        "{}",
        output.out
    );
}

#[test]
fn the_home_folder_is_no_project() {
    let sandbox = Sandbox::new();
    sandbox.write_json(
        "~/.claude/settings.json",
        &settings(&[("Stop", "", hook("true"))]),
    );
    sandbox
        .shell("hookmigrate --to gemini --recursive --yes ~")
        .exits(0)
        .says("No hooks to migrate");
    assert!(!sandbox.exists("~/.gemini"));
}
