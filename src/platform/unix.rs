use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

pub use std::os::unix::process::parent_id;

pub(super) fn owner_only(options: &mut OpenOptions) -> &mut OpenOptions {
    options.mode(0o600)
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|about| about.mode() & 0o111 != 0)
}

/// Creates a file that is at no moment easier to read than the one it will replace.
pub fn create_like(path: &Path, original: Option<&Metadata>) -> io::Result<File> {
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(original.map_or(0o666, |_| 0o600))
        .open(path)?;
    if let Some(original) = original {
        // Only root may give a file away, and for others it is already theirs.
        std::os::unix::fs::fchown(&file, Some(original.uid()), Some(original.gid())).ok();
        file.set_permissions(original.permissions())?;
    }
    Ok(file)
}

/// Waits until no other migration holds the folder. Some network file systems cannot lock.
pub fn lock_folder(path: &Path) -> Option<File> {
    File::open(path).ok().filter(|folder| folder.lock().is_ok())
}

/// Starts a process that signals for our own group do not reach.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    command.process_group(0).spawn()
}

/// Running out of memory aborts without a panic. This prints `text` then, and exits with 0.
pub fn print_on_abort(text: String) {
    let stdout = io::stdout();
    let print_and_exit = move || {
        rustix::io::write(&stdout, text.as_bytes()).ok();
        signal_hook::low_level::exit(0)
    };
    // SAFETY: the handler makes two system calls, and neither allocates nor locks.
    unsafe { signal_hook::low_level::register(signal_hook::consts::SIGABRT, print_and_exit) }.ok();
}

/// Whether the process that started us has a terminal at both ends and none of these flags.
pub fn parent_is_attended(unattended_flags: &[&str]) -> bool {
    let is_terminal = |name: &str| name.starts_with("/dev/pts/") || name.starts_with("/dev/tty");
    let is_flag = |word: &str| {
        let name = word.split('=').next().unwrap_or_default();
        let in_cluster = |flag: &str| {
            flag.len() == 2
                && !name.starts_with("--")
                && name.starts_with('-')
                && name.contains(&flag[1..])
        };
        unattended_flags
            .iter()
            .any(|flag| *flag == name || in_cluster(flag))
    };
    let (words, streams) = parent_details();
    streams.iter().filter(|name| is_terminal(name)).count() == 2
        && !words.iter().any(|word| is_flag(word))
}

/// The parent's arguments, and the names of its standard input and output.
#[cfg(target_os = "linux")]
fn parent_details() -> (Vec<String>, Vec<String>) {
    let folder = Path::new("/proc").join(parent_id().to_string());
    let line = fs::read(folder.join("cmdline")).unwrap_or_default();
    let streams = ["fd/0", "fd/1"]
        .iter()
        .filter_map(|name| folder.join(name).read_link().ok());
    let words = String::from_utf8_lossy(&line)
        .split('\0')
        .map(str::to_owned)
        .collect();
    (
        words,
        streams
            .map(|name| name.to_string_lossy().into_owned())
            .collect(),
    )
}

#[cfg(not(target_os = "linux"))]
fn parent_details() -> (Vec<String>, Vec<String>) {
    let ask = |program: &str, flags: &[&str]| {
        let output = Command::new(program)
            .args(flags)
            .arg("-p")
            .arg(parent_id().to_string())
            .output();
        output
            .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
            .unwrap_or_default()
    };
    let (line, files) = (
        ask("ps", &["-ww", "-o", "args="]),
        ask("lsof", &["-a", "-d", "0,1", "-Fn"]),
    );
    let streams = files.lines().filter_map(|line| line.strip_prefix('n'));
    (
        line.split_whitespace().map(str::to_owned).collect(),
        streams.map(str::to_owned).collect(),
    )
}
