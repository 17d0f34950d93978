use crate::timing::{Channel, time};
use serde_json::{Value, json};
use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The `run` script names the shipped build.
pub const OURS: &str = match option_env!("PROGRAM") {
    Some(program) => program,
    None => env!("CARGO_BIN_EXE_hookmigrate"),
};
/// It denies, so that every contender is seen to have run it.
pub const GUARD: &str = "cat >/dev/null; echo GUARD-RAN >&2; exit 2";
pub const ADAPTER: &str = "agent-harness-adapter";
pub const ADAPTER_INSTALL: &[&str] = &["install", "--harness", "gemini", "--migrate", "--force"];

pub struct Machine(tempfile::TempDir);

impl Machine {
    pub fn new() -> Self {
        let machine = Self(tempfile::tempdir().unwrap());
        fs::create_dir(machine.path("home")).unwrap();
        machine
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Cargo's own variables are left out: its library path slows every dynamic program down.
    pub fn command(&self, program: &str, args: &[&str], folder: &Path) -> Command {
        let path = format!(
            "{}:{}",
            Path::new(OURS).parent().unwrap().display(),
            std::env::var("PATH").unwrap()
        );
        let mut command = Command::new(
            which::which(program)
                .unwrap_or_else(|_| panic!("{program} is not on PATH; use benches/run")),
        );
        command
            .args(args)
            .current_dir(folder)
            .env_clear()
            .env("PATH", path)
            .env("HOME", self.path("home"))
            .env("CLAUDE_PROJECT_DIR", folder)
            .env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command
    }

    pub fn time(&self, program: &str, args: &[&str], folder: &Path) -> f64 {
        time(self.command(program, args, folder), b"", Channel::Pipe).0
    }

    /// A fresh repository with these hooks.
    pub fn project(&self, name: &str, hooks: &Value) -> PathBuf {
        let project = self.path(name);
        fs::remove_dir_all(&project).ok();
        for folder in [".claude/hooks", ".git/objects", ".git/refs", "src"] {
            fs::create_dir_all(project.join(folder)).unwrap();
        }
        let settings = json!({ "permissions": { "allow": ["Bash(npm test)"] }, "hooks": hooks });
        let script = "#!/bin/sh\ninput=$(cat)\ncase $input in\n  *'rm -rf'*) echo 'Blocked: not here' >&2; exit 2 ;;\nesac\n";
        let files = [
            (".git/HEAD", "ref: refs/heads/main\n"),
            (
                ".gitignore",
                "node_modules/\n*.log\n/dist\n.env*\n.claude/settings.local.json\n",
            ),
            (".claude/settings.json", &format!("{settings:#}\n")),
            (".claude/hooks/check.sh", script),
        ];
        for (name, text) in files {
            fs::write(project.join(name), text).unwrap();
        }
        project
    }
}

pub fn write_script(path: &Path, code: &str) {
    fs::write(path, format!("#!/bin/sh\n{code}\n")).unwrap();
    fs::set_permissions(path, fs::Permissions::from_mode(0o755)).unwrap();
}

pub fn group(matcher: &str, commands: &[String]) -> Value {
    json!({ "matcher": matcher, "hooks": Value::from_iter(commands.iter().map(|command| json!({ "type": "command", "command": command }))) })
}

/// Ten hooks for each unit of `size`, spread over the usual events.
pub fn usual_hooks(size: usize) -> Value {
    let events = [
        ("PreToolUse", "Bash"),
        ("PostToolUse", "Edit|Write"),
        ("UserPromptSubmit", ""),
        ("SessionStart", "startup"),
        ("Stop", ""),
    ];
    let command = |number| format!("sh \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/check.sh {number}");
    events
        .iter()
        .map(|(event, matcher)| {
            (
                *event,
                Value::from_iter((0..2 * size).map(|number| group(matcher, &[command(number)]))),
            )
        })
        .collect()
}
