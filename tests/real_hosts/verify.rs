//! `hookmigrate verify` on the real CLIs, each time in a temporary home with no login.

use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_hookmigrate");
const HOSTS: [&str; 3] = ["codex", "gemini", "grok"];
const CODEX_CONFIG: &str = "home/.codex/config.toml";
const EVENTS: [&str; 6] = [
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "Stop",
    "SessionEnd",
];

/// A trusted and migrated project. Its hooks would leave a file.
struct Machine {
    root: tempfile::TempDir,
    is_installed: bool,
    folder: &'static str,
    variables: Vec<(&'static str, String)>,
}

impl Machine {
    /// `matcher` is that of the tool hooks.
    fn new(matcher: &str) -> Self {
        assert!(
            std::env::var_os("HOOKMIGRATE_ISOLATED").is_some(),
            "start this with tests/real_hosts/run, which cuts off the network"
        );
        let machine = Self {
            root: tempfile::tempdir().unwrap(),
            is_installed: true,
            folder: "project",
            variables: Vec::new(),
        };
        let mut hooks = json!({});
        for event in EVENTS {
            let matcher = if event.contains("Tool") { matcher } else { "" };
            let handler = json!({ "type": "command", "command": "touch ran" });
            hooks[event] = json!([{ "matcher": matcher, "hooks": [handler] }]);
        }
        machine.write("project/.claude/settings.json", &json!({ "hooks": hooks }));
        let project = machine.path("project").display().to_string();
        machine.write(
            "home/.gemini/trustedFolders.json",
            &json!({ &project: "TRUST_FOLDER" }),
        );
        machine.write(
            "home/.grok/trusted_folders.toml",
            &format!("[folders.\"{project}\"]\ntrusted = true\ndecided_at = 1\n"),
        );
        fs::create_dir(machine.path("tmp")).unwrap();
        machine.write(
            CODEX_CONFIG,
            &format!("[projects.\"{project}\"]\ntrust_level = 'trusted'\n"),
        );
        machine.shell("git init -q; hookmigrate --to codex,gemini,grok --yes");
        machine.trust_codex_hooks();
        machine
    }

    fn trust_codex_hooks(&self) {
        let mut app_server = self.command("codex");
        app_server.args(["app-server", "--disable", "plugins"]);
        crate::codex::trust_all(
            app_server,
            &self.path(self.folder),
            &self.path(CODEX_CONFIG),
        );
    }

    fn edit(&self, name: &str, change: impl FnOnce(String) -> String) {
        self.write(name, &change(fs::read_to_string(self.path(name)).unwrap()));
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, content: &impl ToString) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content.to_string()).unwrap();
    }

    fn command(&self, program: &str) -> Command {
        let mut path: Vec<_> = std::env::split_paths(&std::env::var("PATH").unwrap()).collect();
        path.retain(|folder| !folder.join("hookmigrate").exists());
        if self.is_installed {
            path.insert(0, Path::new(PROGRAM).parent().unwrap().to_owned());
        }
        let mut command = Command::new(program);
        command
            .current_dir(self.path(self.folder))
            .stdin(Stdio::null())
            .env_clear()
            .env("PATH", std::env::join_paths(path).unwrap())
            .env("HOME", self.path("home"))
            .env("TMPDIR", self.path("tmp"))
            .envs(self.variables.clone());
        command
    }

    fn shell(&self, script: &str) {
        let output = self.command("sh").args(["-ec", script]).output().unwrap();
        assert!(output.status.success(), "{script}: {output:?}");
    }

    fn tree(&self) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let mut walk = ignore::WalkBuilder::new(self.root.path());
        let entries = walk.standard_filters(false).build().flatten();
        entries
            .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok()))
            .collect()
    }

    /// The host's report. No run may leave a file, change one, or run a hook.
    #[track_caller]
    fn verify(&self, host: &str, exit_code: i32) -> Value {
        let before = self.tree();
        let mut command = self.command(PROGRAM);
        command.args(["verify", "--format", "json", "--on", host]);
        let output = command.output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        let report = report["hosts"][0].clone();
        println!("{report}");
        assert_eq!(output.status.code(), Some(exit_code), "{report:#}");
        let mut changed = self.tree();
        changed.retain(|path, content| before.get(path) != Some(content));
        assert!(changed.is_empty(), "{host} left {:?}", changed.keys());
        report
    }

    /// Returns how many checks were made.
    #[track_caller]
    fn passes(&self, host: &str) -> usize {
        let report = self.verify(host, 0);
        assert_eq!(report["version"], report["tables_version"]);
        let checks = report["checks"].as_array().unwrap();
        assert!(
            checks.iter().all(|it| it["status"] == "passed"),
            "{report:#}"
        );
        checks.len()
    }

    #[track_caller]
    fn fails_for(&self, host: &str, cause: &str) {
        let report = self.verify(host, 1);
        let causes = report["causes"].as_array().unwrap();
        assert!(
            causes.len() == 1 && causes[0].as_str().unwrap().contains(cause),
            "{report:#}"
        );
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn hooks_on_edits_alone_are_checked_on_every_event() {
    let machine = Machine::new("Edit");
    for host in HOSTS {
        assert_eq!(machine.passes(host), EVENTS.len() + 3);
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_healthy_project_passes_without_its_login_or_mcp_servers() {
    let machine = Machine::new("Bash");
    let started = machine.path("server-started");
    let servers = json!({ "files": { "command": "touch", "args": [started] } });
    let auth = json!({ "auth": { "selectedType": "oauth-personal" } });
    machine.write("home/.gemini/settings.json", &json!({ "security": auth }));
    machine.write("project/.mcp.json", &json!({ "mcpServers": servers }));
    let touch = format!("command = 'touch'\nargs = ['{}']", started.display());
    for file in ["project/.grok/config.toml", "project/.codex/config.toml"] {
        machine.write(file, &format!("[mcp_servers.own]\n{touch}"));
    }
    machine.edit(CODEX_CONFIG, |config| {
        format!(
            "forced_login_method = 'chatgpt'\nnotify = ['touch', '{}']\n{config}\
             [mcp_servers.'of-user']\n{touch}",
            started.display()
        )
    });
    let file = "project/.gemini/settings.json";
    let mut settings: Value =
        serde_json::from_slice(&fs::read(machine.path(file)).unwrap()).unwrap();
    settings["mcpServers"] = servers;
    machine.write(file, &settings);
    for host in HOSTS {
        assert_eq!(machine.passes(host), EVENTS.len() + 3);
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn both_scopes_pass_with_guards_on_other_tools_in_github_actions() {
    let mut machine = Machine::new("Edit");
    machine.shell(
        "mkdir ~/.claude; sed 's/Edit/Read/' .claude/settings.json > ~/.claude/settings.json
         hookmigrate --to codex,gemini,grok --yes --scope user",
    );
    machine.fails_for("codex", "in ~/.codex/hooks.json: nobody has trusted it");
    machine.trust_codex_hooks();
    machine.variables.push(("GITHUB_SHA", "0".into()));
    for host in HOSTS {
        assert_eq!(machine.passes(host), 2 * (EVENTS.len() + 1) + 2);
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn hooks_that_are_turned_off_fail() {
    let machine = Machine::new("Bash");
    machine.edit(CODEX_CONFIG, |config| {
        config + "[features]\nhooks = false\n"
    });
    machine.fails_for("codex", "~/.codex/config.toml:1 turns Codex's hooks off");
    machine.edit(CODEX_CONFIG, |config| config.replace("hooks = false", ""));
    machine.write("project/.codex/config.toml", &"features.hooks = false");
    machine.fails_for("codex", ".codex/config.toml:1 turns Codex's hooks off");

    let off = json!({ "hooksConfig": { "enabled": false } });
    machine.write("home/.gemini/settings.json", &off);
    machine.fails_for(
        "gemini",
        "~/.gemini/settings.json:1 turns Gemini CLI's hooks off",
    );
    machine.write(
        "home/.grok/disabled-hooks",
        &"project/hookmigrate:pre_tool_use[0].hooks[0]\n",
    );
    machine.fails_for("grok", "disabled-hooks turns an entry off");

    fs::remove_file(machine.path("home/.grok/disabled-hooks")).unwrap();
    machine.write(
        "home/.claude/settings.json",
        &json!({ "disableAllHooks": true }),
    );
    machine.fails_for("grok", "Claude Code's settings turn hooks off");
}

#[test]
#[ignore = "needs the real CLIs"]
fn an_untrusted_folder_fails() {
    let machine = Machine::new("Bash");
    machine.shell("rm ~/.gemini/trustedFolders.json ~/.grok/trusted_folders.toml");
    machine.edit(CODEX_CONFIG, |config| {
        config.replace("trust_level = 'trusted'", "")
    });
    for host in HOSTS {
        machine.fails_for(host, "does not trust this folder");
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_missing_bridge_fails() {
    let mut machine = Machine::new("Bash");
    machine.is_installed = false;
    for host in HOSTS {
        machine.fails_for(host, "hookmigrate is not on PATH");
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_policy_of_managed_hooks_only_fails() {
    for file in ["requirements.toml", "managed_config.toml"] {
        let machine = Machine::new("Bash");
        machine.write(
            &format!("home/.grok/{file}"),
            &"allow_managed_hooks_only = true\n",
        );
        machine.fails_for("grok", &format!("{file} sets `allow_managed_hooks_only`"));
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_subfolder_fails_only_where_the_host_loads_nothing_there() {
    let mut machine = Machine::new("Bash");
    machine.shell("mkdir src");
    machine.folder = "project/src";
    machine.fails_for("gemini", "when it starts in this folder");
    machine.passes("grok");
    machine.passes("codex");
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_copied_entry_fails() {
    let machine = Machine::new("Bash");
    machine.shell("cd .grok/hooks; sed 's/run grok/run  grok/' hookmigrate.json > copy.json");
    machine.fails_for("grok", "More than one entry starts the bridge");
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_call_that_the_host_denies_is_not_blamed_on_the_bridge() {
    let machine = Machine::new("Bash");
    machine.write(
        "home/.grok/config.toml",
        &"permission.deny = ['Bash(cat *)']",
    );
    machine.fails_for("grok", "A permission rule");
    let rule = "prefix_rule(pattern = ['cat'], decision = 'forbidden')";
    machine.write("home/.codex/rules/default.rules", &rule);
    machine.fails_for("codex", "A permission rule");
}

#[test]
#[ignore = "needs the real CLIs"]
fn a_tool_that_the_tables_lack_fails() {
    let machine = Machine::new("Bash");
    machine.write("project/tools.json", &json!([{ "name": "deploy" }]));
    let tools = json!({ "discoveryCommand": "cat tools.json", "callCommand": "true" });
    machine.write("home/.gemini/settings.json", &json!({ "tools": tools }));
    machine.fails_for("gemini", "a tool that the tables lack");
}

#[test]
#[ignore = "needs the real CLIs"]
fn an_entry_that_codex_would_skip_fails() {
    let machine = Machine::new("Bash");
    let trusted = fs::read_to_string(machine.path(CODEX_CONFIG)).unwrap();
    let (of_folder, _) = trusted.split_once("[hooks.state").unwrap();
    machine.write(CODEX_CONFIG, &of_folder);
    machine.fails_for("codex", "in .codex/hooks.json: nobody has trusted it");

    // The run has no subagent, so it cannot show this one.
    let key = ":subagent_stop:0:0\"]\n";
    machine.write(
        CODEX_CONFIG,
        &trusted.replace(key, &format!("{key}enabled = false\n")),
    );
    machine.fails_for(
        "codex",
        "SubagentStop entry in .codex/hooks.json: it is turned off",
    );

    machine.write(CODEX_CONFIG, &trusted);
    machine.edit("project/.claude/settings.json", |it| {
        it.replace("Bash", "Edit")
    });
    machine.shell("hookmigrate --to codex --yes");
    // A guard on another tool keeps Codex's trust. A changed command does not.
    machine.passes("codex");
    machine.edit("project/.codex/hooks.json", |it| {
        it.replace("This call has", "This call  has")
    });
    machine.fails_for(
        "codex",
        "PreToolUse entry in .codex/hooks.json: it has changed",
    );
}

#[test]
#[ignore = "needs the real CLIs"]
fn codex_fails_until_a_change_is_agreed_to() {
    let machine = Machine::new("Bash");
    machine.edit("project/.claude/settings.json", |it| {
        it.replace("touch ran", "touch other")
    });
    machine.fails_for("codex", "hookmigrate trust");
    machine.shell("hookmigrate trust --yes");
    machine.passes("codex");
}

#[test]
#[ignore = "needs the real CLIs"]
fn codex_passes_with_other_models_and_in_its_sandbox() {
    let machine = Machine::new("Read");
    let trusted = fs::read_to_string(machine.path(CODEX_CONFIG)).unwrap();
    for settings in [
        "model = 'gpt-5.5'",
        "model = 'gpt-5.6-luna'",
        "model = 'of-another-vendor'",
        "sandbox_mode = 'read-only'",
        "sandbox_mode = 'workspace-write'\nfeatures.shell_tool = false",
    ] {
        machine.write(CODEX_CONFIG, &format!("{settings}\n{trusted}"));
        assert_eq!(machine.passes("codex"), EVENTS.len() + 3);
    }
}

#[test]
#[ignore = "needs the real CLIs"]
fn codex_passes_in_a_package_and_in_a_linked_worktree() {
    let mut machine = Machine::new("Bash");
    machine.shell(
        "mkdir package; cp -r .claude package; hookmigrate package --to codex --yes
         git add .; git -c user.name=a -c user.email=a@example.com commit -qm one
         git worktree add -q ../linked",
    );
    machine.folder = "project/package";
    machine.fails_for("codex", "nobody has trusted it");
    machine.trust_codex_hooks();
    machine.passes("codex");
    machine.folder = "linked";
    machine.passes("codex");
}

#[test]
#[ignore = "needs the real CLIs"]
fn codex_passes_in_the_home_folder() {
    let mut machine = Machine::new("Bash");
    machine.shell("cp -r .claude ~; hookmigrate --to codex --yes --scope user");
    machine.folder = "home";
    machine.trust_codex_hooks();
    let home = machine.path("home").display().to_string();
    machine.edit(CODEX_CONFIG, |config| {
        format!("{config}[projects.'{home}']\ntrust_level = 'trusted'\n")
    });
    assert_eq!(machine.passes("codex"), EVENTS.len() + 3);
}

#[test]
#[ignore = "needs the real CLIs"]
fn codex_passes_with_a_link_for_its_home() {
    let mut machine = Machine::new("Bash");
    machine.shell("ln -s .codex ~/link; cp -r .claude ~");
    let link = machine.path("home/link").display().to_string();
    machine.variables.push(("CODEX_HOME", link));
    machine.shell("hookmigrate --to codex --yes --scope user");
    machine.trust_codex_hooks();
    assert_eq!(machine.passes("codex"), 2 * (EVENTS.len() + 1) + 2);
}
