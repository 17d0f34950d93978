//! Looks after a hook that went to the background, once we have gone.

use crate::platform::spawn_apart;
use std::io::{self, PipeReader, Seek, Write};
use std::os::fd::OwnedFd;
use std::process::{ChildStdin, Command, Stdio};
use std::time::Duration;

/// Gets the hook's two outputs as descriptors 0 and 1, and discards what comes through them.
/// The arguments are the hook's process id, its whole seconds, the fraction, and the grace.
const SCRIPT: &str = r#"
exec 3<&0 4<&1 </dev/null >/dev/null
cat <&3 &
cat <&4 &
sleep "$3"
left=$2
while [ "$left" -gt 0 ] && kill -0 "$1"; do sleep 1; left=$((left - 1)); done
if kill -0 "$1"; then kill -15 "-$1"; sleep "$4"; kill -9 "-$1"; fi
kill 0
"#;

/// Keeps the hook's outputs open, since a print to a closed pipe would kill it, and ends it on time.
pub fn adopt(
    process_id: u32,
    [stdout, stderr]: [Option<PipeReader>; 2],
    time_left: Duration,
    grace: Duration,
) -> io::Result<()> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", SCRIPT, "keeper"])
        .arg(process_id.to_string())
        .arg(time_left.as_secs().to_string())
        .arg(format!("0.{:03}", time_left.subsec_millis()))
        .arg(grace.as_secs_f64().to_string())
        .stdin(stdout.map_or(Ok(Stdio::null()), blocking)?)
        .stdout(stderr.map_or(Ok(Stdio::null()), blocking)?)
        .stderr(Stdio::null());
    spawn_apart(&mut shell).map(drop)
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
