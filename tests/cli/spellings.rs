//! No guard or rule is walked past because of how a system spells a path or a command.

use crate::sandbox::*;
use serde_json::{Value, json};
use std::sync::mpsc::{Receiver, channel};

/// An `http` hook, which needs no shell, and the payloads that it has had.
struct Recorder {
    hook: Value,
    payloads: Receiver<Value>,
}

impl Recorder {
    fn answering(answer: Value) -> Self {
        let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
        let hook = json!({ "type": "http", "url": format!("http://{}/", server.server_addr()) });
        let (sender, payloads) = channel();
        std::thread::spawn(move || {
            for mut request in server.incoming_requests() {
                let payload = serde_json::from_reader(request.as_reader()).unwrap();
                sender.send(payload).unwrap();
                let response = tiny_http::Response::from_string(answer.to_string());
                request.respond(response).unwrap();
            }
        });
        Self { hook, payloads }
    }

    fn new() -> Self {
        Self::answering(json!({}))
    }

    fn only_if(&self, rule: &str) -> Value {
        merged(self.hook.clone(), json!({ "if": rule }))
    }

    /// What each payload since the last look has at a JSON pointer.
    fn seen(&self, pointer: &str) -> Vec<String> {
        let payloads = self.payloads.try_iter();
        payloads
            .map(|it| text(it.pointer(pointer).unwrap()).to_owned())
            .collect()
    }
}

fn deny(sandbox: &Sandbox, rules: &[&str]) {
    sandbox.write_json(SHARED, &json!({ "permissions": { "deny": rules } }));
    sandbox.migrate();
}

fn read(sandbox: &Sandbox, host: Host, path: &str) -> Value {
    let key = ["file_path", "target_file"][host as usize];
    sandbox.before(host, "read_file", json!({ key: path }))
}

#[test]
fn a_powershell_guard_has_entries_on_every_system_and_runs_on_windows() {
    let recorder = Recorder::new();
    let with_hook = Sandbox::migrated(&[("PreToolUse", "PowerShell", recorder.hook.clone())]);
    let with_rule = Sandbox::new();
    deny(&with_rule, &["PowerShell(Remove-Item *)"]);
    for sandbox in [&with_hook, &with_rule] {
        let entry = sandbox.entry(GEMINI, "BeforeTool", "run_shell_command");
        assert!(entry.unwrap().contains("--guards 'run_shell_command'"));
    }
    for host in HOSTS {
        assert!(!with_hook.blocks(host, "ls"));
        let wanted = vec!["PowerShell"; usize::from(cfg!(windows))];
        assert_eq!(recorder.seen("/tool_name"), wanted);
        assert_eq!(with_rule.blocks(host, "gci | DEL"), cfg!(windows));
        assert!(!with_rule.blocks(host, "echo 'del x'"));
    }
}

#[test]
fn a_powershell_hook_is_not_copied_to_run_on_every_system() {
    let sandbox = Sandbox::with(&[("PreToolUse", "PowerShell", hook("check"))]);
    let report = sandbox.run("--to gemini --native --dry-run");
    assert!(!report.out.contains("run_shell_command"), "{}", report.out);
    report.says("unsupported");
}

#[test]
fn the_report_says_where_a_command_is_not_bash() {
    let sandbox = Sandbox::new();
    let hooks = settings(&[
        ("PreToolUse", "Bash", hook("one")),
        ("PreToolUse", "Bash|PowerShell", hook("two")),
    ]);
    let rules = json!({ "permissions": { "deny": ["Bash(rm *)", "PowerShell(rm *)"] } });
    sandbox.write_json(SHARED, &merged(hooks, rules));
    let plan = sandbox.plan("gemini");
    for list in ["hooks", "rules"] {
        let for_bash = if cfg!(windows) { "differs" } else { "same" };
        assert_eq!(plan[list][0]["outcome"], for_bash, "{plan}");
        let reasons = plan[list][0].to_string();
        assert_eq!(reasons.contains("PowerShell, not bash"), cfg!(windows));
        assert_eq!(plan[list][1]["outcome"], "same", "{plan}");
    }
}

#[test]
fn an_if_that_claude_code_never_tests_is_dead() {
    let recorder = Recorder::new();
    let rules = [
        ("mcp__notes__save(hello)", "dead"),
        ("mcp__notes__save(text:*)", "dead"),
        ("mcp__notes", "dead"),
        ("mcp__notes__*", "dead"),
        ("WebSearch(hel*)", "dead"),
        ("mcp__notes__save(*)", "same"),
    ];
    let sandbox = Sandbox::with(&rules.map(|(rule, _)| ("PreToolUse", "", recorder.only_if(rule))));
    let plan = sandbox.plan("gemini");
    for (index, (rule, outcome)) in rules.iter().enumerate() {
        assert_eq!(plan["hooks"][index]["outcome"], *outcome, "{rule}");
    }
    sandbox.migrate();
    sandbox.before(Host::Gemini, "mcp_notes_save", json!({ "text": "hello" }));
    assert_eq!(recorder.seen("/tool_name"), ["mcp__notes__save"]);
    let doctor = sandbox.run("doctor --format json").exits(1);
    assert_eq!(doctor.out.matches("\"if-never-holds\"").count(), 5);
}

#[test]
fn a_guard_is_shown_the_name_of_the_file_that_will_be_opened() {
    let recorder = Recorder::new();
    let sandbox = Sandbox::migrated(&[("PreToolUse", "Read", recorder.only_if("Read(.env)"))]);
    sandbox.write("App/.env", "secret");
    let ignores_case = sandbox.exists("APP/.ENV");
    let opened = sandbox.path(if ignores_case { "App/.env" } else { "APP/.ENV" });
    for host in HOSTS {
        read(&sandbox, host, "APP/.ENV");
        let seen = recorder.seen("/tool_input/file_path");
        assert_eq!(seen, [opened.to_str().unwrap()]);
    }
}

#[test]
fn a_program_is_known_in_any_case_where_the_system_starts_it_so() {
    let sandbox = Sandbox::new();
    deny(&sandbox, &["Bash(git push *)", "Read(.env)"]);
    for command in ["GIT push", "SUDO git push", "CAT .env"] {
        let is_blocked = sandbox.blocks(Host::Gemini, command);
        assert_eq!(is_blocked, !cfg!(target_os = "linux"), "{command}");
    }
}

#[cfg(windows)]
mod windows {
    use super::*;
    use crate::codex;

    /// The drive's letter, and the rest of the project's path.
    fn drive_and_rest(sandbox: &Sandbox) -> (&str, &str) {
        sandbox.project.to_str().unwrap().split_once(':').unwrap()
    }

    fn spellings_of_the_secret(sandbox: &Sandbox) -> Vec<String> {
        sandbox.write("app/.env", "secret");
        let (drive, rest) = drive_and_rest(sandbox);
        vec![
            r"app\.ENV".into(),
            r"app./.env. .".into(),
            r"app\.env::$DATA".into(),
            format!(r"{drive}:app\.env"),
            format!(r"{rest}\app\.env"),
            format!(r"{drive}:{rest}/x/..\app/.env").to_lowercase(),
            format!(r"\\?\{drive}:{rest}\app\.env").to_uppercase(),
            format!(r"//./{drive}:{rest}\app\.env"),
            format!(r"\\localhost\{drive}${rest}\app\.env"),
        ]
    }

    #[test]
    fn a_rule_holds_for_every_spelling_of_its_file() {
        let sandbox = Sandbox::new();
        deny(&sandbox, &["Read(app/.env)"]);
        for host in HOSTS {
            for path in spellings_of_the_secret(&sandbox) {
                assert!(is_refusal(&read(&sandbox, host, &path)), "{path}");
            }
            assert!(!is_refusal(&read(&sandbox, host, r"other\.env")));
        }
        let (drive, rest) = drive_and_rest(&sandbox);
        let in_git_bash = format!("cat /{drive}{}/app/.env", rest.replace('\\', "/"));
        for command in [
            r"Get-Content .\app\.env",
            r"cd app; type .env.",
            &in_git_bash,
        ] {
            assert!(sandbox.blocks(Host::Grok, command), "{command}");
        }
        for pattern in [
            r"app\.env::$DATA".into(),
            format!(r"{drive}:{rest}\APP\.e*"),
        ] {
            let input = json!({ "include": [pattern] });
            let answer = sandbox.before(Host::Gemini, "read_many_files", input);
            assert!(
                text(&answer["reason"]).contains("Read(app/.env)"),
                "{answer}"
            );
        }
    }

    #[test]
    fn a_guard_sees_one_spelling_of_its_file() {
        let recorder = Recorder::new();
        let hook = recorder.only_if("Read(app/.env)");
        let sandbox = Sandbox::migrated(&[("PreToolUse", "Read", hook)]);
        let stored = sandbox.path("app/.env");
        for path in spellings_of_the_secret(&sandbox) {
            read(&sandbox, Host::Gemini, &path);
            let seen = recorder.seen("/tool_input/file_path");
            assert_eq!(seen, [stored.to_str().unwrap()], "{path}");
        }
    }

    #[test]
    fn a_short_name_is_the_file_that_it_opens() {
        let (sandbox, recorder) = (Sandbox::new(), Recorder::new());
        sandbox.write("long secrets/a", "secret");
        let mut ask = sandbox.command("cmd");
        ask.args(["/c", "dir /x"]);
        let answer = sandbox.finish(sandbox.start(&mut ask, b"")).out;
        // A volume may have no short names.
        let short = answer
            .split_whitespace()
            .find(|it| it.starts_with("LONG") && it.contains('~'));
        let path = format!(r"{}\a", short.unwrap_or("long secrets"));
        assert!(sandbox.project.join(&path).is_file(), "{path}");

        let hooks = settings(&[("PreToolUse", "Read", recorder.hook.clone())]);
        let rules = json!({ "permissions": { "ask": ["Read(long secrets/**)"] } });
        sandbox.write_json(SHARED, &merged(hooks, rules));
        sandbox.migrate();
        let answer = read(&sandbox, Host::Gemini, &path).to_string();
        assert!(answer.contains("permission rule"), "{path}: {answer}");
        let stored = sandbox.path("long secrets/a");
        assert_eq!(
            recorder.seen("/tool_input/file_path"),
            [stored.to_str().unwrap()]
        );
    }

    #[test]
    fn a_powershell_call_can_be_tried_out_on_each_host() {
        let mut sandbox = Sandbox::new();
        let shell = std::path::PathBuf::from(&crate::system::host_shell()[0]);
        let folders = [std::path::Path::new(PROGRAM), &shell].map(|it| it.parent().unwrap());
        sandbox
            .env
            .push(("PATH", crate::system::search_path(&folders)));
        deny(&sandbox, &["PowerShell(rm *)"]);
        sandbox
            .run("test PowerShell command='del a' --expect blocked")
            .exits(0)
            .says("Gemini CLI blocked")
            .says("Grok blocked");
    }

    /// As the real Claude Code for Windows reads these patterns.
    #[test]
    fn a_pattern_may_have_a_drive_or_backslashes() {
        let (sandbox, recorder) = (Sandbox::new(), Recorder::new());
        let (drive, rest) = drive_and_rest(&sandbox);
        let slashed = rest.replace('\\', "/");
        let cases = [
            (format!("//{}{slashed}/a", drive.to_lowercase()), "a", true),
            (format!(r"{drive}:{rest}\b"), "b", true),
            (format!("{drive}:/**/c"), "c", true),
            ("//**/d".into(), "d", true),
            (r"\s\e".into(), "s/e", true),
            (r"~\f".into(), "~/f", true),
            (format!("/{slashed}/g"), "g", false),
            (r"s\h".into(), "s/h", false),
        ];
        let rules = Vec::from_iter(cases.iter().map(|case| format!("Read({})", case.0)));
        let hooks = rules
            .iter()
            .map(|it| ("PreToolUse", "Read", recorder.only_if(it)));
        let content = settings(&Vec::from_iter(hooks));
        sandbox.write_json(
            SHARED,
            &merged(content, json!({ "permissions": { "ask": rules } })),
        );
        sandbox.migrate();
        for (pattern, file, holds) in cases {
            let answer = read(&sandbox, Host::Gemini, sandbox.path(file).to_str().unwrap());
            assert_eq!(
                answer.to_string().contains("permission rule"),
                holds,
                "{pattern}"
            );
            assert_eq!(recorder.seen("/cwd").len(), usize::from(holds), "{pattern}");
        }
    }

    #[test]
    fn a_search_leaves_out_a_denied_file_in_a_folder() {
        let sandbox = Sandbox::new();
        sandbox.write("app/.env", "secret");
        deny(&sandbox, &["Read(.env)"]);
        let answer = sandbox.before(Host::Grok, "grep", json!({ "pattern": "secret" }));
        assert!(answer.to_string().contains("!**/{app/.env}"), "{answer}");
    }

    #[test]
    fn a_command_meets_each_guard_once_under_the_name_that_it_knows() {
        let recorders = [(); 4].map(|()| Recorder::new());
        let sandbox = Sandbox::migrated(&[
            ("PreToolUse", "*", recorders[0].hook.clone()),
            ("PreToolUse", "Bash|PowerShell", recorders[1].hook.clone()),
            ("PreToolUse", "Bash", recorders[2].only_if("Bash(rm *)")),
            ("PreToolUse", "", recorders[3].only_if("PowerShell(rm *)")),
        ]);
        for host in HOSTS {
            sandbox.before_shell(host, "Remove-Item a");
            let seen = recorders.each_ref().map(|it| it.seen("/tool_name"));
            assert_eq!(seen, [["Bash"], ["PowerShell"], ["Bash"], ["PowerShell"]]);
        }
    }

    #[test]
    fn a_powershell_hook_can_rewrite_a_command_but_not_past_a_rule() {
        let fields = json!({ "updatedInput": { "command": "del a" } });
        let recorder = Recorder::answering(specific("PreToolUse", fields));
        let hooks = [("PreToolUse", "PowerShell", recorder.hook.clone())];
        let sandbox = Sandbox::migrated(&hooks);
        let input = json!({ "command": "ls", "dir_path": "." });
        let answer = sandbox.before(Host::Gemini, "run_shell_command", input);
        let rewritten = &answer["hookSpecificOutput"]["tool_input"];
        assert_eq!(*rewritten, json!({ "command": "del a", "dir_path": "." }));

        let sandbox = Sandbox::new();
        let rules = json!({ "permissions": { "deny": ["Bash(rm *)"] } });
        sandbox.write_json(SHARED, &merged(settings(&hooks), rules));
        sandbox.migrate();
        assert!(sandbox.blocks(Host::Gemini, "ls"));
    }

    #[test]
    fn a_guard_on_reads_meets_the_files_of_cmdlets_on_codex() {
        let recorder = Recorder::new();
        let sandbox = codex::migrated(&[("PreToolUse", "Read", recorder.hook.clone())]);
        let file = sandbox.path("app/.env");
        for command in [
            r"Get-Content -Raw app\.env",
            r"cat .\app\.env",
            r"sls a app\.env",
        ] {
            codex::shell(&sandbox, command);
            let seen = recorder.seen("/tool_input/file_path");
            assert_eq!(seen, [file.to_str().unwrap()], "{command}");
        }
    }

    #[test]
    fn a_patch_and_an_alert_name_files_with_slashes() {
        let sandbox = Sandbox::with(&[("PreToolUse", "Bash", hook("check"))]);
        let sarif = sandbox.run("--to gemini --dry-run --format sarif");
        sarif.says("\".claude/settings.json\"");
        let patch = sandbox.run("--to gemini --format patch");
        patch.says("+++ b/.gemini/settings.json");
    }

    fn findings(sandbox: &Sandbox) -> Vec<String> {
        let report = sandbox.run("doctor --format json").json();
        let findings = report["findings"].as_array().unwrap().iter();
        findings.map(|it| text(&it["rule"]).to_owned()).collect()
    }

    #[test]
    fn doctor_takes_a_bash_hook_for_sound_where_git_bash_is() {
        let guard = hook(r#""$CLAUDE_PROJECT_DIR"/guard.sh && [[ -n a ]] && tidy"#);
        let mut sandbox = Sandbox::with(&[("PreToolUse", "Bash", guard)]);
        sandbox.write("guard.sh", "#!/bin/sh\r\n[[ -n a ]] && exit 2\r\n");
        sandbox.env.push(("PATH", String::new()));
        sandbox
            .env
            .push(("CLAUDE_CODE_GIT_BASH_PATH", String::new()));
        // No variable hides a Git that is installed in its usual place.
        if !std::path::Path::new(r"C:\Program Files\Git").exists() {
            assert_eq!(findings(&sandbox), ["no-git-bash"]);
        }

        sandbox.write("~/git/bin/bash.exe", "");
        let bash = sandbox.path("~/git/bin/bash.exe").display().to_string();
        sandbox.env.push(("CLAUDE_CODE_GIT_BASH_PATH", bash));
        assert_eq!(findings(&sandbox), ["program-not-found"]);
        sandbox.write("~/git/usr/bin/tidy.exe", "");
        assert_eq!(findings(&sandbox), [""; 0]);
    }

    #[test]
    fn doctor_finds_the_script_of_a_powershell_hook() {
        let line = r#"& "$env:CLAUDE_PROJECT_DIR\hooks\guard.ps1""#;
        let guard = hook_with(line, json!({ "shell": "powershell" }));
        let sandbox = Sandbox::with(&[("PreToolUse", "PowerShell", guard)]);
        assert_eq!(findings(&sandbox), ["script-missing"]);
        sandbox.write("hooks/guard.ps1", "exit 2\r\n");
        assert_eq!(findings(&sandbox), [""; 0]);
    }

    #[test]
    fn doctor_finds_entries_that_powershell_cannot_start() {
        let mut sandbox = Sandbox::new();
        deny(&sandbox, &["Read(.env)"]);
        let has = |sandbox: &Sandbox, rule: &str| findings(sandbox).iter().any(|it| it == rule);
        sandbox.write("~/npm/hookmigrate.cmd", format!("@\"{PROGRAM}\" %*"));
        let folder = sandbox.path("~/npm").display().to_string();
        sandbox.env.push(("PATH", folder));
        for rule in [
            "bridge-not-on-path",
            "bridge-behind-script",
            "entry-needs-sh",
        ] {
            assert!(!has(&sandbox, rule), "{rule}");
        }
        sandbox.write("~/npm/hookmigrate.ps1", "");
        assert!(has(&sandbox, "bridge-behind-script"));
        let old = std::fs::read(repository_file("golden/stored-v1/gemini.json"));
        sandbox.write(GEMINI, old.unwrap());
        assert!(has(&sandbox, "entry-needs-sh"));
    }
}
