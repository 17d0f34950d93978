//! The script files that a command names, read as text.

use super::hook::has_script_ending;
use super::permissions::plain_program;
use super::{Command, Hook};
use crate::env::Env;
use crate::limits;
use crate::sys;
use crate::sys::paths::{self, Style, windows};
use crate::sys::shell::{Script, SimpleCommand};
use crate::tables::CLAUDE;
use std::io::Read;
use std::path::{Path, PathBuf, is_separator};

#[derive(Debug)]
pub struct ScriptFile {
    /// The word of the command that names it.
    pub written: String,
    pub path: PathBuf,
    /// Started as a program, not handed to an interpreter.
    pub is_started: bool,
    /// The script is the command's purpose, with nothing before it that might skip it or move
    /// elsewhere.
    pub is_certain: bool,
    /// `None` if it is not a file that can be read.
    pub text: Option<String>,
}

/// A command and its scripts.
#[derive(Debug, Default)]
pub struct Program {
    pub line: String,
    pub syntax: Script,
    pub files: Vec<ScriptFile>,
    /// Of all its commands. Of `--flag=value`, the value.
    arguments: Vec<String>,
}

const INTERPRETERS: &[&str] = &[
    "sh", "bash", "zsh", "python", "python3", "node", "bun", "deno", "tsx", "ruby", "perl", "php",
    "uv", "source", ".",
];

impl Program {
    pub fn of_hook(env: &Env, hook: &Hook, project: &Path) -> Self {
        let Some(command) = hook.command() else {
            return Self::default();
        };
        let mut folders = vec![(CLAUDE.variables.project, project)];
        if let Some(plugin) = &hook.plugin {
            folders.push((CLAUDE.variables.plugin_root, &plugin.root));
        }
        Self::of(env, command, project, &folders)
    }

    /// `folders` are the variables that hold a known folder.
    pub fn of(env: &Env, command: &Command, base: &Path, folders: &[(&str, &Path)]) -> Self {
        let syntax = if command.args.is_some() || command.in_powershell {
            Script::default()
        } else {
            Script::parse(&command.line)
        };
        let mut commands: Vec<Vec<&String>> = Vec::new();
        if let Some(args) = &command.args {
            commands.push([&command.line].into_iter().chain(args).collect());
        }
        let mut in_powershell = Script::default();
        if command.in_powershell && command.args.is_none() && Style::HERE == Style::Windows {
            in_powershell = Script::parse_powershell(&command.line);
        }
        for simple in syntax.commands.iter().chain(&in_powershell.commands) {
            commands.push(simple.words.iter().map(|word| &word.text).collect());
        }

        let mut files: Vec<ScriptFile> = Vec::new();
        let mut is_straight = !command.line.contains("||");
        for words in &commands {
            let program = words.first().map_or("", |word| program_name(word));
            // In `uv run x.py` or `deno run x.ts`, the script comes after `run`.
            let first_operand = words
                .iter()
                .skip(1)
                .position(|word| *word != "run")
                .map(|index| index + 1);
            for (index, word) in words.iter().enumerate() {
                let is_started = index == 0 && word.contains(is_separator);
                let is_script_argument = index > 0 && has_script_ending(word);
                if !is_started && !is_script_argument {
                    continue;
                }
                let Some(path) = resolve(env, word, base, folders) else {
                    continue;
                };
                let is_certain = is_straight
                    && (is_started
                        || INTERPRETERS.contains(&program) && first_operand == Some(index));
                if !files.iter().any(|file| file.path == path) {
                    files.push(ScriptFile {
                        written: (*word).clone(),
                        text: read(&path),
                        path,
                        is_started,
                        is_certain,
                    });
                }
            }
            // After one of these, a later script may be skipped or looked for elsewhere.
            if ["cd", "[", "[[", "test", "command", "which"].contains(&program)
                || command.in_powershell && !is_plain_powershell(program)
            {
                is_straight = false;
            }
        }
        let arguments = commands.iter().flat_map(|words| words.iter().skip(1));
        let arguments = arguments.filter_map(|word| word.rsplit('=').next());
        Self {
            line: command.written(),
            arguments: arguments.map(str::to_owned).collect(),
            syntax,
            files,
        }
    }

    /// The files that the command names relative to the working directory, taken to be `project`.
    pub fn relative_files(&self, project: &Path) -> Vec<String> {
        let mut files: Vec<_> = self.files.iter().map(|file| &file.written).collect();
        files.extend(self.syntax.redirects.iter().map(|word| &word.text));
        for word in &self.arguments {
            // A plain word such as `test` is often a folder's name by chance.
            let path = project.join(word);
            if path.is_file() || (word.contains(is_separator) && path.is_dir()) {
                files.push(word);
            }
        }
        files.retain(|word| !word.is_empty() && is_relative(word));
        files.into_iter().cloned().collect()
    }

    pub fn missing_files(&self) -> impl Iterator<Item = &ScriptFile> {
        self.files
            .iter()
            .filter(|file| file.is_certain && file.text.is_none() && !file.exists())
    }

    pub fn unstartable_files(&self) -> impl Iterator<Item = &ScriptFile> {
        let started = self
            .files
            .iter()
            .filter(|file| file.is_started && file.text.is_some());
        started.filter(|file| !self.line.contains("chmod") && !sys::is_executable(&file.path))
    }

    /// The script that is all that this command runs.
    pub fn script_run_by(&self, command: &SimpleCommand) -> Option<&ScriptFile> {
        let program = program_name(command.program());
        let mut words = command.words.iter().filter(|word| word.text != "run");
        let script = words.nth(usize::from(INTERPRETERS.contains(&program)))?;
        self.files.iter().find(|file| file.written == script.text)
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        [self.line.as_str()]
            .into_iter()
            .chain(self.files.iter().filter_map(|file| file.text.as_deref()))
    }

    pub fn mentions(&self, word: &str) -> bool {
        self.texts().any(|text| text.contains(word))
    }
}

impl ScriptFile {
    /// On Windows, `tools/guard` starts `tools/guard.exe`.
    fn exists(&self) -> bool {
        let mut endings = CLAUDE.powershell_commands.program_endings.iter();
        self.path.exists()
            || Style::HERE == Style::Windows
                && self.is_started
                && endings.any(|ending| self.path.with_added_extension(&ending[1..]).exists())
    }

    /// Its path counts from the working directory.
    pub fn is_relative(&self) -> bool {
        is_relative(&self.written)
    }

    /// The program that its `#!` line names, by path or through `env`.
    pub fn interpreter(&self) -> Option<&str> {
        let line = self.text.as_deref()?.strip_prefix("#!")?.lines().next()?;
        let mut words = line.split_whitespace();
        words.find(|word| !word.ends_with("/env") && !word.starts_with('-') && !word.contains('='))
    }

    pub fn is_shell(&self) -> bool {
        let first_line = self
            .text
            .as_deref()
            .and_then(|text| text.lines().next())
            .unwrap_or_default();
        self.written.ends_with("sh") && has_script_ending(&self.written)
            || first_line.starts_with("#!") && first_line.trim_end().ends_with("sh")
    }
}

fn is_relative(word: &str) -> bool {
    !word.starts_with(['$', '~']) && !Path::new(word).has_root()
}

fn program_name(word: &str) -> &str {
    let name = word.rsplit(is_separator).next().unwrap_or(word);
    name.strip_suffix(".exe").unwrap_or(name)
}

/// A cmdlet may test for a script, or change the folder.
fn is_plain_powershell(program: &str) -> bool {
    !plain_program(program).contains('-')
}

/// The path that a word names. `None` if only a running shell could tell.
fn resolve(env: &Env, word: &str, base: &Path, folders: &[(&str, &Path)]) -> Option<PathBuf> {
    if Style::HERE == Style::Windows && Path::new(word).has_root() {
        return on_a_drive(word);
    }
    let (head, rest) = word.split_once(is_separator).unwrap_or((".", word));
    let variable = variable_name(head);
    let folder = if head == "~" || variable == Some("HOME") {
        env.home()
    } else if let Some(variable) = variable {
        let (_, folder) = folders.iter().find(|(name, _)| *name == variable)?;
        *folder
    } else if word.contains(['$', '*', ':', '=', ' ', '\n']) {
        return None;
    } else {
        return Some(paths::absolute(base, word));
    };
    if rest.contains(['$', '*']) {
        return None;
    }
    Some(paths::absolute(folder, rest))
}

/// `C:\x` or `/c/x`. Only Git Bash knows where its `/usr/bin` is.
fn on_a_drive(word: &str) -> Option<PathBuf> {
    let path = PathBuf::from(windows::from_posix(word).unwrap_or_else(|| word.to_owned()));
    (path.is_absolute() && !word.contains(['$', '*'])).then(|| paths::absolute(&path, ""))
}

/// The name in `$NAME`, `${NAME}`, `${NAME:-default}` or `$env:NAME`.
fn variable_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix('$')?.trim_start_matches('{');
    let name = name.strip_prefix("env:").unwrap_or(name);
    name.split([':', '}']).next()
}

fn read(path: &Path) -> Option<String> {
    let about = path.metadata().ok().filter(std::fs::Metadata::is_file)?;
    let size = usize::try_from(about.len()).unwrap_or(usize::MAX);
    let file = std::fs::File::open(path).ok()?;
    let mut bytes = Vec::with_capacity(size.min(limits::SCRIPT_BYTES) + 1);
    file.take(limits::SCRIPT_BYTES as u64)
        .read_to_end(&mut bytes)
        .ok()?;
    // A compiled program has no text to judge.
    Some(if bytes.contains(&0) {
        String::new()
    } else {
        String::from_utf8_lossy(&bytes).into_owned()
    })
}
