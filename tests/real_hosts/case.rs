//! One case: a project, what the model does in it, and what must be so afterwards.

use crate::cli::{Action, Cli};
use crate::model::{Model, USER_PROMPT};
use hookmigrate::verify::model::ScriptedModel;
use serde::Deserialize;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

/// The `run` script names the shipped build.
const PROGRAM: &str = match option_env!("PROGRAM") {
    Some(program) => program,
    None => env!("CARGO_BIN_EXE_hookmigrate"),
};

/// By `EVENT` or `EVENT MATCHER`: commands, or whole handlers.
type Hooks = BTreeMap<String, Vec<Value>>;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    only: Vec<Cli>,
    hooks: Hooks,
    user_hooks: Hooks,
    files: BTreeMap<String, String>,
    env: BTreeMap<String, String>,
    /// Shell commands that replace the usual migration.
    prepare: Option<String>,
    /// The words of a `hookmigrate test`. It must say `blocked` exactly if the run leaves no file `made`.
    predict: Option<String>,
    /// Each turn after the first resumes the session in a new process.
    turns: Vec<Vec<Action>>,
    /// The lines of the file `log`.
    log: Vec<String>,
    /// Tools that the model must be offered, which shows that a tool set is on.
    offers: Vec<String>,
    hears: Vec<String>,
    never_hears: Vec<String>,
    /// How often the model tries to end a turn, if not once for each.
    finishes: Option<usize>,
}

fn settings(hooks: &Hooks) -> String {
    let mut events: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (key, handlers) in hooks {
        let (event, matcher) = key.split_once(' ').unwrap_or((key, ""));
        let whole = |handler: &Value| {
            if handler.is_string() {
                json!({ "type": "command", "command": handler })
            } else {
                handler.clone()
            }
        };
        events.entry(event).or_default().push(
            json!({ "matcher": matcher, "hooks": Value::from_iter(handlers.iter().map(whole)) }),
        );
    }
    format!("{:#}", json!({ "hooks": events }))
}

impl Case {
    pub fn is_for(&self, cli: Cli) -> bool {
        self.only.is_empty() || self.only.contains(&cli)
    }

    /// What went wrong.
    pub fn run(&self, cli: Cli) -> Vec<String> {
        let root = tempfile::Builder::new()
            .disable_cleanup(std::env::var_os("KEEP").is_some())
            .tempdir()
            .unwrap();
        let (home, project) = (root.path().join("home"), root.path().join("project"));
        let mut server = ScriptedModel::listen().unwrap();
        let url = server.url();
        self.lay_out(&home, &project);
        cli.set_up(&home, &project, &url);

        let command = |program: &str| {
            let path = format!(
                "{}:{}",
                Path::new(PROGRAM).parent().unwrap().display(),
                std::env::var("PATH").unwrap()
            );
            let mut command = Command::new("timeout");
            command
                .args(["-k", "5", "90", program])
                .current_dir(&project)
                .stdin(Stdio::null())
                .env_clear();
            command
                .env("PATH", path)
                .env("HOME", &home)
                .env("TMPDIR", root.path())
                .envs(&self.env);
            command
        };
        let shell = |script: &str| {
            let output = command("sh").args(["-ec", script]).output().unwrap();
            assert!(
                output.status.success(),
                "{script}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            String::from_utf8(output.stdout).unwrap()
        };
        shell("git init -q");
        shell(self.prepare.as_deref().unwrap_or(
            "hookmigrate --to gemini,grok --yes; hookmigrate --to gemini,grok --yes --scope user",
        ));
        let prediction = self.predict.as_ref().map(|words| {
            shell(&format!(
                "hookmigrate test --on gemini,grok {words}; rm -f log"
            ))
        });

        let (actions, delegated) = Default::default();
        let mut model = Model {
            cli,
            project: project.clone(),
            actions,
            delegated,
            heard: String::new(),
            offered: BTreeSet::new(),
            finishes: 0,
        };
        for (number, actions) in self.turns.iter().enumerate() {
            model.actions = actions.clone().into();
            let mut turn = command(cli.program());
            cli.start_turn(&mut turn, &url, USER_PROMPT, number > 0);
            let output = fs::File::create(root.path().join(format!("turn-{number}.log"))).unwrap();
            turn.stdout(output.try_clone().unwrap()).stderr(output);
            server.serve_during(model.wire(), &mut model, || turn.status().ok());
        }
        fs::write(root.path().join("heard.json"), &model.heard).unwrap();
        let faults = self.faults(&model, prediction.as_deref());
        faults
            .into_iter()
            .map(|fault| format!("{fault} [{}]", root.path().display()))
            .collect()
    }

    fn lay_out(&self, home: &Path, project: &Path) {
        let hooks = [(project, &self.hooks), (home, &self.user_hooks)]
            .map(|(folder, hooks)| (folder.join(".claude/settings.json"), settings(hooks)));
        for (path, text) in hooks.into_iter().chain(
            self.files
                .iter()
                .map(|(name, text)| (project.join(name), text.clone())),
        ) {
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
    }

    fn tool_faults(&self, model: &Model) -> Vec<String> {
        let mut faults = Vec::new();
        if model.offered.is_empty() {
            faults.push("the model was offered no tool".to_owned());
        }
        for tool in &self.offers {
            if !model.offered.contains(tool) {
                faults.push(format!("the model was not offered `{tool}`"));
            }
        }
        for tool in &model.offered {
            if !model.cli.table_has(tool) {
                faults.push(format!("the table lacks the tool `{tool}`"));
            }
        }
        faults
    }

    fn faults(&self, model: &Model, prediction: Option<&str>) -> Vec<String> {
        let log = fs::read_to_string(model.project.join("log"))
            .unwrap_or_default()
            .replace(model.project.to_str().unwrap(), "PROJECT");
        let unheard = self
            .hears
            .iter()
            .filter(|text| !model.heard.contains(*text))
            .map(|text| format!("the model never heard {text}"));
        let overheard = self
            .never_hears
            .iter()
            .filter(|text| model.heard.contains(*text))
            .map(|text| format!("the model heard {text}"));
        let row = prediction.and_then(|rows| {
            rows.lines()
                .find_map(|row| row.strip_prefix(model.cli.title()))
        });
        let others = [
            (!log.lines().eq(&self.log)).then(|| format!("the log is {log:?}")),
            (model.finishes != self.finishes.unwrap_or(self.turns.len()))
                .then(|| format!("the model finished {} times", model.finishes)),
            row.filter(|row| {
                row.trim().starts_with("blocked") == model.project.join("made").exists()
            })
            .map(|row| format!("`test` wrongly said{row}")),
        ];
        unheard
            .chain(overheard)
            .chain(self.tool_faults(model))
            .chain(others.into_iter().flatten())
            .collect()
    }
}
