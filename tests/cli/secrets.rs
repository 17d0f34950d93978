//! A secret never reaches git, a wider file mode or our output.

use crate::sandbox::*;
use serde_json::{Value, json};
use std::io::Read;
use std::process::Child;

const SECRET: &str = "73519246";

fn claude_settings() -> Value {
    let headers = json!({ "Authorization": SECRET });
    let webhook =
        json!({ "type": "http", "url": format!("https://h.invalid/{SECRET}"), "headers": headers });
    let hooks = settings(&[
        ("Stop", "", webhook),
        (
            "PreToolUse",
            "Bash",
            hook(&format!("./guard.sh --key {SECRET}")),
        ),
    ]);
    merged(hooks, json!({ "env": { "TOKEN": SECRET } }))
}

fn gemini_settings() -> String {
    format!(
        "{{\n  \"mcpServers\": {{ \"a\": {{ \"args\": [\"{SECRET}\"], \"pin\": {SECRET} }} }},\n  \
         // {SECRET}\n  \"key\": \"{SECRET}\", /* {SECRET}\n  {SECRET} */\n}}\n"
    )
}

fn guarded() -> Sandbox {
    Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))])
}

#[track_caller]
fn discreet(output: Output) -> Output {
    let all = format!("{}{}", output.out, output.err);
    assert!(!all.contains(SECRET), "{all}");
    output
}

fn has_leftovers(sandbox: &Sandbox) -> bool {
    let mut paths = sandbox.tree("").into_keys();
    paths.any(|path| path.to_string_lossy().ends_with("-tmp"))
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no limit on a file's size")]
fn git_takes_nothing_that_a_killed_run_left() {
    for next_run in ["--to grok --yes", "--to gemini --yes", "undo --yes"] {
        let sandbox = guarded();
        let long = json!({ "env": { "TOKEN": SECRET, "MORE": "x".repeat(100_000) } });
        sandbox.write_json(LOCAL, &merged(claude_settings(), long));
        sandbox.write(".gitignore", "settings.local.json\n");
        sandbox.shell("git init -q").exits(0);
        // The signal for passing the size limit kills the run in the middle of the long file.
        let limit = crate::system::limit_file_size(50 << 10);
        sandbox.shell(&format!(
            "ulimit -c 0; {limit}; hookmigrate --to grok --yes"
        ));
        sandbox
            .shell(&format!("grep -rq {SECRET} .claude/*-tmp"))
            .exits(0);
        discreet(sandbox.shell("git add -A && git diff --cached").exits(0));

        sandbox.run(next_run).exits(0);
        assert!(!has_leftovers(&sandbox), "{next_run}");
    }
}

#[test]
fn a_run_with_nothing_to_write_clears_a_plain_leftover() {
    let sandbox = guarded();
    sandbox.migrate();
    sandbox.write(&format!("{LOCAL}.hookmigrate-tmp"), SECRET);
    sandbox.run("--to gemini --dry-run").exits(0);
    assert!(has_leftovers(&sandbox));
    sandbox.migrate().says("Up to date.");
    assert!(!has_leftovers(&sandbox));
}

#[test]
#[cfg_attr(windows, ignore = "Windows has no signals")]
fn an_interrupted_batch_leaves_each_project_whole() {
    let sandbox = Sandbox::new();
    for number in 0..200 {
        sandbox.write(&format!("{number:03}/.git/HEAD"), "");
        sandbox.write_json(&format!("{number:03}/{SHARED}"), &claude_settings());
    }
    let script = "exec hookmigrate --to gemini,grok --yes * >/dev/null";
    let child = sandbox.start_script(script, "");
    eventually("the first write", || sandbox.exists("000/.gemini"));
    sandbox.shell(&format!("kill -TERM {}", child.id()));
    sandbox.finish(child);
    assert!(!has_leftovers(&sandbox));
    for number in 0..200 {
        let is_marked = sandbox
            .read(&format!("{number:03}/{SHARED}"))
            .contains("hookmigrate");
        assert_eq!(sandbox.exists(&format!("{number:03}/{GEMINI}")), is_marked);
    }
}

#[test]
fn diffs_show_structure_and_our_entries_but_no_value_of_the_users() {
    for claude in [
        claude_settings().to_string(),
        format!("{:#}", claude_settings()),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(SHARED, &claude);
        sandbox.write(LOCAL, &claude);
        sandbox.write(GEMINI, gemini_settings());
        for command in ["--to gemini --native", "--to gemini,grok", "undo"] {
            for format in ["json", "sarif"] {
                discreet(
                    sandbox
                        .run(&format!("{command} --dry-run --format {format}"))
                        .exits(0),
                );
            }
            let output = discreet(sandbox.run(&format!("{command} --dry-run")).exits(0));
            let output = output.says(r#""key": "…""#);
            if !command.contains("native") {
                output
                    .says("hookmigrate run gemini")
                    .says("hookmigrate_serves_grok");
                sandbox.run(&format!("{command} --yes")).exits(0);
            }
        }
    }
}

#[test]
fn doctor_quotes_no_value_and_no_script() {
    let broken = format!("{{\"env\": {{\"A\": \"{SECRET}\" \"B\": {SECRET}x}}}}");
    for text in [claude_settings().to_string(), broken] {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("./a.sh"))]);
        sandbox.write(
            "a.sh",
            format!("#!/bin/sh\necho blocked {SECRET} >&2; exit 1\n"),
        );
        sandbox.write(LOCAL, &text);
        sandbox.write(GEMINI, &text);
        discreet(sandbox.run("doctor"))
            .says("a.sh:2")
            .says(r#""…""#);
        discreet(sandbox.run("doctor --format json"));
        discreet(sandbox.run("doctor --format sarif"));
        discreet(sandbox.run("--to gemini,grok --dry-run"));
    }
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_patch_has_no_context_with_a_value_and_still_applies() {
    let (patched, written) = (Sandbox::new(), Sandbox::new());
    for sandbox in [&patched, &written] {
        sandbox.write_json(SHARED, &claude_settings());
        sandbox.write_json(GEMINI, &json!({ "mcpServers": { "a": { "url": SECRET } } }));
    }
    for command in ["--to gemini,grok", "undo"] {
        let line = format!("{command} --dry-run --format patch");
        let patch = discreet(patched.run(&line).exits(0)).out;
        patched.feed("git apply", &patch).exits(0);
        written.run(&format!("{command} --yes")).exits(0);
        assert!(patched.tree("").values().eq(written.tree("").values()));
    }
}

#[test]
fn a_patch_says_when_a_changed_line_has_a_value() {
    let sandbox = guarded();
    sandbox.write(GEMINI, "{\n  \"theme\": \"dark\"\n}\n");
    sandbox
        .run("--to gemini --dry-run --format patch")
        .exits(0)
        .says("your own values or comments in 2 lines for .gemini/settings.json");
}

#[test]
#[cfg_attr(
    windows,
    ignore = "it sets modes; the tests for Windows set access lists"
)]
fn a_patch_has_nothing_of_a_private_or_user_file() {
    for (path, mode) in [(GEMINI, 0o600), (".gemini", 0o700)] {
        let sandbox = guarded();
        sandbox.write(GEMINI, gemini_settings());
        sandbox.chmod(path, mode);
        let output = discreet(sandbox.run("--to gemini,grok --dry-run --format patch"));
        let output = output.exits(1).says("the patch leaves it out");
        assert!(output.out.contains(GROK) && !output.out.contains(GEMINI));
    }
    let sandbox = Sandbox::new();
    sandbox.write("~/.claude/settings.json", claude_settings().to_string());
    let output = sandbox.run("--to gemini,grok --scope user --dry-run --format patch");
    assert_eq!(output.exits(1).out, "");
}

#[test]
#[cfg_attr(
    windows,
    ignore = "it sets modes; the tests for Windows set access lists"
)]
fn a_patch_never_parts_a_marker_from_its_entries() {
    let sandbox = guarded();
    sandbox.write(LOCAL, claude_settings().to_string());
    sandbox.migrate();
    let output = sandbox.run("undo --dry-run --format patch");
    assert_eq!(output.exits(1).says("`--yes`").out, "");

    let sandbox = guarded();
    sandbox.write(GROK, "{}");
    sandbox.chmod(GROK, 0o600);
    let output = sandbox.run("--to grok --dry-run --format patch");
    assert!(!output.exits(1).out.contains(SHARED));
}

/// Files whose layout only the undo record can bring back.
fn oddly_laid_out() -> Sandbox {
    let sandbox = Sandbox::new();
    let hooks = format!(
        "{{\"hooks\": {{ \"PreToolUse\": [ ], \"Stop\": [{{\"hooks\": [{}]}}] }}}}",
        hook(DENY)
    );
    for folder in ["", "~/"] {
        sandbox.write(&format!("{folder}{SHARED}"), &hooks);
        sandbox.write(&format!("{folder}{GEMINI}"), "\u{feff}{\"a\": [1,],}");
    }
    sandbox
}

fn start(sandbox: &Sandbox, line: &str) -> Child {
    sandbox.start(sandbox.command(PROGRAM).args(line.split(' ')), b"")
}

#[test]
fn runs_at_once_apply_whole_or_not_at_all_and_can_be_undone() {
    for _ in 0..15 {
        let sandbox = oddly_laid_out();
        let before = (sandbox.tree(""), sandbox.read("~/.gemini/settings.json"));
        let lines = [
            "--to gemini",
            "--to grok",
            "--to gemini --scope user",
            "--to grok --scope user",
        ];
        let children = lines.map(|line| start(&sandbox, &format!("{line} --yes")));
        let outputs = children.map(|child| sandbox.finish(child));
        for (line, output) in lines.iter().zip(outputs) {
            let check = sandbox.run(&format!("{line} --check"));
            assert_eq!(check.code, output.code, "{line}: {output:?}");
            if output.code != 0 {
                output.says("nothing was written");
            }
        }
        sandbox.run("undo --yes").exits(0);
        sandbox.run("undo --scope user --yes").exits(0);
        assert!(before == (sandbox.tree(""), sandbox.read("~/.gemini/settings.json")));
        assert_eq!(
            sandbox.read("~/.claude/settings.json"),
            sandbox.read(SHARED)
        );
    }
}

#[test]
fn a_plan_is_stale_once_a_file_that_it_only_read_has_changed() {
    let sandbox = guarded();
    sandbox.write(GEMINI, json!({ "a": vec![true; 100_000] }).to_string());
    // The diff is more than a pipe holds, so the run waits between planning and writing.
    let mut child = start(&sandbox, "--to gemini --yes");
    child.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
    sandbox.write_json(SHARED, &settings(&[("PreToolUse", "Read", hook(DENY))]));
    sandbox.finish(child).exits(1).says("nothing was written");
    assert!(!sandbox.read(GEMINI).contains("hookmigrate"));
}

#[cfg(unix)] // rexpect has no pseudo-terminal for Windows.
#[test]
fn a_review_names_the_script_and_none_of_its_arguments() {
    let sandbox = Sandbox::new();
    sandbox.write_json(SHARED, &claude_settings());
    let mut command = sandbox.command(PROGRAM);
    command.args(["--to", "gemini", "--review"]);
    let mut session = rexpect::session::spawn_command(command, Some(20_000)).unwrap();
    let mut shown = String::new();
    for answer in ["t", "q"] {
        shown += &session.exp_string("(take): ").unwrap();
        session.send_line(answer).unwrap();
    }
    assert!(
        shown.contains("./guard.sh") && !shown.contains(SECRET),
        "{shown}"
    );
}

#[cfg(unix)] // Windows has no file modes.
#[test]
fn a_native_copy_is_as_private_as_its_source() {
    let sandbox = Sandbox::new();
    let hooks = settings(&[("Stop", "", hook("notify --token abc"))]);
    sandbox.write_json("~/.claude/settings.json", &hooks);
    sandbox.chmod("~/.claude/settings.json", 0o600);
    sandbox.write("~/.gemini/settings.json", "{}");
    sandbox.chmod("~/.gemini/settings.json", 0o644);
    let line = "--to gemini --native --scope user --yes";
    sandbox
        .run(line)
        .exits(0)
        .says("fewer people can now read it");
    let copy = sandbox.path("~/.gemini/settings.json");
    assert_eq!(crate::system::mode(copy), 0o600);
    sandbox.run(line).exits(0).says("Up to date.");
}

#[test]
#[cfg_attr(wine, ignore = "needs git, which Wine lacks")]
fn a_home_that_is_a_repository_takes_no_session_and_no_undo_record() {
    let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook(DENY))]);
    sandbox.write(GEMINI, "{\"token\": \"abc\",}");
    sandbox.migrate();
    sandbox.begin(Host::Gemini);
    assert!(sandbox.exists("~/.local/share/hookmigrate/undo"));
    let status = sandbox.shell("cd && git init -q && git status --porcelain");
    assert_eq!(status.exits(0).out, "");
}

#[test]
fn reasons_names_and_errors_quote_no_value() {
    let with_rule =
        json!({ "type": "command", "command": "true", "if": "Bash(curl -u hunter2 *)" });
    let sandbox = Sandbox::with(&[
        ("Stop", "", with_rule),
        ("Stop", "", hook("notify --token hunter2.js")),
    ]);
    let plan = sandbox.plan("gemini").to_string();
    assert!(plan.contains("if-never-holds"), "{plan}");
    assert!(!plan.contains("hunter2"), "{plan}");

    sandbox.write(".claude/hookmigrate.json", r#"{"version": "hunter2"}"#);
    let output = sandbox.run("--to gemini --dry-run").exits(2);
    assert!(!output.err.contains("hunter2"), "{}", output.err);
}
