//! Files and processes, as Windows has them.

pub(super) mod access;

use crate::env::PROGRAM;
use crate::sys::{OrLog, Readers};
use filedescriptor::{FileDescriptor, StdioDescriptor};
use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::os::windows::fs::OpenOptionsExt;
use std::os::windows::io::AsRawHandle;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::Once;
use std::time::{Duration, Instant};

const ERROR_ACCESS_DENIED: i32 = 5;
const ERROR_SHARING_VIOLATION: i32 = 32;
const FILE_SHARE_DELETE: u32 = 0x4;
const FILE_FLAG_DELETE_ON_CLOSE: u32 = 0x0400_0000;
const FILE_FLAG_OPEN_REPARSE_POINT: u32 = 0x0020_0000;
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
const CREATE_NO_WINDOW: u32 = 0x0800_0000;

/// How long an editor or a virus scanner may keep a file open that we want to replace.
const PATIENCE: Duration = Duration::from_secs(2);
const RETRY_INTERVAL: Duration = Duration::from_millis(10);

/// Its folder may be an open one that we did not make, so a new file gets rights of its own.
pub(super) fn open_owner_only(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    match options.create(false).open(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        opened => return opened,
    }
    let file = options.create(true).open(path)?;
    Readers::Owner.restrict(&file, path)?;
    Ok(file)
}

/// Whatever is made in it later inherits its rights.
pub fn make_private_folder(path: &Path) -> io::Result<()> {
    if path.is_dir() {
        return Ok(());
    }
    if let Some(parent) = path.parent() {
        make_private_folder(parent)?;
    }
    match fs::create_dir(path) {
        Ok(()) => access::keep_to_owner(path),
        Err(_) if path.is_dir() => Ok(()),
        Err(error) => Err(error),
    }
}

/// A symbolic link needs a privilege that few users have. A hard link needs one volume.
pub fn link_file(original: &Path, link: &Path) -> io::Result<()> {
    fs::hard_link(original, link).or_else(|_| std::os::windows::fs::symlink_file(original, link))
}

/// A link to a folder needs a privilege that few users have, so this makes a copy.
pub fn link_folder(original: &Path, link: &Path) -> io::Result<()> {
    let mut walk = ignore::WalkBuilder::new(original);
    for entry in walk.standard_filters(false).follow_links(true).build() {
        let path = entry.map_err(io::Error::other)?.into_path();
        let copy = link.join(path.strip_prefix(original).map_err(io::Error::other)?);
        if path.is_dir() {
            fs::create_dir_all(copy)?;
        } else {
            fs::copy(path, copy)?;
        }
    }
    Ok(())
}

/// Windows has no umask.
pub fn let_all_read_new_files() {}

pub fn is_executable(path: &Path) -> bool {
    path.is_file()
}

/// Creates a file with the rights of `target`, or with those that it would get if it is new.
/// Nobody else can open the file before it has them.
pub fn create_like(path: &Path, target: &Path, original: Option<&Metadata>) -> io::Result<File> {
    // A file inherits from the folder in which it is made, and keeps that when it is moved.
    let folder = target.parent().ok_or(io::ErrorKind::InvalidInput)?;
    let mut options = File::options();
    options.write(true).create_new(true);
    options.share_mode(FILE_SHARE_DELETE);
    let empty = tempfile::Builder::new().make_in(folder, |beside| options.open(beside))?;
    if original.is_some() {
        access::copy(target, empty.path())?;
    }
    let (file, mut beside) = empty.into_parts();
    replace_file(&beside, path)?;
    beside.disable_cleanup(true);
    Ok(file)
}

/// Puts `staged` in the place of `target`, in one step.
pub fn replace_file(staged: &Path, target: &Path) -> io::Result<()> {
    patiently(|| fs::rename(staged, target))
}

pub fn remove_file(path: &Path) -> io::Result<()> {
    patiently(|| fs::remove_file(path))
}

fn patiently<T>(attempt: impl Fn() -> io::Result<T>) -> io::Result<T> {
    let started = Instant::now();
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && started.elapsed() < PATIENCE => {
                std::thread::sleep(RETRY_INTERVAL);
            }
            result => return result,
        }
    }
}

fn is_in_use(error: &io::Error) -> bool {
    matches!(
        error.raw_os_error(),
        Some(ERROR_ACCESS_DENIED | ERROR_SHARING_VIOLATION)
    )
}

/// Waits until no other migration holds the folder. A folder cannot be locked, so the lock is a
/// file in it that only one process can open, and that vanishes however that process ends.
pub fn lock_folder(path: &Path) -> Option<File> {
    let lock = path.join(format!(".{PROGRAM}-lock"));
    let mut options = File::options();
    options.write(true).create(true).share_mode(0);
    options.custom_flags(FILE_FLAG_DELETE_ON_CLOSE | FILE_FLAG_OPEN_REPARSE_POINT);
    loop {
        // Access is also denied for a moment while the last holder's file vanishes.
        match patiently(|| options.open(&lock)) {
            Err(error) if error.raw_os_error() == Some(ERROR_SHARING_VIOLATION) => {}
            result => return result.or_log("lock a folder"),
        }
    }
}

/// Starts a process that neither Ctrl-C nor the end of our console reaches.
pub fn spawn_apart(command: &mut Command) -> io::Result<Child> {
    keep_own_streams();
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
    command.spawn()
}

/// A child inherits our standard streams even when it is given others. The host would then wait
/// for whatever a hook leaves running. So each is replaced by a copy that is not inherited.
pub(super) fn keep_own_streams() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let mut originals = Vec::new();
        let replaced = [
            FileDescriptor::redirect_stdio(&io::stdin(), StdioDescriptor::Stdin),
            FileDescriptor::redirect_stdio(&io::stdout(), StdioDescriptor::Stdout),
            FileDescriptor::redirect_stdio(&io::stderr(), StdioDescriptor::Stderr),
        ];
        for original in replaced {
            let Some(original) = original.or_log("keep a stream from children") else {
                continue;
            };
            let handle = original.as_raw_handle();
            // Two streams may share a handle, which must be closed only once.
            if originals.contains(&handle) {
                std::mem::forget(original);
            }
            originals.push(handle);
        }
    });
}

/// An abort cannot be caught here. A guard's entry refuses the call when the bridge fails.
pub fn print_on_abort(_text: String) {}
