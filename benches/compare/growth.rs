//! Each command on an input of the usual size, and on one ten times as large.

use crate::fixture::{Machine, OURS, group, usual_hooks};
use crate::timing::{Channel, head, median, time};
use serde_json::{Value, json};
use std::fs;
use std::path::Path;

const ROUNDS: usize = 5;

/// Each list leaves the project as it found it. `ALL` stands for every host.
const EVERY_COMMAND: &[&str] = &[
    "--to ALL --dry-run",
    "--to ALL --dry-run --format json",
    "--to ALL --dry-run --format sarif",
    "--to ALL --dry-run --format patch",
    "--to gemini --native --dry-run",
    "trust --yes",
    "--to ALL --yes",
    "--check",
    "doctor",
    "doctor --format json",
    "doctor --format sarif",
    "test Bash command=ls",
    "undo --yes",
];
const MAIN_COMMANDS: &[&str] = &[
    "--to ALL --yes",
    "doctor",
    "test Bash command=ls",
    "undo --yes",
];
/// `test` would mostly time the hooks themselves.
const WITHOUT_TEST: &[&str] = &["--to ALL --yes", "doctor", "undo --yes"];
const LOG_COMMANDS: &[&str] = &["log --all", "log --format json"];

/// What grows, how many of it are usual, what puts that many into a project, and the commands.
type Input = (
    &'static str,
    usize,
    fn(&Machine, &Path, usize),
    &'static [&'static str],
);

const INPUTS: [Input; 9] = [
    ("hooks", 10, hooks, EVERY_COMMAND),
    ("`deny` rules", 100, rules, MAIN_COMMANDS),
    ("plugins", 10, plugins, MAIN_COMMANDS),
    ("skills", 20, skills, MAIN_COMMANDS),
    (
        "hooks, and a copy of each in every host",
        200,
        copies,
        WITHOUT_TEST,
    ),
    (
        "hooks on each side, of one program",
        200,
        one_program,
        WITHOUT_TEST,
    ),
    (
        "hooks that are disabled or silenced",
        200,
        switched_off,
        &["doctor"],
    ),
    ("logged calls", 100, logged_calls, LOG_COMMANDS),
    (
        "packages in one repository",
        30,
        packages,
        &[
            "--to ALL --yes --recursive",
            "--check --recursive",
            "undo --yes --recursive",
        ],
    ),
];

pub fn commands() {
    let machine = Machine::new();
    head(&["Input", "Command", "Time", "Ten times the input", "Growth"]);
    for (index, (name, usual, fill, lines)) in INPUTS.into_iter().enumerate() {
        let projects = [usual, 10 * usual].map(|count| {
            let project = machine.project(&format!("{index}-{count}"), &usual_hooks(1));
            fill(&machine, &project, count);
            project
        });
        let mut samples = vec![[Vec::new(), Vec::new()]; lines.len()];
        for _ in 0..ROUNDS {
            for (line, samples) in lines.iter().zip(&mut samples) {
                for (project, samples) in projects.iter().zip(samples) {
                    samples.push(run(&machine, line, project));
                }
            }
        }
        for (line, samples) in lines.iter().zip(samples) {
            let [small, large] = samples.map(median);
            let growth = large / small;
            println!("| {usual} {name} | `{line}` | {small:.1} ms | {large:.1} ms | {growth:.1} |");
        }
    }
}

fn run(machine: &Machine, line: &str, project: &Path) -> f64 {
    let line = line.replace("ALL", "gemini,grok,codex");
    let args: Vec<_> = line.split(' ').collect();
    let (milliseconds, output) = time(machine.command(OURS, &args, project), b"", Channel::Pipe);
    assert!(
        !output.is_empty(),
        "`{line}` failed in {}",
        project.display()
    );
    milliseconds
}

fn write(project: &Path, name: &str, text: &str) {
    let file = project.join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, text).unwrap();
}

fn write_json(project: &Path, name: &str, value: &Value) {
    write(project, name, &format!("{value:#}\n"));
}

/// Settings with `count` hooks, whose commands differ in their last word.
fn numbered(event: &str, matcher: &str, command: &str, count: usize) -> Value {
    let groups = (0..count).map(|number| group(matcher, &[format!("{command} {number}")]));
    json!({ "hooks": { event: Value::from_iter(groups) } })
}

fn hooks(_: &Machine, project: &Path, count: usize) {
    let settings = json!({ "hooks": usual_hooks(count / 10) });
    write_json(project, ".claude/settings.json", &settings);
}

fn rules(_: &Machine, project: &Path, count: usize) {
    let rules = (0..count).map(|number| match number % 4 {
        0 => format!("Bash(tool{number} *)"),
        1 => format!("Read(./secret{number}/**)"),
        2 => format!("Edit(./keys{number}/*.pem)"),
        _ => format!("WebFetch(domain:host{number}.example)"),
    });
    let settings = json!({ "permissions": { "deny": Value::from_iter(rules) } });
    write_json(project, ".claude/settings.json", &settings);
}

fn plugins(_: &Machine, project: &Path, count: usize) {
    let (mut catalog, mut switches) = (Vec::new(), json!({}));
    for number in 0..count {
        let name = format!("plugin{number}");
        let hooks = numbered("PreToolUse", "Write", &format!("echo {name}"), 1);
        write_json(project, &format!("market/{name}/hooks/hooks.json"), &hooks);
        catalog.push(json!({ "name": name, "source": format!("./{name}") }));
        switches[format!("{name}@team")] = true.into();
    }
    let catalog = json!({ "name": "team", "plugins": catalog });
    write_json(project, "market/.claude-plugin/marketplace.json", &catalog);
    let market = json!({ "team": { "source": { "source": "directory", "path": "./market" } } });
    let settings = json!({ "enabledPlugins": switches, "extraKnownMarketplaces": market });
    write_json(project, ".claude/settings.json", &settings);
}

fn skills(_: &Machine, project: &Path, count: usize) {
    for number in 0..count {
        let hooks = &numbered("PreToolUse", "Write", &format!("echo {number}"), 1)["hooks"];
        let text = format!("---\nname: skill{number}\nhooks: {hooks}\n---\nDo the job.\n");
        write(
            project,
            &format!(".claude/skills/skill{number}/SKILL.md"),
            &text,
        );
    }
}

fn copies(_: &Machine, project: &Path, count: usize) {
    on_each_side(project, count, "lint", "lint");
}

fn one_program(_: &Machine, project: &Path, count: usize) {
    on_each_side(project, count, "lint --claude", "lint --other");
}

fn on_each_side(project: &Path, count: usize, of_claude: &str, of_hosts: &str) {
    let files = [
        (".claude/settings.json", "PreToolUse", "Bash", of_claude),
        (
            ".gemini/settings.json",
            "BeforeTool",
            "run_shell_command",
            of_hosts,
        ),
        (".grok/hooks/own.json", "PreToolUse", "Bash", of_hosts),
        (".codex/hooks.json", "PreToolUse", "Bash", of_hosts),
    ];
    for (name, event, matcher, command) in files {
        write_json(project, name, &numbered(event, matcher, command, count));
    }
}

fn switched_off(_: &Machine, project: &Path, count: usize) {
    let missing = numbered("PreToolUse", "Bash", "sh missing.sh", count);
    write_json(project, ".claude/settings.json", &missing);
    let silence = (0..count).map(|line| format!("script-missing@.claude/settings.json:{line}"));
    let config = json!({ "silence": Value::from_iter(silence) });
    write_json(project, ".claude/hookmigrate.json", &config);

    let mut own = numbered("BeforeTool", "", "lint", count);
    let names = (0..count).map(|number| format!("lint {number}"));
    own["hooksConfig"] = json!({ "disabled": Value::from_iter(names) });
    write_json(project, ".gemini/settings.json", &own);
}

fn logged_calls(machine: &Machine, project: &Path, count: usize) {
    run(machine, "--to gemini --yes", project);
    let call = json!({
        "session_id": format!("session-{count}"),
        "cwd": project,
        "hook_event_name": "BeforeTool",
        "tool_name": "glob",
        "tool_input": { "pattern": "*" },
    });
    for _ in 0..count {
        let command = machine.command(OURS, &["run", "gemini"], project);
        time(command, call.to_string().as_bytes(), Channel::Pipe);
    }
}

fn packages(_: &Machine, project: &Path, count: usize) {
    for number in 0..count {
        let name = format!("packages/{number}/.claude/settings.json");
        write_json(project, &name, &numbered("PreToolUse", "Bash", "lint", 2));
    }
}
