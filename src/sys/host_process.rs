//! The agent CLI that started the bridge, found behind the shell that runs its entry.

#[cfg_attr(target_os = "linux", path = "host_process/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "host_process/other.rs")]
pub(super) mod system;

use crate::env::PROGRAM;
use std::path::Path;

const SHELLS: &[&str] = &[
    "sh",
    "ash",
    "bash",
    "dash",
    "ksh",
    "zsh",
    "pwsh",
    "powershell",
    "cmd",
];
/// Windows keeps the id of a parent that has ended and gives it out again, which can make a circle.
const MAX_ANCESTORS: usize = 64;

pub struct HostProcess {
    pub id: u32,
    arguments: Vec<String>,
}

impl HostProcess {
    /// `None` if the system does not tell.
    pub fn find() -> Option<Self> {
        let mut parent = Self::read(parent_id()?)?;
        if parent.is_npm_launcher() {
            parent = Self::read(system::parent_of(parent.id)?)?;
        }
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

    /// The npm package's script, which starts the bridge where it could not put it on `PATH`.
    fn is_npm_launcher(&self) -> bool {
        self.arguments.windows(2).any(|pair| {
            let script = pair[0].strip_suffix(".js").unwrap_or(&pair[0]);
            is_named(script, PROGRAM) && pair[1] == "run"
        }) && is_named(&self.arguments[0], "node")
    }

    fn is_entry_shell(&self) -> bool {
        let Some((program, rest)) = self.arguments.split_first() else {
            return false;
        };
        SHELLS.iter().any(|shell| is_named(program, shell))
            && rest.iter().any(|word| word.contains(PROGRAM))
    }

    pub fn has_flag(&self, flags: &[&str]) -> bool {
        self.arguments
            .iter()
            .any(|word| flags.iter().any(|flag| gives_flag(word, flag)))
    }

    /// Windows does not tell what another process's streams are. A question that nobody can
    /// answer stalls or ends the turn, and lets no call pass.
    #[cfg(windows)]
    #[expect(clippy::unused_self, reason = "the same interface as on Unix")]
    fn has_terminal(&self) -> bool {
        true
    }

    #[cfg(unix)]
    fn has_terminal(&self) -> bool {
        let streams = system::streams_of(self.id);
        streams.len() == 2
            && streams
                .iter()
                .all(|name| name.starts_with("/dev/pts/") || name.starts_with("/dev/tty"))
    }
}

#[cfg(unix)]
#[expect(clippy::unnecessary_wraps, reason = "Windows may not tell")]
fn parent_id() -> Option<u32> {
    Some(std::os::unix::process::parent_id())
}

#[cfg(windows)]
fn parent_id() -> Option<u32> {
    system::parent_of(std::process::id())
}

/// Whatever its folder, its case and its `.exe`.
fn is_named(program: &str, name: &str) -> bool {
    let file = Path::new(program).file_name().unwrap_or_default();
    let file = file.to_string_lossy().to_ascii_lowercase();
    file.strip_suffix(".exe").unwrap_or(&file) == name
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
    for _ in 0..MAX_ANCESTORS {
        let Some(id @ 1..) = next else { break };
        if let Some([program, first, ..]) = system::arguments_of(id).as_deref()
            && is_named(program, PROGRAM)
            && first == subcommand
        {
            return true;
        }
        next = system::parent_of(id);
    }
    false
}
