//! Runs its arguments as a command that has a console and real pipes. Under Wine, PowerShell does
//! nothing without the first, and Node cannot use the streams of Linux.

use std::io::{self, Read, Write};
use std::os::windows::process::CommandExt;
use std::process::{Command, ExitCode};
use std::thread::{self, JoinHandle};

const CREATE_NO_WINDOW: u32 = 0x0800_0000;

fn relay(
    mut from: impl Read + Send + 'static,
    mut to: impl Write + Send + 'static,
) -> JoinHandle<io::Result<()>> {
    thread::spawn(move || io::copy(&mut from, &mut to).and_then(|_| to.flush()))
}

fn main() -> io::Result<ExitCode> {
    let mut words = std::env::args_os().skip(1);
    let program = words.next().ok_or(io::ErrorKind::InvalidInput)?;
    let (stdin, stdout, stderr) = (io::pipe()?, io::pipe()?, io::pipe()?);
    let mut child = Command::new(program)
        .args(words)
        .creation_flags(CREATE_NO_WINDOW)
        .stdin(stdin.0)
        .stdout(stdout.1)
        .stderr(stderr.1)
        .spawn()?;
    relay(io::stdin(), stdin.1);
    for output in [relay(stdout.0, io::stdout()), relay(stderr.0, io::stderr())] {
        output.join().expect("copying does not panic")?;
    }
    // Linux keeps one byte of the status, and 256 must not become a success.
    let code = child.wait()?.code().and_then(|code| code.try_into().ok());
    Ok(ExitCode::from(code.unwrap_or(u8::MAX)))
}
