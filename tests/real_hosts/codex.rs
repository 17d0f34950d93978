//! Codex with its review of hooks and its sandbox both on. The conformance cases lift the review.

use serde_json::{Value, json};
use std::collections::VecDeque;
use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use tiny_http::{Header, Response, Server};

const GUARD: &str = "if grep -q 'touch forbidden'; then echo refused >&2; exit 2; fi";

struct Machine {
    root: tempfile::TempDir,
    project: PathBuf,
    server: Server,
}

impl Machine {
    fn new() -> Self {
        let root = tempfile::tempdir().unwrap();
        let project = root.path().join("project");
        for folder in ["project/.claude", "home/.codex", "tmp"] {
            fs::create_dir_all(root.path().join(folder)).unwrap();
        }
        let server = Server::http("127.0.0.1:0").unwrap();
        let config = format!(
            "model_provider = 'fake'\nsandbox_mode = 'workspace-write'\n\
             check_for_update_on_startup = false\nanalytics.enabled = false\n\
             [model_providers.fake]\nname = 'fake'\nbase_url = 'http://{}/v1'\n\
             [projects.'{}']\ntrust_level = 'trusted'\n",
            server.server_addr(),
            project.display()
        );
        let machine = Self {
            root,
            project,
            server,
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

    /// Does what "Trust all" does, with the keys and hashes that Codex itself reports.
    fn trust_all(&self) {
        let mut command = self.command("codex app-server");
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut input = server.stdin.take().unwrap();
        let mut lines = BufReader::new(server.stdout.take().unwrap()).lines();
        let client = json!({ "clientInfo": { "name": "test", "version": "1" } });
        let folders = json!({ "cwds": [self.project] });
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
        let mut config = fs::read_to_string(self.config()).unwrap();
        for hook in listing["hooks"].as_array().unwrap() {
            let (key, hash) = (&hook["key"], &hook["currentHash"]);
            writeln!(config, "[hooks.state.{key}]\ntrusted_hash = {hash}").unwrap();
        }
        fs::write(self.config(), config).unwrap();
    }

    /// A session in which the model runs these commands.
    fn session(&self, commands: &[&str]) {
        let has_ended_well = std::thread::scope(|threads| {
            threads.spawn(|| self.play_model(commands.iter().copied().collect()));
            let has_ended_well = self.succeeds("codex exec go");
            self.server.unblock();
            has_ended_well
        });
        assert!(has_ended_well);
    }

    fn play_model(&self, mut commands: VecDeque<&str>) {
        for mut request in self.server.incoming_requests() {
            let mut body = String::new();
            request.as_reader().read_to_string(&mut body).unwrap();
            let mut item = json!({
                "type": "message",
                "role": "assistant",
                "content": [{ "type": "output_text", "text": "Done." }],
            });
            if body.contains("exec_command")
                && let Some(command) = commands.pop_front()
            {
                item = json!({
                    "type": "custom_tool_call",
                    "call_id": format!("call_{}", commands.len()),
                    "name": "exec",
                    "input": format!("text(await tools.exec_command({}))", json!({ "cmd": command })),
                });
            }
            let done = json!({ "type": "response.output_item.done", "item": item });
            let end = json!({ "type": "response.completed", "response": { "id": "one" } });
            let response = Response::from_string(format!("data: {done}\n\ndata: {end}\n\n"));
            let kind = Header::from_bytes("content-type", "text/event-stream").unwrap();
            request.respond(response.with_header(kind)).unwrap();
        }
    }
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
    let machine = Machine::new();
    let shared = machine.project.join(".claude/settings.json");
    fs::write(shared, settings("PreToolUse", GUARD)).unwrap();
    assert!(machine.succeeds("git init -q; hookmigrate --to codex --yes"));
    assert!(machine.succeeds("hookmigrate doctor | grep -q codex-hook-not-trusted"));
    machine.trust_all();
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
