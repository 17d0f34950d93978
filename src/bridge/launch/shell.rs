//! The shell that Claude Code gives a hook's command, and what it adds to the command.

use crate::claude::{self, Action, Hook};
use crate::env::Env;
use crate::sys::{self, ExitStatus};
use crate::tables::CLAUDE;
use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

const INSTALL_BASH: &str = "The user needs to install Git for Windows";

#[derive(Clone, Copy)]
#[expect(clippy::enum_variant_names, reason = "PowerShell is its name")]
pub enum Shell<'a> {
    /// A program with these arguments, and no shell.
    Direct(&'a [String]),
    Posix,
    GitBash(&'a Path),
    PowerShell,
}

/// The shells for one hook. Git Bash is looked for only if the hook needs to know.
pub struct Shells<'a> {
    env: &'a Env,
    /// The settings' `env`.
    variables: &'a BTreeMap<String, String>,
    git_bash: OnceCell<Option<PathBuf>>,
}

impl<'a> Shells<'a> {
    pub fn new(env: &'a Env, variables: &'a BTreeMap<String, String>) -> Self {
        Self {
            env,
            variables,
            git_bash: OnceCell::new(),
        }
    }

    /// Programs are looked for with the settings' variables too.
    pub fn hooks_env(&self) -> Env {
        if self.variables.is_empty() {
            return self.env.clone();
        }
        self.env.with(self.variables)
    }

    fn git_bash(&self) -> Option<&Path> {
        let found = self
            .git_bash
            .get_or_init(|| find_git_bash(&self.hooks_env()));
        found.as_deref()
    }

    pub fn choose(&'a self, written: &'a claude::Command) -> Result<Shell<'a>, String> {
        if let Some(args) = &written.args {
            Ok(Shell::Direct(args))
        } else if written.in_powershell {
            Ok(Shell::PowerShell)
        } else if !cfg!(windows) {
            Ok(Shell::Posix)
        } else if let Some(program) = self.git_bash() {
            Ok(Shell::GitBash(program))
        } else if written.needs_bash {
            Err("it asks for bash".into())
        } else {
            Ok(Shell::PowerShell)
        }
    }

    /// Most hooks are written for bash. Without it, Claude Code lets no failed guard pass a call.
    pub fn is_strict_with(&self, hook: &Hook) -> bool {
        is_guard_in_windows_shell(hook)
            && !hook.handler.continues_on_failure
            && CLAUDE
                .windows
                .strict_events
                .iter()
                .any(|it| hook.event() == Some(*it))
            && self.git_bash().is_none()
    }

    /// For a hook that has failed: why that refuses the call, if it does on this system.
    pub fn why_failure_blocks(&self, hook: &Hook, status: &ExitStatus) -> Option<String> {
        if self.is_strict_with(hook) {
            return Some(format!(
                "Git Bash was not found, so only exit status 0 or 2 counts. {INSTALL_BASH}, or \
                 to correct the hook."
            ));
        }
        if is_guard_in_windows_shell(hook) && matches!(status, ExitStatus::Failed(_)) {
            return Some(format!(
                "Its shell does not work. {INSTALL_BASH} or PowerShell."
            ));
        }
        None
    }
}

fn is_guard_in_windows_shell(hook: &Hook) -> bool {
    cfg!(windows)
        && hook.is_guard()
        && matches!(&hook.handler.action, Action::Command(written) if written.args.is_none())
}

/// A `bash.exe` on `PATH` is never taken: it is most often the one that starts WSL.
pub fn find_git_bash(env: &Env) -> Option<PathBuf> {
    let facts = &CLAUDE.windows;
    let usual = facts.bash_paths.iter().map(|path| env.system_file(path));
    let mut known = env.path(facts.bash_variable).into_iter().chain(usual);
    known.find(|path| path.is_file()).or_else(|| {
        let git = sys::find_program(env, "git")?;
        let beside_git = sys::paths::absolute(&git, facts.bash_from_git);
        beside_git.is_file().then_some(beside_git)
    })
}

pub fn posix(line: &str) -> Command {
    let mut command = Command::new(CLAUDE.shell);
    command.args(["-c", line]);
    command
}

pub fn git_bash(program: &Path, line: &str) -> Command {
    let mut line = line.to_owned();
    if first_word(&line).ends_with(CLAUDE.windows.script_ending) {
        line.insert_str(0, "bash ");
    }
    // Only a space gets an argument its quotes, and without them bash misreads `\"`, `'` and `*`.
    if !line.contains([' ', '\t']) {
        line.push(' ');
    }
    let mut command = Command::new(program);
    command.args(["-c", &line]);
    command
}

/// `path` with bash's folder in front, so that `bash` in a command is the same one.
pub fn path_for_git_bash(program: &Path, path: Option<PathBuf>) -> OsString {
    let mut whole = program.parent().unwrap_or(program).as_os_str().to_owned();
    if let Some(path) = path {
        whole.push(";");
        whole.push(path);
    }
    whole
}

/// Without its quotes. Only a blank ends it, as in Claude Code.
fn first_word(line: &str) -> String {
    let (mut word, mut quote) = (String::new(), None);
    let mut letters = line.trim_start().chars();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None, '"' | '\'') => quote = Some(letter),
            (Some(open), _) if open == letter => quote = None,
            (None, '\\') => word.extend(letters.next()),
            (None, _) if letter.is_whitespace() => break,
            _ => word.push(letter),
        }
    }
    word
}

/// `must_answer` is for a guard that was written for bash.
pub fn powershell(env: &Env, line: &str, must_answer: bool) -> Result<Command, String> {
    let facts = &CLAUDE.powershell;
    let mut line = line.to_owned();
    if must_answer && is_only_strings(&line) {
        return Err("PowerShell takes its command for a text, and would start nothing".into());
    }
    line.push_str(facts.keeps_exit_2);
    if must_answer {
        line.push_str(facts.keeps_failure);
    }
    let usual = CLAUDE.windows.powershell_paths.iter();
    let mut usual = usual.map(|path| env.system_file(path));
    let program = sys::find_powershell(env).or_else(|| usual.find(|path| path.is_file()));
    let mut command = Command::new(program.ok_or("PowerShell was not found")?);
    command.args(facts.flags).arg(line);
    Ok(command)
}

/// PowerShell prints a quoted path where bash runs it, and exits with 0.
fn is_only_strings(line: &str) -> bool {
    let (mut quote, mut has_string) = (None, false);
    let mut letters = line.chars().peekable();
    while let Some(letter) = letters.next() {
        match (quote, letter) {
            (None, '"' | '\'') => (quote, has_string) = (Some(letter), true),
            (None, '#') => while letters.next_if(|letter| *letter != '\n').is_some() {},
            (None, _) if letter != ';' && !letter.is_whitespace() => return false,
            (Some('"'), '$') if letters.peek() == Some(&'(') => return false,
            (Some('"'), '`') => _ = letters.next(),
            (Some(open), _) if open == letter => quote = None,
            _ => {}
        }
    }
    has_string
}

#[cfg(test)]
mod tests {
    use super::*;

    #[cfg(windows)]
    #[test]
    fn git_bash_is_the_named_one_then_the_usual_one_then_that_beside_git() -> std::io::Result<()> {
        let root = tempfile::tempdir()?;
        let root = root.path();
        let in_order = [
            r"named\bash.exe",
            r"Program Files\Git\bin\bash.exe",
            r"Program Files (x86)\Git\bin\bash.exe",
            r"tools\bin\bash.exe",
        ];
        for name in in_order
            .iter()
            .chain(&[r"tools\cmd\git.exe", r"tools\cmd\bash.exe"])
        {
            sys::write_private(&root.join(name), b"")?;
        }
        let variables = [
            ("Path".into(), root.join(r"tools\cmd").into()),
            (
                CLAUDE.windows.bash_variable.into(),
                root.join(in_order[0]).into(),
            ),
        ];
        let env = Env::new(root.into(), root.into(), variables);
        for name in in_order {
            assert_eq!(find_git_bash(&env), Some(root.join(name)));
            std::fs::remove_file(root.join(name))?;
        }
        assert_eq!(find_git_bash(&env), None);
        Ok(())
    }

    /// As the Windows build of Claude Code starts each.
    #[test]
    fn bash_goes_before_a_first_word_that_ends_in_sh() {
        let cases = [
            ("./a.sh x", true),
            (r#"  "$CLAUDE_PROJECT_DIR"/a.sh y"#, true),
            (r#""$CLAUDE_PROJECT_DIR/a b.sh" z"#, true),
            ("'a b.sh'", true),
            (r"a\ b.sh", true),
            ("bash a.sh", false),
            ("a.sh;x", false),
            ("a.sh|cat", false),
            ("A.SH", false),
            ("a.bash", false),
        ];
        for (line, has_prefix) in cases {
            let command = git_bash(Path::new("bash"), line);
            let given = command.get_args().last().unwrap_or_default();
            let prefix = if has_prefix { "bash " } else { "" };
            assert_eq!(
                given.to_string_lossy().trim_end(),
                format!("{prefix}{line}")
            );
        }
    }

    #[test]
    fn a_command_of_quoted_texts_starts_nothing_in_powershell() {
        for line in [r#""$DIR/a.sh""#, "'a.sh' # it's ours", "'a'; \"b`\"\"\n'c'"] {
            assert!(is_only_strings(line), "{line}");
        }
        for line in ["", "a.exe", "& 'a.exe'", "'a' | b", r#""$(a.exe)""#] {
            assert!(!is_only_strings(line), "{line}");
        }
    }
}
