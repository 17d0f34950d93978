//! The process of a `command` hook.

use super::{Run, Runner};
use crate::bridge::shell_env;
use crate::claude::{self, Plugin};
use crate::sys::{self, OrLog};
use crate::tables::{CLAUDE, Event};
use std::path::PathBuf;
use std::process::Command;

/// Claude Code's variables that hold a folder.
type Folders = Vec<(&'static str, PathBuf)>;

pub fn build(runner: &Runner, written: &claude::Command, run: &Run) -> Command {
    let (names, plugin) = (&CLAUDE.variables, run.hook.plugin.as_ref());
    let folders = folders(runner, run);
    let mut command = program(written, &folders, plugin);
    // In a static program, naming a folder makes the start a `fork`, which is slower than a spawn.
    if !std::env::current_dir().is_ok_and(|here| here == run.cwd) {
        command.current_dir(&run.cwd);
    }
    command.envs(&run.launcher.variables);
    command.envs(names.fixed.iter().copied()).envs(folders);
    command.env(names.session, runner.session_id.replace('\0', ""));
    for (key, value) in plugin.iter().flat_map(|plugin| &plugin.options) {
        command.env(
            format!("{}{}", names.plugin_option, key.to_uppercase()),
            value,
        );
    }
    if run.hook.event() == Some(Event::SessionStart) {
        let file = shell_env::file_for(run.hook, runner.session_folder);
        command.env(names.env_file, file);
    } else {
        command.env_remove(names.env_file);
    }
    command
}

fn folders(runner: &Runner, run: &Run) -> Folders {
    let (names, project) = (&CLAUDE.variables, &run.launcher.project);
    let mut folders = vec![(names.project, project.clone())];
    if let Some(plugin) = &run.hook.plugin {
        let mut root = plugin.root.clone();
        // An update during the session may have moved the plugin.
        if !root.is_dir() {
            root = claude::install_path(runner.env, &plugin.id, project).unwrap_or(root);
        }
        let data = plugin.data_folder(runner.env);
        sys::make_private_folder(&data).or_log("make a plugin's data folder");
        folders.extend([(names.plugin_root, root), (names.plugin_data, data)]);
    }
    folders
}

fn program(written: &claude::Command, folders: &Folders, plugin: Option<&Plugin>) -> Command {
    let mut command;
    if let Some(args) = &written.args {
        command = Command::new(filled(&written.line, folders, plugin));
        command.args(args.iter().map(|word| filled(word, folders, plugin)));
    } else if written.in_powershell {
        let mut line = written.line.clone();
        for (name, _) in folders {
            line = line.replace(&format!("${{{name}}}"), &format!("${{env:{name}}}"));
        }
        command = Command::new("pwsh");
        command.args(["-NoProfile", "-NonInteractive", "-Command", &line]);
    } else {
        command = Command::new(CLAUDE.shell);
        command.args(["-c", &written.line]);
    }
    command
}

/// With `args` there is no shell, so Claude Code fills in the placeholders itself.
fn filled(word: &str, folders: &Folders, plugin: Option<&Plugin>) -> String {
    let mut word = word.to_owned();
    for (name, folder) in folders {
        word = word.replace(&format!("${{{name}}}"), &folder.to_string_lossy());
    }
    for (key, value) in plugin.iter().flat_map(|plugin| &plugin.options) {
        word = word.replace(&format!("${{user_config.{key}}}"), value);
    }
    word
}
