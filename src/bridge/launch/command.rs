//! The process of a `command` hook.

use super::shell::{self, Shell, Shells};
use super::{Run, Runner};
use crate::bridge::shell_env;
use crate::claude::{self, Plugin};
use crate::env::Env;
use crate::sys::{self, OrLog};
use crate::tables::{CLAUDE, Event};
use std::path::PathBuf;
use std::process::Command;

/// Claude Code's variables that hold a folder.
type Folders = Vec<(&'static str, PathBuf)>;

/// `Err` says why the hook cannot start.
pub fn build(
    runner: &Runner,
    shells: &Shells,
    written: &claude::Command,
    run: &Run,
) -> Result<Command, String> {
    let (names, plugin) = (&CLAUDE.variables, run.hook.plugin.as_ref());
    let mut folders = folders(runner, run);
    let shell = shells.choose(written)?;
    let mut command = match shell {
        Shell::Direct(args) => direct(&shells.hooks_env(), &written.line, args, &folders, plugin),
        Shell::Posix => shell::posix(&written.line),
        Shell::GitBash(program) => shell::git_bash(program, &written.line),
        Shell::PowerShell => {
            let line = with_env_drive(&written.line, &folders);
            let must_answer = !written.in_powershell && shells.is_strict_with(run.hook);
            shell::powershell(&shells.hooks_env(), &line, must_answer)?
        }
    };
    // In a static program, naming a folder makes the start a `fork`, which is slower than a spawn.
    if !std::env::current_dir().is_ok_and(|here| here == run.cwd) {
        command.current_dir(&run.cwd);
    }
    if cfg!(windows)
        && let Some(host) = runner.host
    {
        for name in host.table().variables.for_git_bash {
            command.env_remove(name);
        }
    }
    command.envs(&run.launcher.variables);
    if let Shell::GitBash(program) = shell {
        let path = shells.hooks_env().path("PATH");
        command.env("PATH", shell::path_for_git_bash(program, path));
        for (_, folder) in &mut folders {
            *folder = folder.to_string_lossy().replace('\\', "/").into();
        }
    }
    if cfg!(windows) {
        command.envs(CLAUDE.windows.variables.iter().copied());
    }
    command.envs(names.fixed.iter().copied()).envs(folders);
    command.env(names.session, runner.session_id.replace('\0', ""));
    for (key, value) in plugin.iter().flat_map(|plugin| &plugin.options) {
        command.env(
            format!("{}{}", names.plugin_option, key.to_uppercase()),
            value,
        );
    }
    if run.hook.event() == Some(Event::SessionStart) && !matches!(shell, Shell::PowerShell) {
        let file = shell_env::file_for(run.hook, runner.session_folder);
        command.env(names.env_file, file);
    } else {
        command.env_remove(names.env_file);
    }
    Ok(command)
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

fn direct(
    env: &Env,
    program: &str,
    args: &[String],
    folders: &Folders,
    plugin: Option<&Plugin>,
) -> Command {
    let mut command = sys::command_named(env, &filled(program, folders, plugin));
    command.args(args.iter().map(|word| filled(word, folders, plugin)));
    command
}

/// Claude Code rewrites only the form with braces.
fn with_env_drive(line: &str, folders: &Folders) -> String {
    let mut line = line.to_owned();
    for (name, _) in folders {
        line = line.replace(&format!("${{{name}}}"), &format!("${{env:{name}}}"));
    }
    line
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
