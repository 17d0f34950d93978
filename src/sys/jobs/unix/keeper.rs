//! Looks after a hook that went to the background, once we have gone.

use crate::sys::spawn_apart;
use std::io::{self, PipeReader, Seek, Write};
use std::os::fd::OwnedFd;
use std::process::{ChildStdin, Command, Stdio};

/// Keeps an output open, since a print to a closed pipe would kill the hook. As in Claude Code,
/// its timeout no longer counts.
pub fn discard(output: PipeReader) -> io::Result<()> {
    let mut cat = Command::new("cat");
    cat.stdin(blocking(output)?)
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    spawn_apart(&mut cat).map(drop)
}

/// Sends the input that did not fit into the pipe, whenever the hook reads it.
pub fn send_later(stdin: ChildStdin, unsent: &[u8]) -> io::Result<()> {
    let mut file = tempfile::tempfile()?;
    file.write_all(unsent)?;
    file.rewind()?;
    let mut cat = Command::new("cat");
    cat.stdin(file)
        .stdout(blocking(stdin)?)
        .stderr(Stdio::null());
    spawn_apart(&mut cat).map(drop)
}

fn blocking(pipe: impl Into<OwnedFd>) -> io::Result<Stdio> {
    let pipe = pipe.into();
    rustix::io::ioctl_fionbio(&pipe, false)?;
    Ok(pipe.into())
}
