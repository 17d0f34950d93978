//! How to start each CLI, and what its tools are called. It repeats `mappings/` on purpose, to check them.

use serde::Deserialize;
use serde_json::{Value, json};
use std::fs;
use std::path::Path;
use std::process::Command;

pub const SUBAGENT_TASK: &str = "TASK-FOR-A-SUBAGENT";

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Cli {
    Claude,
    Gemini,
    Grok,
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    Run(String),
    /// Also reports a context window so full that the CLI compacts.
    RunWithFullContext(String),
    Read(String),
    /// A file, a text, and how often to repeat it.
    Write(String, String, usize),
    Search(String),
    Delegate(Vec<Action>),
    /// One CLI's own tool and input.
    Call(String, Value),
    Finish,
}

#[derive(Deserialize)]
struct Table {
    other_tools: Vec<String>,
    tool: Vec<Row>,
    #[serde(default)]
    event_tools: Vec<String>,
}

#[derive(Deserialize)]
struct Row {
    host: String,
}

impl Cli {
    pub fn title(self) -> &'static str {
        ["Claude Code", "Gemini CLI", "Grok"][self as usize]
    }

    pub fn shell_tool(self) -> &'static str {
        ["Bash", "run_shell_command", "run_terminal_command"][self as usize]
    }

    /// In any of its tool sets.
    pub fn is_shell_tool(self, name: &str) -> bool {
        name == self.shell_tool()
            || self == Self::Grok && ["run_terminal_cmd", "bash", "Shell"].contains(&name)
    }

    /// Whether its table in `mappings/` has the tool. A call of any other would pass every named guard.
    pub fn table_has(self, tool: &str) -> bool {
        let text = match self {
            Self::Claude => return true,
            Self::Gemini => include_str!("../../mappings/gemini.toml"),
            Self::Grok => include_str!("../../mappings/grok.toml"),
        };
        let table: Table = toml::from_str(text).unwrap();
        table.other_tools.iter().any(|name| name == tool)
            || table.tool.iter().any(|row| row.host == tool)
            || table.event_tools.iter().any(|name| name == tool)
    }

    /// Points it at the model, and trusts the project.
    pub fn set_up(self, home: &Path, project: &Path, url: &str) {
        let files = match self {
            Self::Claude => vec![(".claude.json", json!({ "projects": { project.to_str().unwrap(): { "hasTrustDialogAccepted": true } } }).to_string())],
            Self::Gemini => vec![
                (".gemini/settings.json", json!({ "security": { "auth": { "selectedType": "gemini-api-key" } }, "privacy": { "usageStatisticsEnabled": false } }).to_string()),
                (".gemini/trustedFolders.json", json!({ project.to_str().unwrap(): "TRUST_FOLDER" }).to_string()),
            ],
            Self::Grok => vec![
                (".grok/config.toml", format!("cli.auto_update = false\nmodels.default = 'fake'\n[model.fake]\nmodel = 'fake'\napi_key = 'fake'\nbase_url = '{url}/v1'\ncontext_window = 1048576\n")),
                (".grok/trusted_folders.toml", format!("[folders.'{}']\ntrusted = true\ndecided_at = 1\n", project.display())),
            ],
        };
        for (name, text) in files {
            fs::create_dir_all(home.join(name).parent().unwrap()).unwrap();
            fs::write(home.join(name), text).unwrap();
        }
    }

    pub fn program(self) -> &'static str {
        ["claude", "gemini", "grok"][self as usize]
    }

    pub fn start_turn(self, command: &mut Command, url: &str, prompt: &str, resumes: bool) {
        let (flags, resume, env): (&str, &str, &[_]) = match self {
            Self::Claude => (
                "--permission-mode default --allowedTools Bash,Read,Write,Edit,Grep,Agent",
                "--continue",
                &[
                    ("ANTHROPIC_BASE_URL", url),
                    ("ANTHROPIC_API_KEY", "fake"),
                    ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
                    ("ENABLE_TOOL_SEARCH", "false"),
                ],
            ),
            Self::Gemini => (
                "--yolo -m gemini-2.5-pro",
                "--resume latest",
                &[("GOOGLE_GEMINI_BASE_URL", url), ("GEMINI_API_KEY", "fake")],
            ),
            Self::Grok => (
                "--always-approve -m fake",
                "--continue",
                &[
                    ("GROK_CLI_CHAT_PROXY_BASE_URL", url),
                    ("GROK_TELEMETRY_ENABLED", "0"),
                ],
            ),
        };
        command
            .args(["-p", prompt])
            .args(flags.split(' '))
            .args(resume.split(' ').filter(|_| resumes))
            .envs(env.iter().copied());
    }

    /// The tool and input for an action. `None` for one that is no call.
    pub fn call(self, action: &Action, project: &Path) -> Option<(String, Value)> {
        let by_cli = |names: [&'static str; 3]| names[self as usize];
        // Only Claude Code insists on whole paths.
        let path = |name: &String| {
            if self == Self::Claude {
                project.join(name)
            } else {
                name.into()
            }
        };
        let (tool, input) = match action {
            Action::Run(command) | Action::RunWithFullContext(command) => (
                self.shell_tool(),
                json!({ "command": command, "description": "run" }),
            ),
            Action::Read(file) => (
                by_cli(["Read", "read_file", "read_file"]),
                json!({ by_cli(["file_path", "file_path", "target_file"]): path(file) }),
            ),
            Action::Write(file, text, times) => (
                by_cli(["Write", "write_file", "write"]),
                json!({ "file_path": path(file), "content": text.repeat(*times) }),
            ),
            Action::Search(pattern) => {
                let mut input = json!({ "pattern": pattern });
                input.as_object_mut().unwrap().extend(
                    (self == Self::Claude).then(|| ("output_mode".into(), "content".into())),
                );
                (by_cli(["Grep", "grep_search", "grep"]), input)
            }
            Action::Delegate(_) => match self {
                Self::Claude => (
                    "Agent",
                    json!({ "prompt": SUBAGENT_TASK, "description": "task", "subagent_type": "general-purpose", "run_in_background": false }),
                ),
                Self::Gemini => (
                    "invoke_agent",
                    json!({ "prompt": SUBAGENT_TASK, "agent_name": "generalist" }),
                ),
                Self::Grok => (
                    "spawn_subagent",
                    json!({ "prompt": SUBAGENT_TASK, "description": "task", "background": false }),
                ),
            },
            Action::Call(tool, input) => (tool.as_str(), input.clone()),
            Action::Finish => return None,
        };
        Some((tool.to_owned(), input))
    }
}
