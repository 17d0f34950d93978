use std::fs::File;
use std::io::Write;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// What carries a program's input.
#[derive(Clone, Copy)]
pub enum Channel {
    Pipe,
    /// As under Node.js.
    Socket,
}

/// Milliseconds from start to exit, and what it printed.
pub fn time(mut command: Command, input: &[u8], channel: Channel) -> (f64, String) {
    let (reader, writer): (OwnedFd, OwnedFd) = match channel {
        Channel::Pipe => std::io::pipe()
            .map(|(reader, writer)| (reader.into(), writer.into()))
            .unwrap(),
        Channel::Socket => UnixStream::pair()
            .map(|(reader, writer)| (reader.into(), writer.into()))
            .unwrap(),
    };
    let started = Instant::now();
    let child = command
        .stdin(reader)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .expect("it starts");
    drop(command);
    File::from(writer).write_all(input).ok();
    let output = child.wait_with_output().unwrap();
    (
        started.elapsed().as_secs_f64() * 1000.0,
        String::from_utf8_lossy(&output.stdout).into_owned(),
    )
}

/// Takes turns, so that a busy moment on the machine falls on all alike.
pub fn medians<const N: usize>(rounds: usize, contenders: [&dyn Fn() -> f64; N]) -> [f64; N] {
    let mut samples = [(); N].map(|()| Vec::new());
    for _ in 0..rounds {
        for (samples, run) in samples.iter_mut().zip(contenders) {
            samples.push(run());
        }
    }
    samples.map(median)
}

pub fn median(mut samples: Vec<f64>) -> f64 {
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// A size in the text of a `/proc/PID/status`.
pub fn megabytes_in(status: &str, field: &str) -> Option<f64> {
    let (_, rest) = status.split_once(field)?;
    let kilobytes: f64 = rest.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}

pub fn peak_memory(command: &mut Command) -> f64 {
    let (mut child, mut peak) = (
        command
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
        0.0,
    );
    while child.try_wait().unwrap().is_none() {
        peak = std::fs::read_to_string(format!("/proc/{}/status", child.id()))
            .ok()
            .and_then(|status| megabytes_in(&status, "VmHWM:"))
            .unwrap_or(peak);
        std::thread::sleep(Duration::from_millis(1));
    }
    peak
}

pub fn head(columns: &[&str]) {
    println!(
        "\n| {} |\n|{}",
        columns.join(" | "),
        " --- |".repeat(columns.len())
    );
}
