//! The agent CLI that started the bridge, found behind the shell that runs its entry.

use crate::env::PROGRAM;
use std::os::unix::process::parent_id;
use std::path::Path;

const SHELLS: &[&str] = &["sh", "ash", "bash", "dash", "ksh", "zsh", "pwsh"];

pub struct HostProcess {
    pub id: u32,
    arguments: Vec<String>,
}

impl HostProcess {
    /// `None` if the system does not tell.
    pub fn find() -> Option<Self> {
        let parent = Self::read(parent_id())?;
        if parent.is_entry_shell() {
            Self::read(system::parent_of(parent.id)?)
        } else {
            Some(parent)
        }
    }

    fn read(id: u32) -> Option<Self> {
        let arguments = system::arguments_of(id)?;
        Some(Self { id, arguments })
    }

    fn is_entry_shell(&self) -> bool {
        let Some((program, rest)) = self.arguments.split_first() else {
            return false;
        };
        let name = Path::new(program).file_name().unwrap_or_default();
        SHELLS.iter().any(|shell| name == *shell) && rest.iter().any(|word| word.contains(PROGRAM))
    }

    pub fn has_flag(&self, flags: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|word| flags.iter().any(|flag| gives_flag(word, flag)))
    }

    pub fn has_terminal(&self) -> bool {
        let streams = system::streams_of(self.id);
        streams.len() == 2
            && streams
                .iter()
                .all(|name| name.starts_with("/dev/pts/") || name.starts_with("/dev/tty"))
    }
}

/// Also as `--flag=value`, and for a short flag in a cluster such as `-yp`.
fn gives_flag(word: &str, flag: &str) -> bool {
    let name = word.split('=').next().unwrap_or_default();
    let is_cluster = name.starts_with('-') && !name.starts_with("--");
    name == flag || (flag.len() == 2 && is_cluster && name.contains(&flag[1..]))
}

/// Whether the host has a terminal at both ends and none of these flags.
pub fn parent_is_attended(unattended_flags: &[&str]) -> bool {
    HostProcess::find().is_some_and(|host| !host.has_flag(unattended_flags) && host.has_terminal())
}

/// Whether this process is `hookmigrate SUBCOMMAND`, or descends from one that still runs.
pub fn is_within_command(subcommand: &str) -> bool {
    let mut next = Some(std::process::id());
    while let Some(id @ 1..) = next {
        if let Some([program, first, ..]) = system::arguments_of(id).as_deref()
            && Path::new(program).ends_with(PROGRAM)
            && first == subcommand
        {
            return true;
        }
        next = system::parent_of(id);
    }
    false
}

#[cfg(target_os = "linux")]
mod system {
    use std::fs;

    pub fn arguments_of(id: u32) -> Option<Vec<String>> {
        let line = fs::read(format!("/proc/{id}/cmdline")).ok()?;
        let line = String::from_utf8_lossy(&line);
        Some(line.split('\0').map(str::to_owned).collect())
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        // The line reads `ID (NAME) STATE PARENT …`, and the name may hold anything.
        let line = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
        let (_, after_name) = line.rsplit_once(')')?;
        after_name.split_whitespace().nth(1)?.parse().ok()
    }

    /// The names of standard input and output.
    pub fn streams_of(id: u32) -> Vec<String> {
        (0..2)
            .flat_map(|number| fs::read_link(format!("/proc/{id}/fd/{number}")))
            .map(|name| name.to_string_lossy().into_owned())
            .collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod system {
    use std::process::Command;

    fn ask(program: &str, flags: &[&str], id: u32) -> Option<String> {
        let mut command = Command::new(program);
        let output = command.args(flags).arg("-p").arg(id.to_string()).output();
        Some(String::from_utf8_lossy(&output.ok()?.stdout).into_owned())
    }

    pub fn arguments_of(id: u32) -> Option<Vec<String>> {
        let line = ask("ps", &["-ww", "-o", "args="], id)?;
        Some(line.split_whitespace().map(str::to_owned).collect())
    }

    pub fn parent_of(id: u32) -> Option<u32> {
        ask("ps", &["-o", "ppid="], id)?.trim().parse().ok()
    }

    /// The names of standard input and output.
    pub fn streams_of(id: u32) -> Vec<String> {
        let files = ask("lsof", &["-a", "-d", "0,1", "-Fn"], id).unwrap_or_default();
        let names = files.lines().filter_map(|line| line.strip_prefix('n'));
        names.map(str::to_owned).collect()
    }
}
