//! Kills the hooks if we are killed outright, which no handler of ours would see.

use crate::sys::{OrLog, spawn_apart};
use std::io::{self, Write};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

/// Quick hooks end before anyone could kill us, and should not pay for a watchdog.
const WATCH_AFTER: Duration = Duration::from_millis(15);
/// Each line lists the process groups that are running. The input ends when we die.
const SCRIPT: &str = "while read -r line; do groups=$line; done; kill -9 $groups";

pub struct Watchdog {
    due: Instant,
    shell: Option<Child>,
    last_line: String,
}

impl Watchdog {
    pub fn new() -> Self {
        Self {
            due: Instant::now() + WATCH_AFTER,
            shell: None,
            last_line: String::new(),
        }
    }

    /// Watches just these process groups. If it is too early, returns when to call again.
    pub fn cover(&mut self, groups: impl Iterator<Item = u32>) -> Option<Instant> {
        if Instant::now() < self.due {
            return Some(self.due);
        }
        if self.shell.is_none() {
            self.shell = start_shell().or_log("start the watchdog");
        }
        let input = self.shell.as_mut()?.stdin.as_mut()?;
        let groups: Vec<_> = groups.map(|group| format!("-{group}")).collect();
        let line = groups.join(" ") + "\n";
        if line != self.last_line && input.write_all(line.as_bytes()).is_ok() {
            self.last_line = line;
        }
        None
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        if let Some(shell) = &mut self.shell
            && shell.kill().is_ok()
        {
            shell.wait().or_log("wait for the watchdog");
        }
    }
}

fn start_shell() -> io::Result<Child> {
    spawn_apart(
        Command::new("/bin/sh")
            .args(["-c", SCRIPT])
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null()),
    )
}
