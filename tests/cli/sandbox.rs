//! A temporary home and project, in which the tests start the program.

mod host_events;

use crate::system;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_hookmigrate");
pub const SHARED: &str = ".claude/settings.json";
pub const LOCAL: &str = ".claude/settings.local.json";
pub const GEMINI: &str = ".gemini/settings.json";
pub const GROK: &str = ".grok/hooks/hookmigrate.json";
pub const DENY: &str = "echo refused >&2; exit 2";
pub const RECORD: &str = "cat >> seen";
/// The best outcome of a guard or rule on `Bash`. On Windows the hosts' commands are not bash.
pub const SAME_IF_BASH: &str = if cfg!(windows) { "differs" } else { "same" };

pub fn repository_file(name: &str) -> PathBuf {
    // Under Wine the folder's path has no drive.
    let folder = std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap();
    system::below(&folder, name)
}

/// Compares with a file of the repository. `UPDATE_GOLDEN=1` rewrites the file.
pub fn assert_matches_file(name: &str, actual: &str) {
    if std::env::var_os("UPDATE_GOLDEN").is_some() {
        fs::write(repository_file(name), actual).unwrap();
    }
    pretty_assertions::assert_eq!(
        fs::read_to_string(repository_file(name)).unwrap(),
        actual,
        "{name} is stale; UPDATE_GOLDEN=1 rewrites it"
    );
}

/// On Windows a report also says that commands are not bash, so it is not compared there.
pub fn assert_matches_report(name: &str, actual: &str) {
    if cfg!(unix) {
        assert_matches_file(name, actual);
    }
}

pub fn hook(command: &str) -> Value {
    json!({ "type": "command", "command": command })
}

pub fn hook_with(command: &str, extra: Value) -> Value {
    merged(hook(command), extra)
}

pub fn merged(mut base: Value, extra: Value) -> Value {
    base.as_object_mut()
        .unwrap()
        .extend(extra.as_object().unwrap().clone());
    base
}

/// Settings with one group for each event, matcher and handler.
pub fn settings(hooks: &[(&str, &str, Value)]) -> Value {
    let mut events = json!({});
    for (event, matcher, handler) in hooks {
        let groups = events
            .as_object_mut()
            .unwrap()
            .entry(*event)
            .or_insert(json!([]));
        groups
            .as_array_mut()
            .unwrap()
            .push(json!({ "matcher": matcher, "hooks": [handler] }));
    }
    json!({ "hooks": events })
}

pub fn says(answer: Value) -> Value {
    hook(&format!("printf %s '{answer}'"))
}

pub fn specific(event: &str, fields: Value) -> Value {
    json!({ "hookSpecificOutput": merged(json!({ "hookEventName": event }), fields) })
}

pub fn eventually(what: &str, is_so: impl Fn() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(
            started.elapsed() < Duration::from_secs(50),
            "never happened: {what}"
        );
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub struct Output {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl Output {
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "{}{}", self.out, self.err);
        self
    }

    /// Line breaks and padding do not count.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        let all = format!("{} {}", self.out, self.err)
            .split_whitespace()
            .collect::<Vec<_>>()
            .join(" ");
        assert!(
            all.contains(text),
            "no `{text}` in:\n{}{}",
            self.out,
            self.err
        );
        self
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.out)
            .unwrap_or_else(|error| panic!("{error}: {}{}", self.out, self.err))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Host {
    Gemini,
    Grok,
}

pub const HOSTS: [Host; 2] = [Host::Gemini, Host::Grok];

pub struct Sandbox {
    _folder: tempfile::TempDir,
    pub root: PathBuf,
    pub project: PathBuf,
    pub is_installed: bool,
    pub env: Vec<(&'static str, String)>,
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let root = system::real_path(folder.path());
        let sandbox = Self {
            project: root.join("project"),
            root,
            _folder: folder,
            is_installed: true,
            env: Vec::new(),
        };
        for folder in [sandbox.path("~/"), sandbox.path(".git")] {
            fs::create_dir_all(folder).unwrap();
        }
        sandbox
    }

    pub fn with(hooks: &[(&str, &str, Value)]) -> Self {
        let sandbox = Self::new();
        sandbox.write_json(SHARED, &settings(hooks));
        sandbox
    }

    pub fn migrated(hooks: &[(&str, &str, Value)]) -> Self {
        let sandbox = Self::with(hooks);
        sandbox.migrate();
        sandbox
    }

    pub fn migrate(&self) -> Output {
        self.run("--to gemini,grok --yes").exits(0)
    }

    /// Within the project, or within the home after `~/`.
    pub fn path(&self, name: &str) -> PathBuf {
        match name.strip_prefix("~/") {
            Some(name) => system::below(&self.root.join("home"), name),
            None => system::below(&self.project, name),
        }
    }

    /// The project's path, as it stands between the quotes of a JSON or TOML string.
    pub fn project_in_string(&self) -> String {
        self.project.to_str().unwrap().replace('\\', r"\\")
    }

    /// The inverse of `path`. Other text stays as it is.
    pub fn name_of(&self, text: &str) -> String {
        for start in ["", "~/"] {
            if let Some(rest) = text.strip_prefix(self.path(start).to_str().unwrap()) {
                return format!("{start}{}", rest.replace(std::path::MAIN_SEPARATOR, "/"));
            }
        }
        text.to_owned()
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, &content).unwrap();
        if content.as_ref().starts_with(b"#!") {
            self.chmod(name, 0o755);
        }
    }

    /// Writes a script that runs as the program `name`, and puts its folder on `PATH`.
    pub fn install(&mut self, name: &str, script: &str) {
        self.write(name, script);
        if cfg!(windows) {
            self.write(&format!("{name}.cmd"), system::shim_for(script));
        }
        let file = self.path(name);
        self.env.push(("PATH", self.search_path(file.parent())));
    }

    fn search_path(&self, first: Option<&Path>) -> String {
        let program = std::path::absolute(PROGRAM).unwrap();
        let mut folders = Vec::from_iter(first);
        if self.is_installed {
            folders.extend(program.parent());
        }
        system::search_path(&folders)
    }

    /// Copies what is in a folder of the repository into the project.
    pub fn copy_in(&self, folder: &str) {
        system::copy(&repository_file(folder), &self.project);
    }

    pub fn chmod(&self, name: &str, mode: u32) {
        system::set_mode(&self.path(name), mode);
    }

    pub fn write_json(&self, name: &str, value: &Value) {
        self.write(name, format!("{value:#}\n"));
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn exists(&self, name: &str) -> bool {
        self.path(name).exists()
    }

    /// The payloads that `RECORD` hooks have had since the last look.
    pub fn seen(&self) -> Vec<Value> {
        let text = self.read("seen");
        fs::remove_file(self.path("seen")).ok();
        serde_json::Deserializer::from_str(&text)
            .into_iter()
            .map(Result::unwrap)
            .collect()
    }

    /// Every file and folder below a folder, with the files' bytes.
    pub fn tree(&self, name: &str) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
        let entries = ignore::WalkBuilder::new(self.path(name))
            .standard_filters(false)
            .build()
            .flatten();
        entries
            .map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok()))
            .collect()
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.project)
            .env_clear()
            .envs(system::fresh_variables(&self.path("~/")))
            .env("PATH", self.search_path(None))
            .envs(self.env.clone());
        command
    }

    /// An entry, in the shell that the hosts use on this system.
    pub fn in_host_shell(&self, entry: &str) -> Command {
        let shell = system::host_shell();
        let mut command = self.command(&shell[0]);
        command.args(&shell[1..]).arg(entry);
        command
    }

    /// PowerShell is slow to start, so on Windows an installed bridge starts without it.
    pub fn entry_command(&self, entry: &str) -> Command {
        if cfg!(unix) || !self.is_installed {
            return self.in_host_shell(entry);
        }
        let mut command = self.command(PROGRAM);
        command.args(system::bridge_arguments(entry));
        command
    }

    pub fn feed_entry(&self, entry: &str, input: &str) -> Output {
        self.finish(self.start(&mut self.entry_command(entry), input.as_bytes()))
    }

    pub fn start(&self, command: &mut Command, input: &[u8]) -> Child {
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input).ok();
        child
    }

    pub fn finish(&self, child: Child) -> Output {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            code: output.status.code().unwrap_or(-1),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }

    pub fn run(&self, line: &str) -> Output {
        self.finish(self.start(self.command(PROGRAM).args(shlex::split(line).unwrap()), b""))
    }

    pub fn shell(&self, script: &str) -> Output {
        #[cfg(wine)]
        if crate::wine::handles_files(script) {
            return crate::wine::run_steps(self, script);
        }
        self.feed(script, "")
    }

    pub fn feed(&self, script: &str, input: &str) -> Output {
        self.finish(self.start_script(script, input))
    }

    pub fn start_script(&self, script: &str, input: &str) -> Child {
        let mut command = self.command(system::posix_shell());
        self.start(command.args(["-c", script]), input.as_bytes())
    }

    pub fn plan(&self, hosts: &str) -> Value {
        self.run(&format!("--to {hosts} --dry-run --format json"))
            .exits(0)
            .json()["projects"][0]
            .clone()
    }
}

pub fn is_refusal(answer: &Value) -> bool {
    answer["decision"] == "deny" || answer["decision"] == "block"
}

pub fn context(answer: &Value) -> &str {
    answer["hookSpecificOutput"]["additionalContext"]
        .as_str()
        .unwrap_or_default()
}

pub fn text(value: &Value) -> &str {
    value
        .as_str()
        .unwrap_or_else(|| panic!("not text: {value}"))
}
