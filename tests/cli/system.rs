//! What differs between the systems that the tests run on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

/// Prints the working folder, as the system's other programs would name it.
pub const PWD: &str = if cfg!(windows) { "pwd -W" } else { "pwd -P" };

/// Windows's own variables, without which programs there cannot start or open a socket.
const WINDOWS_VARIABLES: [&str; 5] = ["SystemRoot", "SystemDrive", "windir", "ComSpec", "PATHEXT"];

/// The path without links, as programs see it: `/private/var` on macOS, and no `\\?\` on Windows.
pub fn real_path(path: &Path) -> PathBuf {
    let real = path.canonicalize().unwrap();
    match real.to_str().and_then(|text| text.strip_prefix(r"\\?\")) {
        Some(plain) => plain.into(),
        None => real,
    }
}

/// `name`, which has forward slashes, below `folder`, with the system's own separator.
pub fn below(folder: &Path, name: &str) -> PathBuf {
    folder.join(name.replace('/', std::path::MAIN_SEPARATOR_STR))
}

/// The shell that runs the tests' own scripts. On Windows it is `TEST_BASH`, or else Git's.
pub fn posix_shell() -> PathBuf {
    if cfg!(unix) {
        return "sh".into();
    }
    if let Some(bash) = std::env::var_os("TEST_BASH") {
        return bash.into();
    }
    // A `bash.exe` on `PATH` may start WSL, but one beside `sh.exe` does not.
    let sh = which::which("sh")
        .or_else(|_| which::which("git").map(|git| git.with_file_name(r"..\usr\bin\sh.exe")));
    let sh = sh.expect("the tests need Git for Windows on PATH");
    real_path(&sh.with_file_name("bash.exe"))
}

/// The folders of the shells, their tools, git and jq.
fn tool_folders() -> Vec<PathBuf> {
    static FOUND: OnceLock<Vec<PathBuf>> = OnceLock::new();
    if cfg!(unix) {
        return vec!["/usr/bin".into(), "/bin".into()];
    }
    FOUND.get_or_init(windows_tool_folders).clone()
}

fn windows_tool_folders() -> Vec<PathBuf> {
    let mut programs = vec![posix_shell(), powershell()];
    programs.extend(["git", "jq", "cmd"].iter().flat_map(which::which));
    #[cfg(wine)]
    programs.extend(crate::wine::tool_files());
    let folders = programs.iter().filter_map(|program| program.parent());
    folders.map(Path::to_owned).collect()
}

/// `TEST_POWERSHELL` names another than the one that the hosts would take.
pub fn powershell() -> PathBuf {
    if let Some(name) = std::env::var_os("TEST_POWERSHELL") {
        return which::which(name).unwrap();
    }
    let program = which::which("pwsh").or_else(|_| which::which("powershell"));
    program.expect("PowerShell is on PATH")
}

/// A `PATH` of these folders, and then the tools.
pub fn search_path(first: &[&Path]) -> String {
    let folders = first.iter().map(PathBuf::from).chain(tool_folders());
    let joined = std::env::join_paths(folders).unwrap();
    joined.into_string().unwrap()
}

/// The variables of a user who has this home, and has set nothing.
pub fn fresh_variables(home: &Path) -> Vec<(&'static str, OsString)> {
    let mut variables = vec![("HOME", home.into()), ("TZ", "UTC".into())];
    if cfg!(windows) {
        variables.extend([
            ("USERPROFILE", home.into()),
            ("APPDATA", below(home, "AppData/Roaming").into()),
            ("LOCALAPPDATA", below(home, "AppData/Local").into()),
            ("TEMP", std::env::temp_dir().into()),
            ("CLAUDE_CODE_GIT_BASH_PATH", posix_shell().into()),
            ("POWERSHELL_TELEMETRY_OPTOUT", "1".into()),
            // Git for Windows turns on `core.autocrlf` in its system file.
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ]);
        for name in WINDOWS_VARIABLES {
            variables.extend(std::env::var_os(name).map(|value| (name, value)));
        }
    }
    #[cfg(wine)]
    variables.push(crate::wine::prepare_bash());
    variables
}

/// The program and arguments with which Gemini CLI and Grok start an entry on this system.
pub fn host_shell() -> Vec<String> {
    if cfg!(unix) {
        return vec!["sh".into(), "-c".into()];
    }
    let mut shell = vec![powershell().display().to_string()];
    shell.extend(["-NoProfile", "-NonInteractive", "-Command"].map(String::from));
    shell
}

/// A program and its arguments that play a host: they start the entry in the variable `ENTRY`.
pub fn stand_in_host() -> Vec<String> {
    if cfg!(unix) {
        return Vec::from(["sh", "-c", r#"sh -c "$ENTRY"; true"#, "host"].map(String::from));
    }
    let script = format!(
        "const [shell, ...flags] = {}; \
         child_process.spawnSync(shell, [...flags, process.env.ENTRY], {{ stdio: 'inherit' }})",
        serde_json::json!(host_shell())
    );
    let node = which::which("node").unwrap().display().to_string();
    vec![node, "-e".into(), script, "--".into()]
}

/// A `.cmd` file that starts the script beside it, since Windows reads no `#!` line.
pub fn shim_for(script: &str) -> String {
    let interpreter = match script.lines().next().unwrap().trim_start_matches("#!") {
        "/bin/sh" => posix_shell(),
        other => other.into(),
    };
    format!("@\"{}\" \"%~dpn0\" %*\r\n", interpreter.display())
}

/// The `sh` command that limits the size of files. On macOS, `sh` counts in larger blocks.
pub fn limit_file_size(bytes: u32) -> String {
    let block = if cfg!(target_os = "macos") { 1024 } else { 512 };
    format!("ulimit -f {}", bytes.div_ceil(block))
}

/// A path as a hook in bash gets it in Claude Code's variables.
pub fn for_bash(path: &Path) -> String {
    path.to_str()
        .unwrap()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// The arguments that an entry gives to the bridge.
pub fn bridge_arguments(entry: &str) -> Vec<String> {
    let run = &entry[entry.rfind("hookmigrate run ").unwrap()..];
    let words = run.split([';', '|']).next().unwrap();
    shlex::split(words).unwrap().split_off(1)
}

#[cfg(unix)]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Needs an administrator or Developer Mode. Wine reports success, and makes nothing.
#[cfg(windows)]
pub fn symlink(target: impl AsRef<Path>, link: impl AsRef<Path>) -> std::io::Result<()> {
    let target = PathBuf::from_iter(target.as_ref().components());
    if link.as_ref().with_file_name("").join(&target).is_dir() {
        std::os::windows::fs::symlink_dir(target, link)
    } else {
        std::os::windows::fs::symlink_file(target, link)
    }
}

#[cfg(unix)]
pub fn set_mode(path: &Path, mode: u32) {
    use std::os::unix::fs::PermissionsExt;
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap();
}

/// Of a mode, Windows has only whether the file can be written.
#[cfg(windows)]
pub fn set_mode(path: &Path, mode: u32) {
    let mut permissions = path.metadata().unwrap().permissions();
    permissions.set_readonly(mode & 0o200 == 0);
    std::fs::set_permissions(path, permissions).unwrap();
}

#[cfg(unix)]
pub fn mode(path: impl AsRef<Path>) -> u32 {
    use std::os::unix::fs::PermissionsExt;
    path.as_ref().metadata().unwrap().permissions().mode() & 0o777
}

/// Copies a file, or a folder with all that is in it.
pub fn copy(from: &Path, to: &Path) {
    if from.is_file() {
        std::fs::copy(from, to).unwrap();
        return;
    }
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap() {
        let name = entry.unwrap().file_name();
        copy(&from.join(&name), &to.join(&name));
    }
}
