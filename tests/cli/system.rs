//! What differs between the systems that the tests run on.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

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

/// The folders of the shell, its tools and git. On Windows they come with Git, wherever that is.
pub fn tool_folders() -> Vec<PathBuf> {
    if cfg!(unix) {
        return vec!["/usr/bin".into(), "/bin".into()];
    }
    let mut folders = Vec::new();
    for program in ["sh", "git"] {
        if let Ok(path) = which::which(program) {
            folders.extend(path.parent().map(Path::to_owned));
        }
    }
    folders.extend(std::env::var_os("SystemRoot").map(|root| Path::new(&root).join("System32")));
    folders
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
            // Git for Windows turns on `core.autocrlf` in its system file.
            ("GIT_CONFIG_NOSYSTEM", "1".into()),
        ]);
        for name in WINDOWS_VARIABLES {
            variables.extend(std::env::var_os(name).map(|value| (name, value)));
        }
    }
    variables
}

/// The program and arguments with which Gemini CLI and Grok start an entry on this system.
pub fn host_shell() -> Vec<String> {
    if cfg!(unix) {
        return vec!["sh".into(), "-c".into()];
    }
    let program = which::which("pwsh").or_else(|_| which::which("powershell"));
    let mut shell = vec![program.unwrap().display().to_string()];
    shell.extend(["-NoProfile", "-NonInteractive", "-Command"].map(String::from));
    shell
}

/// The arguments that an entry gives to the bridge.
pub fn bridge_arguments(entry: &str) -> Vec<String> {
    let run = &entry[entry.find("hookmigrate run ").unwrap()..];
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
