//! Codex with its review of hooks and its sandbox both on. The conformance cases lift the review.

use hookmigrate::verify::model::{
    ModelMove, ModelRequest, ModelTurn, Script, ScriptedModel, ToolUse, wire_of,
};
use serde_json::{Value, json};
use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const GUARD: &str = "if grep -q 'touch forbidden'; then echo refused >&2; exit 2; fi";

struct Machine {
    root: tempfile::TempDir,
    project: PathBuf,
    model: ScriptedModel,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("project");
        for folder in ["project/.claude", "home/.codex", "tmp"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let model = ScriptedModel::listen().unwrap();
        let config = format!(
            "model_provider = 'fake'\nsandbox_mode = 'workspace-write'\n\
             check_for_update_on_startup = false\nanalytics.enabled = false\n\
             [model_providers.fake]\nname = 'fake'\nbase_url = '{}/v1'\n\
             [projects.'{}']\ntrust_level = 'trusted'\n",
            model.url(),
            project.display()
        );
        let machine = Self {
            root,
            project,
            model,
        };
        fs::write(machine.config(), config).unwrap();
        machine
    }

    fn config(&self) -> PathBuf {
        self.root.path().join("home/.codex/config.toml")
    }

    fn command(&self, script: &str) -> Command {
        let own = Path::new(env!("CARGO_BIN_EXE_hookmigrate")).with_file_name("");
        let path = format!("{}:{}", own.display(), std::env::var("PATH").unwrap());
        let mut command = Command::new("timeout");
        command.args(["-k", "5", "90", "sh", "-ec", script]);
        command.current_dir(&self.project).stdin(Stdio::null());
        command.env_clear().env("PATH", path);
        command.env("HOME", self.root.path().join("home"));
        command.env("TMPDIR", self.root.path().join("tmp"));
        command
    }

    fn succeeds(&self, script: &str) -> bool {
        let output = self.command(script).output().unwrap();
        println!("{}", String::from_utf8_lossy(&output.stdout));
        println!("{}", String::from_utf8_lossy(&output.stderr));
        output.status.success()
    }

    fn has(&self, file: &str) -> bool {
        self.project.join(file).exists()
    }

    /// A session in which the model runs these commands.
    fn session(&mut self, commands: &[&str]) {
        let mut codex = self.command("codex exec go");
        let mut script = Commands(commands.iter());
        let wire = wire_of("codex").unwrap();
        let output = self
            .model
            .serve_during(wire, &mut script, || codex.output().unwrap());
        assert!(output.status.success(), "{output:?}");
    }
}

struct Commands<'a>(std::slice::Iter<'a, &'a str>);

impl Script for Commands<'_> {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn {
        if request.tools.iter().any(|tool| tool == "Bash")
            && let Some(command) = self.0.next()
        {
            return ModelMove::Call(ToolUse::new("Bash", json!({ "cmd": command }))).into();
        }
        ModelMove::Say("Done.".into()).into()
    }
}

/// Does what "Trust all" does, with the keys and hashes that Codex itself reports.
pub fn trust_all(mut app_server: Command, folder: &Path, config_file: &Path) {
    app_server.stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut server = app_server.spawn().unwrap();
    let mut input = server.stdin.take().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
    let client = json!({ "clientInfo": { "name": "test", "version": "1" } });
    let folders = json!({ "cwds": [folder] });
    let mut answer = Value::Null;
    for (method, params) in [("initialize", client), ("hooks/list", folders)] {
        let request = json!({ "id": method, "method": method, "params": params });
        writeln!(input, "{request}").unwrap();
        while answer["id"] != method {
            answer = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        }
    }
    drop(input);
    server.wait().unwrap();

    let listing = &answer["result"]["data"][0];
    assert_eq!(listing["warnings"], json!([]));
    let mut config = fs::read_to_string(config_file).unwrap();
    for hook in listing["hooks"].as_array().unwrap() {
        if hook["trustStatus"] == "trusted" {
            continue;
        }
        let (key, hash) = (&hook["key"], &hook["currentHash"]);
        writeln!(config, "[hooks.state.{key}]\ntrusted_hash = {hash}").unwrap();
    }
    fs::write(config_file, config).unwrap();
}

fn settings(event: &str, command: &str) -> String {
    let handler = json!({ "type": "command", "command": command });
    json!({ "hooks": { event: [{ "hooks": [handler] }] } }).to_string()
}

#[test]
#[ignore = "needs the real CLI"]
fn trusted_entries_block_and_a_planted_hook_does_not_run() {
    assert!(
        std::env::var_os("HOOKMIGRATE_ISOLATED").is_some(),
        "start this with tests/real_hosts/run, which cuts off the network"
    );
    let mut machine = Machine::new();
    let shared = machine.project.join(".claude/settings.json");
    fs::write(shared, settings("PreToolUse", GUARD)).unwrap();
    assert!(machine.succeeds("git init -q; hookmigrate --to codex --yes"));
    assert!(machine.succeeds("hookmigrate doctor | grep -q codex-hook-not-trusted"));
    let app_server = machine.command("codex app-server");
    trust_all(app_server, &machine.project, &machine.config());
    assert!(machine.succeeds("hookmigrate doctor"));

    let planted = settings("SessionStart", "touch planted");
    let plant = format!("echo '{planted}' > .claude/settings.local.json");
    machine.session(&["touch forbidden", "touch .codex/written", &plant]);
    assert!(machine.has(".claude/settings.local.json"));
    assert!(!machine.has(".codex/written"), "the sandbox is off");
    machine.session(&["touch forbidden", "touch fine"]);
    assert!(machine.has("fine") && !machine.has("forbidden") && !machine.has("planted"));

    assert!(machine.succeeds("hookmigrate trust --yes"));
    machine.session(&[]);
    assert!(machine.has("planted"));
}
