use crate::sandbox::*;
use crate::system::symlink;
use serde_json::{Value, json};
use std::fs;

fn golden_project() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write(
        SHARED,
        fs::read(repository_file("golden/source.json")).unwrap(),
    );
    sandbox.write(
        GEMINI,
        fs::read(repository_file("golden/target.jsonc")).unwrap(),
    );
    for script in [
        "guard.sh",
        "paths.py",
        "audit.sh",
        "format.sh",
        "count.sh",
        "gate.sh",
    ] {
        sandbox.write(script, "#!/bin/sh\n");
    }
    sandbox
}

fn guarded() -> Sandbox {
    Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))])
}

fn outcomes(plan: &Value) -> Vec<&str> {
    plan["hooks"]
        .as_array()
        .unwrap()
        .iter()
        .map(|hook| text(&hook["outcome"]))
        .collect()
}

#[test]
fn reports_diffs_and_files_are_golden() {
    for (name, flags, file) in [
        ("gemini", "gemini", GEMINI),
        ("native", "gemini --native", GEMINI),
        ("grok", "grok", GROK),
    ] {
        let sandbox = golden_project();
        assert_matches_report(
            &format!("golden/{name}.report.txt"),
            &sandbox
                .run(&format!("--from claude --to {flags} --yes"))
                .exits(0)
                .out,
        );
        assert_matches_file(&format!("golden/{name}.written.jsonc"), &sandbox.read(file));
        let written = sandbox.tree("");
        sandbox
            .run(&format!("--to {name} --yes").replace("native", "gemini"))
            .exits(0)
            .says("Up to date.");
        assert!(sandbox.tree("") == written, "a second run changed a file");
    }
}

#[test]
#[cfg_attr(
    windows,
    ignore = "on Windows a report also says that commands are not bash"
)]
fn documents_are_golden() {
    let sandbox = golden_project();
    for format in ["json", "sarif"] {
        let output = sandbox
            .run(&format!("--to gemini --dry-run --format {format}"))
            .exits(0)
            .out;
        let output = output
            .replace(sandbox.project.to_str().unwrap(), "/project")
            .replace(env!("CARGO_PKG_VERSION"), "VERSION");
        assert_matches_file(&format!("golden/gemini.{format}"), &output);
    }
}

#[test]
fn nothing_is_written_without_a_yes() {
    let sandbox = guarded();
    let before = (sandbox.tree(""), sandbox.tree("~/"));
    sandbox
        .run("--to gemini,grok")
        .exits(1)
        .says("+++ b/.gemini/settings.json")
        .says("`--yes`");
    sandbox
        .run("--to gemini,grok --dry-run --yes")
        .exits(0)
        .says("Dry run");
    sandbox
        .run("--to gemini,grok --check")
        .exits(1)
        .says("Out of date");
    assert!(before == (sandbox.tree(""), sandbox.tree("~/")));
}

#[test]
fn what_follows_the_diff_of_a_clean_migration_fits_on_one_screen() {
    let output = Sandbox::with(&[("PreToolUse", "Write", hook(DENY))])
        .run("--to gemini --yes")
        .exits(0)
        .says("Commit .gemini/settings.json")
        .says("Teammates need hookmigrate");
    let (_, after_diff) = output.out.rsplit_once("\n+}\n").unwrap();
    assert!(after_diff.lines().count() <= 20, "{}", output.out);
}

#[test]
fn check_alone_looks_at_the_hosts_that_are_migrated() {
    let sandbox = guarded();
    sandbox.run("--check").exits(1).says("no host has entries");
    sandbox.run("--to grok --yes").exits(0);
    sandbox.run("--check").exits(0).says("Up to date.");
    fs::remove_file(sandbox.path(GROK)).unwrap();
    sandbox
        .run("--check")
        .exits(1)
        .says("Out of date: 1 file. Run it with `--to grok`");
}

#[test]
fn a_script_that_cannot_start_is_named() {
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Bash", hook("./gone.sh")),
        ("Stop", "", hook("./gate.sh")),
    ]);
    sandbox.write("gate.sh", "#!/bin/sh\n");
    sandbox.run("--to gemini --dry-run").says("too: gone.sh.");
    // Windows has no right to execute.
    if cfg!(unix) {
        sandbox.chmod("gate.sh", 0o644);
        sandbox
            .run("--to gemini --dry-run")
            .says("too: gate.sh, gone.sh.");
    }
}

#[test]
fn no_hooks_is_no_error() {
    let sandbox = Sandbox::new();
    sandbox
        .run("--to gemini,grok")
        .exits(0)
        .says("No hooks to migrate");
    assert!(!sandbox.exists(".gemini"));
}

#[test]
fn the_project_is_found_from_a_subfolder() {
    let sandbox = guarded();
    sandbox
        .shell("mkdir -p src/deep && cd src/deep && hookmigrate --to gemini --yes")
        .exits(0);
    assert!(sandbox.exists(GEMINI));
    sandbox
        .shell("cd && hookmigrate --to gemini --yes")
        .exits(2)
        .says("--scope user");
}

#[test]
fn a_later_run_follows_the_source() {
    let sandbox = guarded();
    sandbox.write(GEMINI, "{\n  \"theme\": \"dark\"\n}\n");
    sandbox.migrate();
    sandbox.write_json(SHARED, &settings(&[("UserPromptSubmit", "", hook("true"))]));
    sandbox.migrate();
    assert!(
        sandbox
            .entry(GEMINI, "BeforeTool", "run_shell_command")
            .is_none()
            && sandbox.entry(GEMINI, "BeforeAgent", "").is_some()
    );
    sandbox.write(SHARED, "{}");
    sandbox.migrate();
    assert_eq!(sandbox.read(GEMINI), "{\n  \"theme\": \"dark\"\n}\n");
    assert!(!sandbox.exists(".grok"));
}

#[test]
fn a_guard_needs_no_entry_for_other_events() {
    let sandbox = guarded();
    sandbox.migrate();
    let written: Value = serde_json::from_str(&sandbox.read(GEMINI)).unwrap();
    assert_eq!(
        Vec::from_iter(written["hooks"].as_object().unwrap().keys()),
        ["BeforeTool", "AfterTool", "BeforeAgent", "SessionStart"]
    );
    assert!(sandbox.entry(GEMINI, "BeforeTool", "read_file").is_none());
}

#[test]
fn changing_mode_leaves_nothing_behind() {
    let sandbox = guarded();
    sandbox.run("--to gemini --yes").exits(0);
    let bridged: Value = serde_json::from_str(&sandbox.read(GEMINI)).unwrap();
    sandbox.run("--to gemini --native --yes").exits(0);
    assert!(!sandbox.read(GEMINI).contains("hookmigrate run"));
    sandbox.run("--to gemini --bridge --yes").exits(0);
    assert_eq!(
        serde_json::from_str::<Value>(&sandbox.read(GEMINI)).unwrap(),
        bridged
    );
    sandbox
        .run("--to grok --native")
        .exits(2)
        .says("Grok already reads");
}

#[test]
fn personal_hooks_never_reach_a_shared_file() {
    for (file, ignored) in [(LOCAL, ""), (SHARED, ".claude/\n")] {
        for mode in ["--bridge", "--native"] {
            let sandbox = Sandbox::new();
            sandbox.write(".gitignore", ignored);
            sandbox.write_json(
                file,
                &settings(&[(
                    "PreToolUse",
                    "Bash|mcp__SECRET__tool",
                    hook("TOKEN=SECRET ./check"),
                )]),
            );
            let output = sandbox.run(&format!("--to gemini {mode} --yes")).exits(0);
            assert!(!sandbox.read(GEMINI).contains("SECRET"));
            output.says(if mode == "--native" {
                "It is personal"
            } else {
                "Only personal hooks need"
            });
        }
    }
}

#[test]
fn a_teammate_leaves_personal_entries_alone_and_their_owner_removes_them() {
    let sandbox = guarded();
    sandbox.migrate();
    let shared_only = (sandbox.read(GEMINI), sandbox.read(GROK));
    sandbox.write_json(
        LOCAL,
        &settings(&[
            ("PreToolUse", "Read", hook(DENY)),
            ("Stop", "", hook("true")),
        ]),
    );
    sandbox.run("--to gemini,grok --check").exits(0);
    sandbox.migrate();

    let clone = Sandbox::new();
    for file in [SHARED, GEMINI, GROK] {
        clone.write(file, sandbox.read(file));
    }
    clone.run("--to gemini,grok --check").exits(0);
    clone.migrate().says("Up to date.");

    fs::remove_file(sandbox.path(LOCAL)).unwrap();
    sandbox.migrate();
    assert_eq!((sandbox.read(GEMINI), sandbox.read(GROK)), shared_only);
}

#[test]
fn copies_left_by_geminis_own_command_are_replaced() {
    let sandbox = Sandbox::with(&[
        ("PreToolUse", "Bash|Grep", hook("$CLAUDE_PROJECT_DIR/a.sh")),
        ("SubagentStop", "", hook("./b.sh")),
    ]);
    let copies = [
        (
            "BeforeTool",
            "run_shell_command|grep",
            hook("$GEMINI_PROJECT_DIR/a.sh"),
        ),
        ("AfterAgent", "", hook("./b.sh")),
        ("AfterAgent", "", hook("./own.sh")),
    ];
    sandbox.write_json(GEMINI, &settings(&copies));
    sandbox
        .run("--to gemini --yes")
        .exits(0)
        .says("copies of these hooks (2)");
    let written = sandbox.read(GEMINI);
    assert!(!written.contains("a.sh") && !written.contains("b.sh") && written.contains("own.sh"));

    sandbox.write(GEMINI, written.replacen('{', "{ \"later\": 1,", 1));
    sandbox.run("undo --yes").exits(0);
    assert!(
        ["later", "a.sh", "b.sh", "own.sh"]
            .iter()
            .all(|text| sandbox.read(GEMINI).contains(text))
    );
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn the_target_keeps_its_symlink_mode_and_line_ends() {
    let sandbox = guarded();
    sandbox.write("config/gemini.json", "{\r\n\t\"a\": 1\r\n}\r\n");
    sandbox.chmod("config/gemini.json", 0o640);
    fs::create_dir(sandbox.path(".gemini")).unwrap();
    symlink("../config/gemini.json", sandbox.path(GEMINI)).unwrap();
    sandbox.migrate();
    let written = sandbox.read("config/gemini.json");
    assert!(sandbox.path(GEMINI).is_symlink() && written.contains("\r\n\t\t\"BeforeTool\""));
    assert!(!written.replace("\r\n", "").contains('\n'));
    #[cfg(unix)]
    assert_eq!(crate::system::mode(sandbox.path(GEMINI)), 0o640);
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn a_symlink_out_of_the_project_needs_its_real_path_agreed_to() {
    let sandbox = guarded();
    fs::create_dir(sandbox.path("~/elsewhere")).unwrap();
    symlink(sandbox.path("~/elsewhere"), sandbox.path(".gemini")).unwrap();
    let real = sandbox.path("~/elsewhere/settings.json");
    sandbox
        .run("--to gemini,grok --yes")
        .exits(1)
        .says(real.to_str().unwrap());
    assert!(!real.exists() && !sandbox.exists(GROK));
    sandbox
        .run(&format!(
            "--to gemini --yes --allow-outside {}",
            real.display()
        ))
        .exits(0);
    assert!(real.exists());
}

#[test]
#[cfg_attr(wine, ignore = "Wine makes no symlinks")]
fn a_target_that_is_claudes_own_file_is_refused() {
    let sandbox = guarded();
    symlink(".claude", sandbox.path(".gemini")).unwrap();
    sandbox
        .run("--to gemini --yes")
        .exits(2)
        .says("the same file as .claude/settings.json");
}

#[test]
fn a_missing_program_is_said_before_writing() {
    let mut sandbox = guarded();
    sandbox.is_installed = false;
    sandbox.migrate().says("hookmigrate is not on PATH");
    sandbox.install("~/_npx/1/node_modules/.bin/hookmigrate", "#!/bin/sh\n");
    sandbox
        .migrate()
        .says("only while npx runs")
        .says("lasting install");
}

#[test]
fn strict_writes_nothing_when_a_hook_differs() {
    let sandbox = Sandbox::with(&[("SessionStart", "", hook("cat notes"))]);
    sandbox.run("--to grok --strict --yes").exits(1);
    assert!(!sandbox.exists(GROK));
    sandbox.run("--to gemini --strict --yes").exits(0);
}

#[test]
fn a_script_that_relies_on_a_gap_differs() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Write", hook("./approve.sh"))]);
    sandbox.write("approve.sh", "#!/bin/sh\n");
    assert_eq!(outcomes(&sandbox.plan("gemini")), ["same"]);
    sandbox.write(
        "approve.sh",
        "#!/bin/sh\necho '{\"permissionDecision\": \"allow\"}'",
    );
    assert_eq!(
        sandbox.plan("gemini")["hooks"][0]["gaps"],
        json!(["allow-still-asks"])
    );
}

#[test]
fn grok_gets_no_marker_outside_a_repository_root() {
    let sandbox = guarded();
    fs::remove_dir(sandbox.path(".git")).unwrap();
    sandbox
        .run("--to grok --yes")
        .exits(0)
        .says("unsupported")
        .says("only in a git repository");
    assert!(!sandbox.exists(GROK) && !sandbox.read(SHARED).contains("hookmigrate"));
}

#[test]
fn git_never_carries_a_marker_without_its_entries() {
    let sandbox = guarded();
    sandbox.migrate();
    assert!(sandbox.read(SHARED).contains("hookmigrate_serves_grok"));
    sandbox.write(".gitignore", ".grok/\n");
    sandbox.migrate().says("gets no marker");
    assert!(sandbox.exists(GROK) && !sandbox.read(SHARED).contains("hookmigrate"));
}

#[test]
fn what_does_not_move_gets_a_line() {
    let sandbox = Sandbox::new();
    let plugins = json!({ "enabledPlugins": { "lint@team": true } });
    sandbox.write_json(
        SHARED,
        &merged(settings(&[("Stop", "", hook("notify $CHAT_URL"))]), plugins),
    );
    sandbox.write(
        ".claude/agents/reviewer.md",
        "---\nname: reviewer\nhooks:\n  Stop:\n    - hooks:\n        - type: command\n          command: exit 0\n---\n",
    );
    sandbox.write_json(
        "~/.claude/settings.json",
        &settings(&[("Stop", "", hook("true"))]),
    );
    let output = sandbox
        .run("--to gemini --dry-run")
        .says("lint@team")
        .says("reviewer.md")
        .says("CHAT_URL");
    output.says("hookmigrate --to gemini --scope user");
}

#[test]
fn users_text_is_never_terminal_control() {
    let sandbox = Sandbox::with(&[("Pre\u{1b}[2JTool", "a\u{9b}b\n", hook("x"))]);
    sandbox.write(GEMINI, "{\n// \u{1b}]0;title\u{7}\n}");
    for line in [
        "--to gemini --dry-run",
        "--to gemini --dry-run --format json",
        "doctor",
    ] {
        let output = sandbox.finish(
            sandbox.start(
                sandbox
                    .command(PROGRAM)
                    .args(line.split(' '))
                    .env("CLICOLOR_FORCE", "1"),
                b"",
            ),
        );
        assert!(
            !["\u{1b}[2J", "\u{1b}]", "\u{9b}", "\u{7}"]
                .iter()
                .any(|control| output.out.contains(control)),
            "{:?}",
            output.out
        );
    }
}

#[test]
fn a_mistyped_host_gets_a_suggestion_and_a_closed_pipe_no_noise() {
    let sandbox = guarded();
    sandbox
        .run("--to gemeni")
        .exits(2)
        .says("similar value exists: 'gemini'");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = sandbox.command(PROGRAM);
    command.args(["--to", "grok", "--dry-run"]).stdout(writer);
    let output = command.output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
