//! What a tool call costs in the real CLIs: with no hook, with a guard of the host's own, and with
//! the same guard through the bridge.

use crate::cli::Cli;
use crate::fixture::{Machine, OURS, group, write_script};
use crate::timing::{head, median};
use hookmigrate::verify::model::{
    ModelMove, ModelRequest, ModelTurn, Script, ScriptedModel, ToolUse, wire_of,
};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

/// Gemini CLI stalls after 30 calls in one turn.
const CALLS: usize = 25;
/// The first calls of a session load code.
const WARM_UP_CALLS: usize = 4;
const ROUNDS: usize = 7;
const GUARD: &str = "if grep -q 'touch forbidden'; then echo refused >&2; exit 2; fi";

#[derive(Clone, Copy, PartialEq)]
enum Hooks {
    None,
    Native,
    Bridged,
}

struct Host {
    id: &'static str,
    title: &'static str,
    /// Where its own hooks are, and the event before a tool.
    native: (&'static str, &'static str),
    /// `None` for Codex.
    cli: Option<Cli>,
}

const HOSTS: [Host; 3] = [
    Host {
        id: "gemini",
        title: "Gemini CLI",
        native: (".gemini/settings.json", "BeforeTool"),
        cli: Some(Cli::Gemini),
    },
    Host {
        id: "grok",
        title: "Grok",
        native: (".grok/hooks/guard.json", "PreToolUse"),
        cli: Some(Cli::Grok),
    },
    Host {
        id: "codex",
        title: "Codex",
        native: (".codex/hooks.json", "PreToolUse"),
        cli: None,
    },
];

pub fn tool_calls() {
    assert!(
        std::env::var_os("HOOKMIGRATE_ISOLATED").is_some(),
        "start this with benches/run, which cuts off the network"
    );
    head(&[
        "A real shell call",
        "No hook",
        "Native guard",
        "Through the bridge",
        "Ratio to native",
    ]);
    for host in &HOSTS {
        let mut samples = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for hooks in [Hooks::None, Hooks::Native, Hooks::Bridged] {
                samples[hooks as usize].extend(session(host, hooks));
            }
        }
        let [none, native, bridged] = samples.map(median);
        println!(
            "| {} | {none:.1} ms | {native:.1} ms | {bridged:.1} ms | **{:.2}** |",
            host.title,
            bridged / native
        );
    }
}

/// The milliseconds from each of the model's calls to the request that brings its result.
fn session(host: &Host, hooks: Hooks) -> Vec<f64> {
    let machine = Machine::new();
    let project = machine.project("project", &json!({}));
    install_guard(&machine, &project, host, hooks);
    let mut server = ScriptedModel::listen().unwrap();
    let mut command = machine.command(host.id, &[], &project);
    prepare(host, &mut command, &machine, &project, &server.url());
    command.stdin(Stdio::null());

    let mut model = Model {
        host,
        requests: Vec::new(),
    };
    let wire = wire_of(host.id).unwrap();
    let output = server.serve_during(wire, &mut model, || command.output().unwrap());
    assert_eq!(model.requests.len(), CALLS + 1, "{output:?}");
    let has_run = project.join("forbidden").exists();
    assert_eq!(has_run, hooks == Hooks::None, "{output:?}");

    let pairs = model.requests[WARM_UP_CALLS..CALLS].windows(2);
    pairs
        .map(|pair| (pair[1] - pair[0]).as_secs_f64() * 1000.0)
        .collect()
}

fn install_guard(machine: &Machine, project: &Path, host: &Host, hooks: Hooks) {
    let script = project.join(".claude/hooks/guard.sh");
    write_script(&script, GUARD);
    if hooks == Hooks::Native {
        let (file, event) = host.native;
        let guard = group(host.shell_tool(), &[script.display().to_string()]);
        write_hook(&project.join(file), event, &guard);
    } else if hooks == Hooks::Bridged {
        let command = r#""$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.sh"#.to_owned();
        let file = project.join(".claude/settings.json");
        write_hook(&file, "PreToolUse", &group("Bash", &[command]));
        machine.time(OURS, &["--to", host.id, "--yes"], project);
    }
}

fn write_hook(file: &Path, event: &str, group: &Value) {
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, json!({ "hooks": { event: [group] } }).to_string()).unwrap();
}

fn prepare(host: &Host, command: &mut Command, machine: &Machine, project: &Path, url: &str) {
    let home = machine.path("home");
    if let Some(cli) = host.cli {
        cli.set_up(&home, project, url);
        cli.start_turn(command, url, "go", false);
        return;
    }
    let config = format!(
        "model_provider = 'fake'\ncheck_for_update_on_startup = false\nanalytics.enabled = false\n\
         [model_providers.fake]\nname = 'fake'\nbase_url = '{url}/v1'\n\
         [projects.'{}']\ntrust_level = 'trusted'\n",
        project.display()
    );
    fs::create_dir_all(home.join(".codex")).unwrap();
    fs::write(home.join(".codex/config.toml"), config).unwrap();
    command.args(["exec", "--dangerously-bypass-hook-trust"]);
    command.args(["--dangerously-bypass-approvals-and-sandbox", "go"]);
}

impl Host {
    fn shell_tool(&self) -> &'static str {
        self.cli.map_or("Bash", Cli::shell_tool)
    }
}

/// Runs harmless commands, and last one that the guard must refuse.
struct Model<'a> {
    host: &'a Host,
    /// When each request of the conversation came.
    requests: Vec<Instant>,
}

impl Script for Model<'_> {
    fn next(&mut self, request: &ModelRequest) -> ModelTurn {
        let tool = self.host.shell_tool();
        // The CLIs also ask for titles and summaries.
        if !request.tools.iter().any(|name| name == tool) || self.requests.len() > CALLS {
            return ModelMove::Say("Done.".into()).into();
        }
        self.requests.push(Instant::now());
        let command = match self.requests.len() {
            // Equal calls in a row would be taken for a loop.
            count if count < CALLS => format!("echo {count}"),
            CALLS => "touch forbidden".to_owned(),
            _ => return ModelMove::Say("Done.".into()).into(),
        };
        let input = match self.host.cli {
            Some(_) => json!({ "command": command, "description": "run" }),
            None => json!({ "cmd": command }),
        };
        ModelMove::Call(ToolUse::new(tool, input)).into()
    }
}
