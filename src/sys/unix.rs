use crate::sys::OrLog;
use std::fs::{self, DirBuilder, File, Metadata, OpenOptions};
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};

pub(super) fn open_owner_only(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    options.create(true).mode(0o600).open(path)
}

pub fn make_private_folder(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn link_file(original: &Path, link: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(original, link)
}

pub use link_file as link_folder;

/// Replaces a strict umask. Private files are created with modes of their own.
pub fn let_all_read_new_files() {
    rustix::process::umask(rustix::fs::Mode::WGRP | rustix::fs::Mode::WOTH);
}

pub fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|about| about.mode() & 0o111 != 0)
}

/// Creates a file that is at no moment easier to read than the one it will replace.
/// `original` is that of `target`, if it exists.
pub fn create_like(path: &Path, _target: &Path, original: Option<&Metadata>) -> io::Result<File> {
    let file = File::options()
        .write(true)
        .create_new(true)
        .mode(original.map_or(0o666, |_| 0o600))
        .open(path)?;
    if let Some(original) = original {
        // Only root may give a file away, and for others it is already theirs.
        fchown(&file, Some(original.uid()), None).or_log("keep a file's owner");
        let mut mode = original.mode();
        if fchown(&file, None, Some(original.gid())).is_err() {
            // The old group's rights must not pass to another group.
            mode &= !0o070;
        }
        file.set_permissions(fs::Permissions::from_mode(mode))?;
    }
    Ok(file)
}

/// Puts `staged` in the place of `target`, in one step.
pub fn replace_file(staged: &Path, target: &Path) -> io::Result<()> {
    fs::rename(staged, target)
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    fs::remove_file(path)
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
#[expect(
    unsafe_code,
    reason = "only a signal handler can still refuse the call"
)]
pub fn print_on_abort(text: String) {
    let stdout = io::stdout();
    let print_and_exit = move || {
        rustix::io::write(&stdout, text.as_bytes()).ok();
        signal_hook::low_level::exit(0)
    };
    // SAFETY: the handler makes two system calls, and neither allocates nor locks.
    unsafe { signal_hook::low_level::register(signal_hook::consts::SIGABRT, print_and_exit) }
        .or_log("prepare for an abort");
}
