//! What a session does when its files are gone or damaged, and how long they stay.

use crate::sandbox::Host::{Gemini, Grok};
use crate::sandbox::*;
use serde_json::json;
use std::fs;
use std::path::MAIN_SEPARATOR;

const SESSIONS: &str = "~/.local/state/hookmigrate/sessions";

fn guarded() -> Sandbox {
    let guard = hook("grep -q forbidden && exit 2; true");
    Sandbox::migrated(&[("PreToolUse", "Bash", guard)])
}

fn read(sandbox: &Sandbox, host: Host) -> bool {
    let input = json!({ "file_path": "a", "target_file": "a" });
    is_refusal(&sandbox.before(host, "read_file", input))
}

fn session_count(sandbox: &Sandbox) -> usize {
    fs::read_dir(sandbox.path(SESSIONS)).unwrap().count()
}

#[test]
fn a_shared_file_that_is_gone_refuses_what_it_guarded() {
    let mut losses = vec![
        "rm .claude/settings.json",
        "rm -r .claude",
        ": > .claude/settings.json",
    ];
    // The `ln` of Git Bash makes copies.
    if cfg!(unix) {
        losses.push("ln -sf nowhere .claude/settings.json");
    }
    for loss in losses {
        let sandbox = guarded();
        sandbox.shell(loss).exits(0);
        for host in HOSTS {
            let refusal = sandbox.before_shell(host, "ls");
            assert!(text(&refusal["reason"]).contains("had guards"), "{loss}");
            assert!(!read(&sandbox, host) && !is_refusal(&sandbox.prompt(host, "go")));
        }
    }
}

#[test]
fn a_file_that_parses_is_the_truth() {
    let sandbox = guarded();
    sandbox.write(SHARED, "{}");
    assert!(!HOSTS.iter().any(|host| sandbox.blocks(*host, "forbidden")));
}

#[test]
fn the_users_file_is_missed_under_another_config_folder() {
    let mut sandbox = Sandbox::new();
    let guard = settings(&[("PreToolUse", "Bash", hook("true"))]);
    sandbox.write_json("~/.claude/settings.json", &guard);
    sandbox.run("--to grok --scope user --yes").exits(0);
    sandbox.env.push(("CLAUDE_CONFIG_DIR", "/nowhere".into()));
    let call = json!({ "toolName": "run_terminal_command", "toolInput": { "command": "ls" } });
    let payload = sandbox.payload(Grok, "PreToolUse", call);
    let answer = sandbox.send_to("~/.grok/hooks/hookmigrate.json", &payload);
    assert!(text(&answer["reason"]).contains(&format!("nowhere{MAIN_SEPARATOR}settings.json")));
}

#[test]
fn a_personal_guard_on_everything_does_not_hide_the_teams() {
    let sandbox = guarded();
    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "", hook("true"))]));
    sandbox.migrate();
    sandbox.shell(&format!("rm {SHARED} {LOCAL}")).exits(0);
    for host in HOSTS {
        assert!(sandbox.blocks(host, "ls") && !read(&sandbox, host));
    }
}

#[test]
fn a_local_file_refuses_only_when_it_had_a_guard_and_is_broken() {
    let sandbox = guarded();
    sandbox.write(LOCAL, r#"{"permissions":{"#);
    for host in HOSTS {
        assert!(text(&sandbox.begin(host)["systemMessage"]).contains("settings.local.json:1"));
        assert!(sandbox.blocks(host, "forbidden") && !sandbox.blocks(host, "ls"));
    }

    sandbox.write_json(LOCAL, &settings(&[("PreToolUse", "Read", hook("true"))]));
    sandbox.migrate();
    sandbox.write(LOCAL, "{");
    for host in HOSTS {
        sandbox.begin(host);
        assert!(read(&sandbox, host) && !sandbox.blocks(host, "ls"));
    }

    fs::remove_file(sandbox.path(LOCAL)).unwrap();
    for host in HOSTS {
        sandbox.begin(host);
        assert!(!read(&sandbox, host));
    }
}

#[test]
fn a_broken_local_file_that_spells_a_guard_refuses() {
    let sandbox = guarded();
    let local = settings(&[("PreToolUse", "Bash", hook("true"))]).to_string();
    sandbox.write(LOCAL, local + "oops");
    assert!(HOSTS.iter().all(|host| sandbox.blocks(*host, "ls")));
}

#[test]
fn a_damaged_snapshot_is_rebuilt() {
    let damages: [fn(&str) -> Vec<u8>; 5] = [
        |text| String::from_iter(text.split_inclusive('\n').take(2)).into(),
        |text| text.replace("forbidden", "other").into(),
        |text| format!("0{text}").into(),
        |_| vec![0xff],
        |_| Vec::new(),
    ];
    for (number, damage) in damages.iter().enumerate() {
        for host in HOSTS {
            let sandbox = guarded();
            sandbox.begin(host);
            let mut files = sandbox.tree(SESSIONS).into_keys();
            let file = files
                .find(|file| file.extension() == Some("hooks".as_ref()))
                .unwrap();
            fs::write(&file, damage(&fs::read_to_string(&file).unwrap())).unwrap();
            let answer = sandbox.before_shell(host, "forbidden");
            assert!(is_refusal(&answer), "damage {number}");
            assert!(text(&answer["systemMessage"]).contains("read again"));
            assert_eq!(sandbox.before_shell(host, "ls"), json!({}));
        }
    }
}

#[test]
fn a_session_that_another_process_resumes_without_a_start_reads_its_hooks_again() {
    let sandbox = guarded();
    sandbox.begin(Gemini);
    sandbox.write_json(LOCAL, &settings(&[("UserPromptSubmit", "", hook(DENY))]));
    assert!(!is_refusal(&sandbox.prompt(Gemini, "go")));

    let payload = sandbox.payload(Gemini, "BeforeAgent", json!({ "prompt": "go" }));
    let words = crate::system::stand_in_host();
    let mut host = sandbox.command(&words[0]);
    host.args(&words[1..])
        .env("ENTRY", "hookmigrate run gemini");
    let child = sandbox.start(&mut host, payload.to_string().as_bytes());
    assert!(is_refusal(&sandbox.finish(child).json()));
}

#[test]
#[cfg_attr(wine, ignore = "needs `find`, which Wine lacks")]
fn sessions_expire_at_any_command() {
    let sandbox = guarded();
    sandbox.begin(Gemini);
    let age = format!("find {SESSIONS} -mindepth 1 -exec touch -t 202001010000 {{}} +");
    sandbox.shell(&age).exits(0);
    sandbox.send(
        Gemini,
        "SessionStart",
        json!({ "session_id": "two", "source": "startup" }),
    );
    assert_eq!(session_count(&sandbox), 1);
    sandbox.run("log").exits(0);
    assert_eq!(session_count(&sandbox), 1);
    sandbox.shell(&age).exits(0);
    sandbox.run("log").exits(0);
    assert_eq!(session_count(&sandbox), 0);
}

#[test]
fn undo_removes_the_sessions_of_its_project_and_hosts() {
    let sandbox = guarded();
    sandbox.begin(Gemini);
    sandbox.begin(Grok);
    sandbox.send(
        Gemini,
        "SessionStart",
        json!({ "cwd": sandbox.root, "source": "startup" }),
    );
    sandbox.run("undo --dry-run").exits(0);
    assert_eq!(session_count(&sandbox), 3);
    sandbox.run("undo --to grok --yes").exits(0);
    assert_eq!(session_count(&sandbox), 2);
    sandbox.run("undo --yes").exits(0);
    assert_eq!(session_count(&sandbox), 1);
}
